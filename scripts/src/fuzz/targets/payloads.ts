// Records as the client's deserializers meet them.
import { CommandError } from '@schemalog/cli/dist/command';
import { readEnvelope } from '@schemalog/cli/dist/records/envelope';
import { bytesOfFile } from '@schemalog/cli/dist/records/record-bytes';
import type { SchemaType } from '@schemalog/client';
import { compileSchema, parseExactJson, readFrame, SerializationError, writeFrame } from '@schemalog/client';
import type { Target } from '../target';

const field = (name: string, type: unknown) => ({ name, type });
const AVRO = {
  type: 'record',
  name: 'Node',
  fields: [
    field('id', 'long'),
    field('name', 'string'),
    field('price', { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }),
    field('at', { type: 'long', logicalType: 'timestamp-micros' }),
    field('kind', { type: 'enum', name: 'Kind', symbols: ['A', 'B'] }),
    field('nothing', { type: 'array', items: 'null' }),
    field('tags', { type: 'map', values: 'double' }),
    field('next', ['null', 'Node']),
  ],
};
const PROTOBUF = `syntax = "proto3";
  message Node { sint64 id = 1; string name = 2; repeated fixed32 sizes = 3; map<string, double> tags = 4;
    Node next = 5; oneof choice { bytes raw = 6; bool flag = 7; } }`;
const JSON_SCHEMA = { type: 'object', properties: { id: { type: 'integer' }, next: { $ref: '#' } } };

const avroLeaf = {
  id: 1,
  name: 'é',
  price: '1.50',
  at: new Date(0),
  kind: 'B',
  nothing: [null],
  tags: { a: 1 },
};
const SAMPLES: Record<SchemaType, [text: string, value: unknown]> = {
  AVRO: [JSON.stringify(AVRO), { ...avroLeaf, next: { ...avroLeaf, next: null } }],
  PROTOBUF: [PROTOBUF, { id: -1, name: 'é', sizes: [1, 2], tags: { a: 1 }, next: { id: 2, flag: true } }],
  JSON: [JSON.stringify(JSON_SCHEMA), { id: 2n ** 60n, next: { id: 1, list: [1.5, 'é', null] } }],
};

export const payload = (type: SchemaType) => (): Target => {
  const [text, value] = SAMPLES[type];
  const codec = compileSchema({ type, text, references: [], dependencies: [] }).codec();
  return {
    kind: type === 'JSON' ? 'text' : 'bytes',
    seeds: [codec.encode(value, writeFrame({ id: 1 }, codec.messageIndexes))],
    refusals: [SerializationError],
    run: (bytes) => codec.toJson(codec.decode(bytes, readFrame(bytes, { schemaType: type }).payloadStart)),
  };
};

export function exactJson(): Target {
  return {
    kind: 'text',
    seeds: [
      '{"id": 9223372036854775807, "list": [-1.5e3, "\\u00e9\\n", null, true, {"a": -9007199254740993}]}',
    ],
    refusals: [SerializationError],
    run: (input) => {
      parseExactJson(String(input));
    },
  };
}

export const recordEnvelope = (): Target => ({
  kind: 'text',
  seeds: [
    '{"key":{"id":1},"value":{"a":[1.5]},"headers":[{"key":"h","value":"v"},{"key":"b","valueBase64":"AAE="}]}',
    '{"keyBase64":"AAE=","value":null,"headers":{"h":"v"},"partition":1,"offset":2,"timestamp":3}',
  ],
  refusals: [SerializationError],
  run: (input) => readEnvelope(parseExactJson(String(input))),
});

export const pastedRecord = (): Target => ({
  kind: 'text',
  seeds: ['00 00 00 00 01 02 61', '0x00000000010261', 'AAAAAAECYQ==\n', '\\x00\\x00\\x00\\x00\\x01'],
  refusals: [CommandError, SerializationError],
  run: (input, random) => bytesOfFile(input, 'record', random.pick([undefined, 'hex', 'base64'] as const)),
});
