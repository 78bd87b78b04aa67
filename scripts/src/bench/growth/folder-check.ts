import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { SchemaType } from '@schemalog/formats';
import type { Bench } from '../harness/bench';
import { count, digits } from '../harness/format';
import { commandFile } from '../harness/registry';
import { median, type Limit } from '../harness/results';
import { times } from '../routes/schemas';

const FILE_COUNT = 5000;
/** The first file of each package is a type that the others use. */
const FILES_PER_PACKAGE = 50;
const FIELD_COUNT = 12;
const CHANGED_EVERY = 10;
const RUN_TIMEOUT_MS = 600_000;
const TICKS_PER_SECOND = 100;

interface Shape {
  readonly area: string;
  readonly name: string;
  readonly fields: readonly string[];
  /** A type of the same package. */
  readonly uses: readonly string[];
}

const FORMATS: Record<SchemaType, { extension: string; text: (shape: Shape) => string }> = {
  AVRO: {
    extension: 'avsc',
    text: ({ area, name, fields, uses }) =>
      JSON.stringify(
        {
          type: 'record',
          namespace: area,
          name,
          fields: [
            ...uses.map((type) => ({ name: 'shared', type })),
            ...fields.map((field) => ({ name: field, type: 'string', default: '' })),
          ],
        },
        null,
        2,
      ),
  },
  JSON: {
    extension: 'json',
    text: ({ area, name, fields, uses }) => {
      const properties = [
        ...uses.map((type) => ['shared', { $ref: `${type}.json` }]),
        ...fields.map((field) => [field, { type: 'string' }]),
      ];
      const schema = { title: `${area}.${name}`, type: 'object', additionalProperties: false };
      return JSON.stringify({ ...schema, properties: Object.fromEntries(properties) as object }, null, 2);
    },
  },
  PROTOBUF: {
    extension: 'proto',
    text: ({ area, name, fields, uses }) =>
      [
        'syntax = "proto3";',
        `package ${area};`,
        ...uses.map((type) => `import "${area}/${type}.proto";`),
        `message ${name} {`,
        ...[...uses.map((type) => `${type} shared`), ...fields.map((field) => `string ${field}`)].map(
          (field, at) => `  ${field} = ${at + 1};`,
        ),
        '}\n',
      ].join('\n'),
  },
};

/** Two checkouts of one folder. In the later, some files have gained a field. */
function writeCheckouts(directory: string, type: SchemaType, size: number) {
  const { extension, text } = FORMATS[type];
  const [before, after] = [join(directory, 'before'), join(directory, 'after')];
  let changed = 0;
  for (let index = 0; index < size; index++) {
    const isShared = index % FILES_PER_PACKAGE === 0;
    const [area, name] = [
      `area${Math.floor(index / FILES_PER_PACKAGE)}`,
      isShared ? 'Shared' : `Event${index}`,
    ];
    const gained = Number(index % CHANGED_EVERY === 1);
    changed += gained;
    for (const [root, fieldCount] of [
      [before, FIELD_COUNT],
      [after, FIELD_COUNT + gained],
    ] as const) {
      const file = join(root, area, `${name}.${extension}`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        text({
          area,
          name,
          fields: times(fieldCount, (at) => `field_${index}_${at}`),
          uses: isShared ? [] : ['Shared'],
        }),
      );
    }
  }
  return { before, after, changed };
}

/** The user and system time of the children that this process has waited for, and of theirs. */
function childSeconds(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]!.split(' ');
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

/** Processor time, which other load on the machine disturbs far less than the clock's. Fails unless it exits with 0. */
async function measure(args: readonly string[]): Promise<{ seconds: number; stdout: string }> {
  const before = childSeconds();
  const { stdout } = await promisify(execFile)(process.execPath, args, {
    timeout: RUN_TIMEOUT_MS,
    maxBuffer: 2 ** 28,
  });
  return { seconds: childSeconds() - before, stdout };
}

async function check({ before, after, changed }: ReturnType<typeof writeCheckouts>): Promise<number> {
  const { seconds, stdout } = await measure([commandFile, 'check', after, '--against', before]);
  const found = stdout.match(/^changed /gm)?.length ?? 0;
  if (found !== changed) throw new Error(`check found ${found} of ${changed} changed files.`);
  return seconds;
}

function ratio(work: string, target: number, ours: readonly number[], others: readonly number[]): Limit {
  const [a, b] = [median(ours), median(others)];
  const detail = `${digits(a)} s against ${digits(b)} s of processor time`;
  return { work, measured: { value: a / b, unit: '×' }, bound: 'at most', target, detail };
}

export async function folderCheck(bench: Bench): Promise<Limit[]> {
  const [few, many] = [bench.scaled(FILE_COUNT / 10), bench.scaled(FILE_COUNT)];
  const lines: Limit[] = [];
  for (const type of ['AVRO', 'JSON', 'PROTOBUF'] as const) {
    const [small, large] = [
      writeCheckouts(bench.newFile(), type, few),
      writeCheckouts(bench.newFile(), type, many),
    ];
    const seconds: Record<'small' | 'large' | 'buf', number[]> = { small: [], large: [], buf: [] };
    const bufBreaking = [
      require.resolve('@bufbuild/buf/bin/buf'),
      'breaking',
      large.after,
      '--against',
      large.before,
    ];
    for (let round = 0; round < bench.options.rounds; round++) {
      seconds.small.push(await check(small));
      seconds.large.push(await check(large));
      if (type === 'PROTOBUF') seconds.buf.push((await measure(bufBreaking)).seconds);
    }
    const work = `Check ${count(many)} ${type} files`;
    lines.push(ratio(`${work}, against ${count(few)}`, 12, seconds.large, seconds.small));
    if (type === 'PROTOBUF')
      lines.push(ratio(`${work}, against buf breaking`, 3, seconds.large, seconds.buf));
  }
  return lines;
}
