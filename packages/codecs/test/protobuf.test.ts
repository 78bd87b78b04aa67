import { create, createFileRegistry, fromBinary, fromJson, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { descriptorSet } from '@schemalog/formats';
import fc from 'fast-check';
import { compiled, hex, thrownBy, viaJsonLine } from './support';

const text = `syntax = "proto3"; package shop;
import "google/protobuf/timestamp.proto";
message All {
  int32 i32 = 1; uint32 u32 = 2; sint32 s32 = 3; fixed32 f32 = 4; sfixed32 sf32 = 5;
  int64 i64 = 6; uint64 u64 = 7; sint64 s64 = 8; fixed64 f64 = 9; sfixed64 sf64 = 10;
  bool flag = 11; double real = 12; string full_name = 13; bytes blob = 14; Color color = 15;
  repeated sint32 packed = 16; repeated Line lines = 17; map<int64, Line> by_id = 18; optional int32 maybe = 19;
  oneof choice { string word = 20; All next = 21; }
  google.protobuf.Timestamp at = 536870911;
  message Line { string sku = 1; }
}
message Second { map<bool, int32> m = 1; message A {} message B {} }
enum Color { NONE = 0; RED = 1; }`;

const schema = compiled('PROTOBUF', text, { longs: 'bigint' });
const codec = schema.codec();
const files = fromBinary(
  FileDescriptorSetSchema,
  descriptorSet({ type: 'PROTOBUF', text, references: [], dependencies: [] }),
);
const descriptor = createFileRegistry(files).getMessage('shop.All');

const signed = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const unsigned = fc.bigInt(0n, 2n ** 64n - 1n);
const uint32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const line = fc.record({ sku: fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }) });
const anyAll = fc.record({
  ...{ i32: fc.integer(), u32: uint32, s32: fc.integer(), f32: uint32, sf32: fc.integer() },
  ...{ i64: signed, u64: unsigned, s64: signed, f64: unsigned, sf64: signed },
  flag: fc.boolean(),
  real: fc.double().filter((real) => !Object.is(real, -0)),
  fullName: fc.string(),
  blob: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  color: fc.constantFrom('NONE', 'RED', 7),
  packed: fc.array(fc.integer(), { maxLength: 60, size: 'max' }),
  lines: fc.array(line),
  byId: fc.dictionary(signed.map(String), line),
  maybe: fc.constantFrom(0, 1),
  word: fc.string(),
});

test('gives the bytes that @bufbuild/protobuf gives, and values come back from bytes and from JSON', () => {
  fc.assert(
    fc.property(anyAll, (value) => {
      const bytes = codec.encode(value);
      expect(bytes).toEqual(Buffer.from(toBinary(descriptor, fromJson(descriptor, codec.toJson(value)))));
      expect(codec.decode(bytes)).toEqual(value);
      expect(viaJsonLine(codec, value)).toEqual(value);
    }),
  );
});

test('zero values are not sent, unless the field has presence', () => {
  expect(
    codec.encode({ i32: 0, i64: 0n, fullName: '', color: 'NONE', flag: false, real: 0, packed: [] }),
  ).toEqual(hex(''));
  expect(codec.encode({ maybe: 0 })).toEqual(hex('980100'));
  expect(codec.encode({ real: -0 })).toEqual(hex('61 0000000000000080'));
  expect(codec.decode(hex(''))).toMatchObject({ i64: 0n, color: 'NONE', lines: [], byId: {} });
  expect(codec.decode(hex(''))).not.toHaveProperty('maybe');
});

test('takes declared names, generated messages and canonical JSON', () => {
  expect(codec.encode({ full_name: 'a' })).toEqual(hex('6a0161'));
  expect(codec.encode(create(descriptor, { choice: { case: 'word', value: 'a' } }))).toEqual(hex('a2010161'));
  expect(codec.fromJson({ at: '1970-01-01T00:00:01.5Z', u64: 2n ** 64n - 1n })).toMatchObject({
    at: { seconds: 1n, nanos: 5e8 },
    u64: 2n ** 64n - 1n,
  });
});

test('messages of every length around a longer length prefix or a larger buffer', () => {
  for (const around of [128, 4096, 16_384, 2 ** 21]) {
    for (let length = around - 20; length < around + 2; length++) {
      const sku = 'x'.repeat(length);
      expect(codec.decode(codec.encode({ next: { lines: [{ sku }] } })).next.lines[0].sku === sku).toBe(true);
    }
  }
});

test('reads what other writers may send', () => {
  expect(codec.decode(hex('800102 820102 0406')).packed).toEqual([1, 2, 3]);
  expect(codec.decode(hex('aa0102 0801 aa0102 1002')).next).toMatchObject({ i32: 1, u32: 2 });
  expect(codec.decode(hex('aa0100 a2010161'))).not.toHaveProperty('next');
  expect(codec.decode(hex('920100')).byId).toEqual({ 0: { sku: '' } });
  expect(codec.encode(codec.decode(hex('0801 f80705')))).toEqual(hex('0801 f80705'));
});

test('proto2 groups, required fields and extensions', () => {
  const old = compiled(
    'PROTOBUF',
    `syntax = "proto2";
     message M { required int32 id = 1; repeated group G = 2 { optional bool b = 3; } extensions 10 to 20; }
     extend M { optional int32 extra = 10; }`,
  ).codec();
  const bytes = hex('0800 13 1801 14 5007');
  expect(old.decode(bytes)).toMatchObject({ id: 0, g: [{ b: true }] });
  expect(old.encode(viaJsonLine(old, old.decode(bytes)))).toEqual(bytes);
  expect(() => old.encode({})).toThrow('field id: it is missing');
  expect(() => old.decode(hex(''))).toThrow('field id: it is missing');
});

test('finds messages by name and by indexes, not counting map entries', () => {
  expect(schema.codec('Second.B').messageIndexes).toEqual([1, 1]);
  expect(schema.codec([0, 0]).recordName).toBe('shop.All.Line');
  expect(schema.codec('shop.Second').encode({ m: { true: 1 } })).toEqual(hex('0a04 0801 1001'));
  expect(() => schema.codec([2])).toThrow('no message at the indexes [2]');
});

test('counts a map entry that the text spells out', () => {
  const order = compiled(
    'PROTOBUF',
    `syntax = "proto3";
     message Order {
       repeated LabelsEntry labels = 1;
       message LabelsEntry { option map_entry = true; string key = 1; string value = 2; }
       message Paid {}
       message Refunded {}
     }`,
  );
  expect(order.codec([0, 1]).recordName).toBe('Order.Paid');
  expect(order.codec('Order.Refunded').messageIndexes).toEqual([0, 2]);
  expect(order.codec().encode({ labels: { a: 'b' } })).toEqual(hex('0a06 0a0161 120162'));
});

test('a file that only passes another on has the indexes of that one', () => {
  const text = 'syntax = "proto3"; package inner; message A {} message B { int32 n = 1; }';
  const inner = { name: 'inner.proto', subject: 'inner', version: 1, references: [], text };
  const outer = compiled('PROTOBUF', 'syntax = "proto3"; import public "inner.proto";', {}, [inner]);
  expect(outer.codec().recordName).toBe('inner.A');
  expect(outer.codec([1]).decode(hex('0801'))).toEqual({ n: 1 });
});

test.each([{}, { jsonNames: 'declared' }])(
  'fields whose names JavaScript could confuse, with %j',
  (options) => {
    const fields = ['foo_bar', 'fooBar', 'constructor', '__proto__', 'to_string'];
    const text = `message M { ${fields.map((name, at) => `optional int32 ${name} = ${at + 1};`).join(' ')} }`;
    const odd = compiled('PROTOBUF', text, options).codec();
    const bytes = hex('0801 1002 1803 2004 2805');
    expect(odd.encode(Object.fromEntries(fields.map((name, at) => [name, at + 1])))).toEqual(bytes);
    expect(odd.decode(bytes)).toMatchObject({ foo_bar: 1, fooBar: 2, constructor: 3, toString: 5 });
    expect(odd.encode(viaJsonLine(odd, odd.decode(bytes)))).toEqual(bytes);
    expect(odd.encode(viaJsonLine(odd, { fooBar: 2 }))).toEqual(hex('1002'));
  },
);

test.each([
  ['x/other.Type', '0801', { value: 'CAE=' }],
  ['x/M', '1001', { n: 1 }],
  ['x/M', '1801', { '@bytes': 'GAE=' }],
  ['x/M', 'ff', { '@bytes': '/w==' }],
  ['x/google.protobuf.Duration', '0801', { value: '1s' }],
])('an Any of %s with %s is printed whole', (typeUrl, bytes, printed) => {
  const text =
    'syntax = "proto3"; import "google/protobuf/any.proto"; message M { google.protobuf.Any a = 1; int32 n = 2; }';
  const holder = compiled('PROTOBUF', text).codec();
  const value = { a: { typeUrl, value: hex(bytes) }, n: 0 };
  expect(holder.toJson(value).a).toEqual({ '@type': typeUrl, ...printed });
  expect(viaJsonLine(holder, value)).toEqual(value);
});

test.each([
  [{ at: '2023-02-30T00:00:00Z' }, 'at'],
  [{ lines: [{ sku: 1 }] }, 'lines[0].sku'],
  [{ i64: 1e18 }, 'i64'],
  [{ real: '9007199254740993' }, 'real'],
  [{ blob: 'a b' }, 'blob'],
  [{ fullName: 'a', full_name: 'b' }, 'full_name'],
])('the line %j is refused, not altered', (json, field) => {
  expect(thrownBy(() => codec.fromJson(json))).toMatchObject({ field });
});

test.each([
  [{ fullName: 'a', full_name: 'b' }, 'full_name', 'given as fullName too'],
  [{ i32: 2 ** 31 }, 'i32', 'a 32-bit integer'],
  [{ u64: -1 }, 'u64', 'an unsigned 64-bit integer'],
  [{ lines: [{}, { sku: 5 }] }, 'lines[1].sku', 'expected a string, but got 5'],
  [{ byId: { one: {} } }, 'byId.one', 'a 64-bit integer'],
  [{ color: 'PINK' }, 'color', 'one of NONE, RED'],
  [{ next: { fulName: 'a' } }, 'next.fulName', 'no such field'],
  [{ word: 'a', next: {} }, 'next', 'oneof choice'],
])('%j does not fit', (value, field, reason) => {
  expect(thrownBy(() => codec.encode(value))).toMatchObject({
    field,
    message: expect.stringContaining(reason),
  });
});

test.each([
  ['6a ffffffff07 61', 'field fullName: 2147483647 byte(s) are called for'],
  ['8a0102 0a05 6161616161', 'field lines[0].sku: 5 byte(s) are called for, but the data has 0 left'],
  ['08', 'ends too early'],
  ['00', 'not a field tag'],
  ['0f', 'impossible wire type 7'],
  ['f307'.repeat(500), 'nest more than 100 deep'],
])('damaged bytes %#', (bytes, reason) => {
  expect(() => codec.decode(hex(bytes))).toThrow(reason);
});

test.each(['01', '-0'])('the map key %s is refused, as it would become another', (key) => {
  for (const type of ['int32', 'sint64']) {
    const map = compiled('PROTOBUF', `syntax = "proto3"; message M { map<${type}, bool> m = 1; }`).codec();
    expect(thrownBy(() => map.encode({ m: { [key]: true } })).field).toBe(`m["${key}"]`);
    expect(map.decode(map.encode({ m: { 0: true, '-10': true } }))).toEqual({ m: { 0: true, '-10': true } });
  }
});
