// The files of a folder of schemas, besides those in a registry's own formats.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CommandError } from '@schemalog/cli/dist/command';
import { readWorkspace } from '@schemalog/cli/dist/folder/buf-modules';
import { Manifest, MANIFEST } from '@schemalog/cli/dist/folder/manifest';
import type { AvroImporter } from '@schemalog/formats';
import { avroDefinitions, InvalidSchemaError, translateYaml } from '@schemalog/formats';
import type { Random } from '../../random';
import type { Target } from '../target';

const IDL = [
  `/** Orders. */ @namespace("shop") @version({"a": [1, 2.5e3, null]}) protocol Shop {
    import idl "money.avdl"; import schema "id.avsc"; import protocol "shop.avpr";
    @aliases(["Old"]) enum State { NEW, \`error\` } = NEW; fixed Hash(16);
    record Order { /** Why. */ string? note = null; @order("ignore") long id = 0x1F, other = -5L;
      array<map<union { null, Order }>> @aliases(["l"]) lines = []; decimal(9, 2) price; timestamp_ms at;
      @logicalType("uuid") string key = "\\u00e9\\n"; double ratio = NaN; money.Amount total; Id ref; State state; }
    error Refused { string why; }
    Order find(string id, int limit = 1) throws Refused; void ping() oneway; // Done
  }`,
  'namespace shop; schema array<Line>; record Line { date day; time_ms at; local_timestamp_ms local; uuid id; Line? next; }',
];
const PROTOCOL = JSON.stringify({
  protocol: 'Shop',
  namespace: 'shop',
  types: [
    { type: 'enum', name: 'Size', symbols: ['S', 'L'] },
    {
      type: 'record',
      name: 'Box',
      fields: [
        { name: 'sizes', type: { type: 'array', items: ['null', 'Size', { type: 'map', values: 'Box' }] } },
        { name: 'hash', type: { type: 'fixed', name: 'other.Md5', size: 16 } },
      ],
    },
  ],
  messages: { get: { request: [{ name: 'id', type: 'string' }], response: 'Box' } },
});
const IMPORTED = new Map([
  ['money.avdl', 'namespace money; import idl "money.avdl"; record Amount { long cents; }'],
  ['id.avsc', '{"type":"fixed","name":"shop.Id","size":8}'],
  ['shop.avpr', PROTOCOL],
]);

const importer: AvroImporter = (path) => {
  const text = IMPORTED.get(path);
  if (text === undefined) throw new InvalidSchemaError('there is no such file');
  return { path, text };
};

/** What it gives must be JSON, and any place in that must lead back to the file. */
const translating = (
  seeds: string[],
  translate: (text: string) => ReturnType<typeof translateYaml>,
): Target => ({
  kind: 'text',
  seeds,
  refusals: [InvalidSchemaError],
  run(input, random: Random) {
    for (const { text, origin } of translate(String(input)).slice(0, 10)) {
      // JSON Schema's dialect has these two.
      JSON.parse(text.replace(/\b(NaN|Infinity)\b/g, '0'));
      origin({ line: 1, column: 1 + random.below(text.length) });
    }
  },
});

export const avroIdl = () =>
  translating(IDL, (text) => avroDefinitions({ path: 'a', text }, 'idl', importer));

export const avroProtocol = () =>
  translating([PROTOCOL], (text) => avroDefinitions({ path: 'a', text }, 'protocol', importer));

const YAML = [
  `%YAML 1.2
---
title: Order # Why
$defs:
  money: &money { type: number, minimum: 0.10, maximum: 9223372036854775808, multipleOf: 1e-2 }
properties:
  total: *money
  tax:
    <<: *money
    description: >-
      Folded
      text
  state: { enum: [NEW, "a\\tb", 'it''s', ~, true, 0x1F, 0o7, .inf, !!str 1] }
required:
  - total
...
---
type: record
? name
: |
  Literal
`,
  '%YAML 1.1\n---\nsince: 2026-01-01\nflags: [yes, 1_000, 1:30, 0b11, .nan]\nraw: !!binary AAE=\nset: !!set { a }\npairs: !!omap [a: 1]\n',
];

export const yamlSchema = () => translating(YAML, translateYaml);

const RULE_SET = {
  domainRules: [{ name: 'a', type: 'CEL', kind: 'CONDITION', mode: 'WRITE', expr: 'true' }],
};
const PATHS = ['id.avsc', 'topics/user.avsc', 'events/paid/1.json', `deep/${'a/b'.repeat(20)}/c.proto`];

export function folderManifest(scratch: string): Target {
  writeFileSync(join(scratch, 'rules.json'), JSON.stringify(RULE_SET));
  const manifest = {
    include: ['vendor'],
    exclude: ['samples', '**/*.{md,txt}'],
    defaults: { level: 'FULL', owner: 'shop', config: { normalize: true, defaultRuleSet: RULE_SET } },
    subjects: {
      'topics/*.avsc': '{name}-value',
      'topics/user.avsc': { tags: { 'shop.User.email': ['PII'] }, ruleSet: 'rules.json', review: true },
      'id.avsc': [
        'orders-key',
        { subject: ['a', 'b'], metadata: { properties: { a: 'b' } }, aliases: ['c'] },
      ],
      'events/{event}/{version}.json': { subject: '{event}', type: 'JSON', breaking: true },
      'deep/**/[a-c].prot?': { version: 2, references: [{ name: 'id', file: 'id.avsc' }] },
      'old.avsc': null,
    },
    readers: [{ application: 'billing', subject: 'a', file: 'rules.json', references: { id: 'b@1' } }],
  };
  return {
    kind: 'text',
    seeds: [JSON.stringify(manifest)],
    refusals: [CommandError],
    run(input) {
      writeFileSync(join(scratch, MANIFEST), input);
      const read = new Manifest(scratch);
      for (const path of PATHS)
        if (!read.leavesOut(path)) read.locate(read.placementsOf(path)[0]!, ['level']);
      read.requireAllUsed(PATHS);
    },
  };
}

export const bufWorkspace = (scratch: string): Target => ({
  kind: 'text',
  seeds: [
    'version: v2\nmodules:\n  - path: proto\n    excludes: [proto/old]\ndeps:\n  - buf.build/a/b\n',
    'version: v1\ndirectories: [.]\nbuild: { roots: [a], excludes: [b] }\ndeps:\n  - { remote: r, owner: a, repository: b, commit: c }\n',
  ],
  refusals: [CommandError],
  run(input) {
    for (const name of ['buf.work.yaml', 'buf.yaml', 'buf.lock']) writeFileSync(join(scratch, name), input);
    readWorkspace(scratch);
  },
});
