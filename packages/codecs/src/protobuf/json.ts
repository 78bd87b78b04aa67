// Protobuf's canonical JSON. That of @bufbuild/protobuf rounds, confuses fields whose names differ only in
// underscores, and gives up on an `Any` of a type that it does not know.
import { ScalarType, type DescMessage } from '@bufbuild/protobuf';
import { below, expected, isObject, Misfit, ownProperty, requireObject, setOwn, within } from '../misfit';
import { isNumeric, parseNumber, shortestFloat } from '../numbers';
import { bytesFromJson, realFromJson, realToJson, requireString } from '../scalars';
import type { AnyField, Member, MessageCodecs } from './message';
import { UNKNOWN, type Message } from './read-loop';
import { isLong } from './scalars';
import { TEXT_FORMS } from './well-known';
import { MAX_MESSAGE_DEPTH } from './wire';

const ANY = 'google.protobuf.Any';
const VALUE = 'google.protobuf.Value';
const NULL_VALUE = 'google.protobuf.NullValue';
/** JSON shows only the one field of these. */
const WRAPPER = /^google\.protobuf\.(Struct|(List|Double|Float|U?Int(32|64)|Bool|String|Bytes)Value)$/;
const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d{1,4})?$/i;
/** Holds the bytes of an `Any` whose type is known but does not account for them all. */
const RAW = '@bytes';

/** Within an `Any`, such a type stands under `value`. */
function hasOwnForm({ typeName }: DescMessage): boolean {
  return typeName === ANY || typeName === VALUE || WRAPPER.test(typeName) || TEXT_FORMS.has(typeName);
}

function eachElement(field: AnyField, value: unknown, convert: (element: unknown) => unknown): unknown {
  if (field.fieldKind === 'map') {
    const entries = Object.entries(requireObject(value));
    return Object.fromEntries(entries.map(([key, item]) => [key, within(key, () => convert(item))]));
  }
  if (field.fieldKind !== 'list') return convert(value);
  if (!Array.isArray(value)) throw expected('an array', value);
  return value.map((item, index) => within(index, () => convert(item)));
}

/** Takes messages as they are decoded. */
export class JsonPrinter {
  /** How often bytes were met that JSON has no place for. */
  private omissions = 0;
  private anyDepth = 0;

  constructor(
    private readonly codecs: MessageCodecs,
    private readonly declaredNames: boolean,
    /** Adds unknown fields as `$unknown`, in base64, which is not canonical. */
    private readonly keepsUnknown = false,
  ) {}

  print(type: DescMessage, message: Message): unknown {
    const { members } = this.codecs.of(type);
    const unknown = message[UNKNOWN] as Buffer[] | undefined;
    if (unknown && hasOwnForm(type)) this.omissions++;
    if (type.typeName === ANY) return this.any(message.typeUrl as string, message.value as Buffer);
    if (type.typeName === VALUE || WRAPPER.test(type.typeName)) {
      const [json = null] = Object.values(this.fields(members, message));
      if (type.typeName !== VALUE || Number.isFinite(message.numberValue ?? 0)) return json;
      throw new Misfit(`JSON has no form for a Value of ${String(message.numberValue)}`);
    }
    const text = TEXT_FORMS.get(type.typeName)?.print(message);
    if (text !== undefined) return text;
    const json = this.fields(members, message);
    if (!unknown) return json;
    const codec = this.codecs.extensionsOf(type);
    const extensions = codec.decode(Buffer.concat(unknown));
    const rest = extensions[UNKNOWN] as Buffer[] | undefined;
    if (rest && this.keepsUnknown) json[UNKNOWN] = Buffer.concat(rest).toString('base64');
    else if (rest) this.omissions++;
    const present = codec.members.filter(
      ({ key }) =>
        (extensions[key] as unknown[] | undefined)?.length !== 0 || !Array.isArray(extensions[key]),
    );
    return { ...json, ...this.fields(present, extensions) };
  }

  private fields(members: readonly Member[], message: Message): Message {
    const json = {};
    for (const { key, field, jsonName } of members) {
      const value = ownProperty(message, key);
      if (value === undefined) continue;
      const printed = within(key, () => eachElement(field, value, (element) => this.element(field, element)));
      setOwn(json, this.declaredNames && field.kind === 'field' ? field.name : jsonName, printed);
    }
    return json;
  }

  private element({ message, scalar, enum: enumType }: AnyField, value: unknown): unknown {
    if (message) return this.print(message, value as Message);
    if (enumType) return enumType.typeName === NULL_VALUE ? null : value;
    if (scalar === ScalarType.BYTES) return (value as Buffer).toString('base64');
    if (isLong(scalar)) return String(value);
    return typeof value === 'number'
      ? realToJson(scalar === ScalarType.FLOAT ? shortestFloat(value) : value)
      : value;
  }

  private any(url: string, bytes: Buffer): unknown {
    if (url === '' && bytes.length === 0) return {};
    const type = this.codecs.typeAt(url);
    const { omissions } = this;
    try {
      if (++this.anyDepth <= MAX_MESSAGE_DEPTH && type) {
        const json = this.print(type, this.codecs.of(type).decode(bytes));
        const fields = (hasOwnForm(type) ? { value: json } : json) as Record<string, unknown>;
        if (this.omissions === omissions) return { '@type': url, ...fields };
      }
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
    } finally {
      this.anyDepth--;
      this.omissions = omissions;
    }
    return { '@type': url, [type ? RAW : 'value']: bytes.toString('base64') };
  }
}

/** Gives messages as they can be encoded, which is where their values are checked. */
export class JsonParser {
  constructor(
    private readonly codecs: MessageCodecs,
    private readonly takesUnknown = false,
  ) {}

  parse(type: DescMessage, json: unknown): Message {
    const codec = this.codecs.of(type);
    const textForm = TEXT_FORMS.get(type.typeName);
    if (textForm && !isObject(json)) return textForm.parse(requireString(json));
    if (type.typeName === ANY) return this.any(requireObject(json));
    if (type.typeName === VALUE || WRAPPER.test(type.typeName)) {
      const { key, field } = codec.members[type.typeName === VALUE ? kindOfValue(json) : 0]!;
      return { [key]: eachElement(field, json, (element) => this.element(field, element)) };
    }
    const [message, extensions] = [{}, {}] as [Message, Message];
    const extensionCodec = this.codecs.extensionsOf(type);
    const seen = new Set<Member>();
    for (const [name, given] of Object.entries(requireObject(json))) {
      if (name === UNKNOWN && this.takesUnknown) {
        extensions[UNKNOWN] = [within(name, () => bytesFromJson(given))];
        continue;
      }
      const member = codec.byJsonName.get(name) ?? extensionCodec.byJsonName.get(name);
      if (!member) throw below(name, new Misfit('the message has no such field'));
      if (seen.has(member)) throw below(name, new Misfit('it is given twice'));
      seen.add(member);
      const { key, field } = member;
      const isSingular = field.fieldKind === 'message' || field.fieldKind === 'enum';
      if (
        given === null &&
        !(isSingular && [VALUE, NULL_VALUE].includes((field.message ?? field.enum).typeName))
      )
        continue;
      const value = within(name, () => eachElement(field, given, (element) => this.element(field, element)));
      setOwn(field.kind === 'field' ? message : extensions, key, value);
    }
    if (Object.keys(extensions).length > 0) message[UNKNOWN] = [extensionCodec.encode(extensions)];
    return message;
  }

  private element({ message, scalar, enum: enumType }: AnyField, json: unknown): unknown {
    if (message) return this.parse(message, json);
    if (enumType) return json === null && enumType.typeName === NULL_VALUE ? 0 : json;
    if (scalar === ScalarType.BYTES) return bytesFromJson(json);
    if (scalar === ScalarType.STRING || scalar === ScalarType.BOOL) return json;
    return typeof json === 'string' && json.length < 1000 && NUMBER.test(json)
      ? parseNumber(json)
      : realFromJson(json);
  }

  private any({ '@type': url, ...content }: Message): Message {
    const keys = Object.keys(content);
    if (url === undefined && keys.length === 0) return {};
    const typeUrl = within('@type', () => requireString(url));
    const type = this.codecs.typeAt(typeUrl);
    const raw = type ? RAW : 'value';
    if (keys.join() === raw) return { typeUrl, value: within(raw, () => bytesFromJson(content[raw])) };
    if (!type)
      throw new Misfit(`the schema does not import ${typeUrl}, so give its bytes, in base64, as "value"`);
    if (hasOwnForm(type) && keys.join() !== 'value')
      throw new Misfit(`${type.typeName} stands under "value"`);
    return {
      typeUrl,
      value: this.codecs.of(type).encode(this.parse(type, hasOwnForm(type) ? content.value : content)),
    };
  }
}

/** The place of the field of `Value` that holds such JSON. */
function kindOfValue(json: unknown): number {
  return [
    json === null,
    isNumeric(json),
    typeof json === 'string',
    typeof json === 'boolean',
    !Array.isArray(json),
    true,
  ].indexOf(true);
}
