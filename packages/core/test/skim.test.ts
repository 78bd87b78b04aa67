import { defaultFormatLimits, parseSchema } from '@schemalog/formats';
import fc from 'fast-check';
import { schemas } from '../../formats/test/avro/generators';
import { contentSkimmer, LocalAnalyzer } from '../src';

function sourceOf(text, referenced = []) {
  const references = referenced.map((_, index) => ({ name: `r${index}`, subject: `r${index}`, version: 1 }));
  const dependencies = references.map((each, index) => ({
    ...each,
    text: referenced[index],
    references: [],
  }));
  return { type: 'AVRO' as const, text, references, dependencies };
}

const comparable = (entry) =>
  entry && {
    terms: [...new Set(entry.terms)].sort(),
    fields: entry.fields.map(({ name, type, namespace }) => JSON.stringify([name, type, namespace])).sort(),
  };

/** Whether the text was skimmed. If so, the parser must agree. */
function agrees(text, referenced = [], limits = defaultFormatLimits) {
  const source = sourceOf(text, referenced);
  const skimmed = contentSkimmer(limits)(source);
  if (!skimmed) return false;
  const [parsed] = new LocalAnalyzer(limits).run('searchContent', { others: [{ source }] });
  expect(comparable(skimmed)).toEqual(comparable(parsed));
  return true;
}

test('schemas are skimmed as they are written, stored and normalized, with what the parser finds', () => {
  fc.assert(
    fc.property(schemas, (schema) => {
      const parsed = parseSchema(sourceOf(JSON.stringify(schema)), { strict: true });
      for (const text of [JSON.stringify(schema, null, 1), parsed.canonical, parsed.normalize().canonical])
        expect(agrees(text)).toBe(true);
    }),
  );
});

test('the fields of references are found as far as the schema leads to them', () => {
  const verdicts = new Set();
  const uses = fc.subarray(['a.A', 'a.B', 'b.c.A', 'second.Middle']);
  const recordUsing = (name, types) =>
    JSON.stringify({
      type: 'record',
      name,
      fields: types.map((type, index) => ({ name: `f${index}`, type, doc: `Of ${name}` })),
    });
  fc.assert(
    fc.property(schemas, uses, uses, fc.nat(), (schema, inner, outer, count) => {
      const first = JSON.stringify(schema);
      const defined = (name) => first.includes(`"name":"${name}"`) || name === 'second.Middle';
      const middle = recordUsing('second.Middle', inner.filter(defined));
      const text = recordUsing('Outer', count % 8 === 0 ? outer : outer.filter(defined));
      verdicts.add(agrees(text, [first, middle, first]));
    }),
    { numRuns: 300 },
  );
  expect(verdicts.size).toBe(2);
});

const KEYS =
  `type name namespace doc aliases fields symbols items values size default order logicalType precision
  scale title`.split(/\s+/);
const VALUES = [
  ...['record', 'error', 'enum', 'fixed', 'array', 'map', 'int', 'double', 'decimal', 'ignore', 'Y', 'p'],
  ...['', '.', 'A', '.A', 'a', 'a.A', 'b.c', '1st', 'Größe', 'otherWords', null, -1, 2, 1.5, 2 ** 31],
  ...[[], ['X', 'X'], ['newAlias'], ['int', 'int'], [['int']], [1], {}, { name: 'inner' }, undefined],
];

function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return [...(Array.isArray(value) ? [] : [value]), ...Object.values(value).flatMap(objectsIn)];
}

test('a damaged schema is left to the parser, or skimmed with what the parser finds', () => {
  const edit = fc.noBias(fc.tuple(fc.nat(), fc.constantFrom(...KEYS), fc.constantFrom<unknown>(...VALUES)));
  const verdicts = new Set();
  fc.assert(
    fc.property(schemas, fc.array(edit, { minLength: 1, maxLength: 2 }), (schema, edits) => {
      const copy = structuredClone(schema);
      const objects = objectsIn(copy);
      for (const [place, key, value] of edits) (objects[place % objects.length] ?? {})[key] = value;
      verdicts.add(agrees(JSON.stringify(copy)));
    }),
    { numRuns: 1500 },
  );
  expect(verdicts.size).toBe(2);
});

const withField = (rest) => `{"type":"record","name":"R","fields":[{"name":"f",${rest}}]}`;
const manyFields = Array.from({ length: 1000 }, (_, index) => ({ name: `f${index}`, type: 'int' }));

test.each([
  ['a size with a fraction', '{"type":"fixed","name":"F","size":4.0}'],
  [
    'a precision with an exponent',
    withField('"type":{"type":"bytes","logicalType":"decimal","precision":1e1}'),
  ],
  ['a number that prints as a word', withField('"type":"int","title":1e999')],
  ['too many digits', withField(`"type":"int","x":0.${'1'.repeat(1001)}`)],
  ['depth under a repeated key', withField(`"type":"int","x":${'['.repeat(400)}${']'.repeat(400)},"x":1`)],
  ['a default that is no double', withField('"type":{"type":"double"},"default":"much"')],
  ['a name used before its definition', '["A",{"type":"fixed","name":"A","size":1}]'],
  ['long names', JSON.stringify({ type: 'record', name: 'R'.repeat(2000), fields: manyFields })],
  ['a comment', '/* why */ "int"'],
])('%s is left to the parser', (_, text) => expect(agrees(text)).toBe(false));

test('brackets and quotes in strings count for nothing, and the limit on depth is the one given', () => {
  const text = withField('"type":"double","doc":"[[[ \\" 1.0 \\\\","default":-1.0');
  expect([3, 2].map((maxDepth) => agrees(text, [], { ...defaultFormatLimits, maxDepth }))).toEqual([
    true,
    false,
  ]);
});
