import type * as wkt from '@bufbuild/protobuf/wkt';
import { InvalidSchemaError } from '../../common/errors';
import { wholeSlice } from '../../excerpt';
import { emptyFile, emptyMessage, nowhere, plainOption, unplacedField } from '../syntax/ast';
import type * as ast from '../syntax/ast';
import { settleFieldOptions } from '../syntax/option-parser';
import { scalars } from '../syntax/scalars';
import { isWord } from '../syntax/scanner';
import { editionCodes, labelCodes, optionKinds, unescapeBytes, visibilityCodes, wordFor } from './codes';
import { readOptions } from './read-options';
import { runtime } from './runtime';

const scalarNames = new Map([...scalars].map(([name, { code }]) => [code, name]));

export function looksLikeBase64(text: string): boolean {
  return /^[A-Za-z\d+/]+={0,2}$/.test(text);
}

/** The syntax tree of a base64 `FileDescriptorProto`. */
export function decodeDescriptor(base64: string): ast.ProtoFile {
  const { protobuf, wkt } = runtime();
  try {
    return readDescriptor(protobuf.fromBinary(wkt.FileDescriptorProtoSchema, Buffer.from(base64, 'base64')));
  } catch (error) {
    if (error instanceof InvalidSchemaError) throw error;
    throw new InvalidSchemaError(
      `Its bytes do not decode: ${error instanceof Error ? error.message : 'no reason'}`,
    );
  }
}

export function readDescriptor(proto: wkt.FileDescriptorProto): ast.ProtoFile {
  const file = { ...emptyFile(), ...dialectOf(proto) };
  const publicImports = new Set(proto.publicDependency);
  return {
    ...file,
    ...readContainer({ ...proto, nestedType: proto.messageType }, file),
    package: proto.package === '' ? undefined : word(proto.package),
    imports: [
      ...proto.dependency.map((path, at): ast.Import => ({
        path,
        modifier: publicImports.has(at) ? 'public' : undefined,
      })),
      ...proto.optionDependency.map((path): ast.Import => ({ path, modifier: 'option' })),
    ],
    options: readOptions(proto.options, optionKinds.file),
    services: proto.service.map(readService),
  };
}

function dialectOf({
  syntax,
  edition: code,
}: wkt.FileDescriptorProto): Pick<ast.ProtoFile, 'syntax' | 'edition'> {
  if (syntax === '') return {};
  if (syntax === 'proto2' || syntax === 'proto3') return { syntax };
  const edition = syntax === 'editions' ? wordFor(editionCodes, code) : undefined;
  if (!edition) throw new InvalidSchemaError('It must be proto2, proto3, edition 2023 or edition 2024');
  return { edition };
}

/** Names are printed without quotes, so one that is not a single word would become other statements. */
function word(name: string): string {
  if (!isWord(name))
    throw new InvalidSchemaError(`${JSON.stringify(wholeSlice(name, 0, 100))} is not a valid name`);
  return name;
}

/** A descriptor tells an absent field from an empty one by whether it is an own property. */
const isSet = <T extends object>(proto: T, field: keyof T) => Object.hasOwn(proto, field);

function readContainer(
  proto: Pick<wkt.DescriptorProto, 'nestedType' | 'enumType' | 'extension'>,
  file: ast.ProtoFile,
): Omit<ast.Container, 'options'> {
  const blocks = new Map<string, ast.Extend>();
  for (const field of proto.extension) {
    const block = blocks.get(field.extendee) ?? {
      target: word(field.extendee),
      targetSpan: nowhere,
      fields: [],
    };
    block.fields.push(readField(field, file));
    blocks.set(field.extendee, block);
  }
  return {
    messages: proto.nestedType.map((message) => readMessage(message, file)),
    enums: proto.enumType.map((each) => readEnum(each, file)),
    extends: [...blocks.values()],
  };
}

function readMessage(proto: wkt.DescriptorProto, file: ast.ProtoFile): ast.Message {
  const fields: ast.Field[] = [];
  const oneofs = proto.oneofDecl.map(({ name, options }): ast.Oneof => ({
    name: word(name),
    options: readOptions(options, optionKinds.oneof),
    fields: [],
    groups: [],
    span: nowhere,
  }));
  for (const field of proto.field) {
    const oneof = isSet(field, 'oneofIndex') && !field.proto3Optional ? oneofs[field.oneofIndex] : undefined;
    if (oneof) oneof.fields.push({ ...readField(field, file), label: undefined });
    else fields.push(readField(field, file));
  }
  return {
    ...emptyMessage(word(proto.name)),
    ...readContainer(proto, file),
    visibility: file.edition && wordFor(visibilityCodes, proto.visibility),
    options: readOptions(proto.options, optionKinds.message),
    reserved: readReserved(proto, file, 1),
    fields,
    oneofs: oneofs.filter((oneof) => oneof.fields.length > 0),
    extensionRanges: proto.extensionRange.map(({ start, end, options }) => ({
      ranges: [rangeOf(start, end - 1)],
      options: readOptions(options, optionKinds.range),
    })),
  };
}

function readField(proto: wkt.FieldDescriptorProto, file: ast.ProtoFile): ast.Field {
  const type = word(proto.typeName || (scalarNames.get(proto.type) ?? ''));
  const options = readOptions(proto.options, optionKinds.field);
  const add = (name: string, text: string) => options.push(plainOption(name, { kind: 'string', text }));
  if (isSet(proto, 'defaultValue') && file.syntax !== 'proto3') {
    add('default', type === 'bytes' ? unescapeBytes(proto.defaultValue) : proto.defaultValue);
  }
  if (isSet(proto, 'jsonName')) add('json_name', proto.jsonName);
  const label = wordFor(labelCodes, proto.label) ?? 'optional';
  const isImplied =
    label === 'optional' && (file.edition ?? (file.syntax === 'proto3' && !proto.proto3Optional));
  return {
    ...unplacedField(word(proto.name), proto.number, type),
    label: isImplied ? undefined : label,
    options: settleFieldOptions(options, type),
  };
}

function readEnum(proto: wkt.EnumDescriptorProto, file: ast.ProtoFile): ast.Enum {
  return {
    name: word(proto.name),
    span: nowhere,
    visibility: file.edition && wordFor(visibilityCodes, proto.visibility),
    options: readOptions(proto.options, optionKinds.enum),
    reserved: readReserved(proto, file, 0),
    constants: proto.value.map(({ name, number, options }) => ({
      ...unplacedField(word(name), number, ''),
      options: readOptions(options, optionKinds.constant),
    })),
  };
}

/** A message's ranges end one past their last number, an enum's on it. */
function readReserved(
  proto: wkt.DescriptorProto | wkt.EnumDescriptorProto,
  file: ast.ProtoFile,
  overshoot: 0 | 1,
) {
  return [
    ...proto.reservedRange.map(({ start, end }) => rangeOf(start, end - overshoot)),
    ...proto.reservedName.map((name) => (file.edition ? word(name) : name)),
  ].map((item): ast.Reserved => ({ items: [item], span: nowhere }));
}

function rangeOf(from: number, to: number): ast.Range {
  return from === to ? { from } : { from, to };
}

function readService(proto: wkt.ServiceDescriptorProto): ast.Service {
  return {
    name: word(proto.name),
    span: nowhere,
    options: readOptions(proto.options, optionKinds.service),
    rpcs: proto.method.map((method) => ({
      name: word(method.name),
      span: nowhere,
      options: readOptions(method.options, optionKinds.rpc),
      request: { type: word(method.inputType), typeSpan: nowhere, stream: method.clientStreaming },
      response: { type: word(method.outputType), typeSpan: nowhere, stream: method.serverStreaming },
    })),
  };
}
