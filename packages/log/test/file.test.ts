import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FileLog, systemClock as clock } from '../src';
import { EndMark } from '../src/file/end-mark';
import { eventually } from '../../../test/support/waiting';
import { logOpener, record, silentLogger as logger, URL } from './harness';

const track = logOpener();
let directory: string;
let path: string;
let markPath: string;

beforeEach(() => {
  directory = mkdtempSync(join(tmpdir(), 'file-log-'));
  path = join(directory, 'schemas.log');
  markPath = `${path}.end`;
});
afterEach(() => rmSync(directory, { recursive: true }));

const open = (options = {}) => track(new FileLog({ directory, clock, logger, ...options }));
const filesLike = (pattern: RegExp) => readdirSync(directory).filter((name) => pattern.test(name));

/** Writes a batch for each key. Returns the file's bytes, and where each batch starts. */
async function written(...keys: string[]) {
  const { log } = await open();
  const writer = await log.claim(URL);
  const starts = [];
  for (const key of keys) {
    starts.push(statSync(path).size);
    await writer.append([record(key)]);
  }
  await log.close();
  return { bytes: readFileSync(path), starts };
}

function flipped(bytes: Buffer, at: number) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 0x10;
  return copy;
}

describe('damage', () => {
  test('a last batch cut short at any byte is set aside', async () => {
    await written('a');
    const markBeforeCrash = readFileSync(markPath);
    const { bytes, starts } = await written('b');
    for (let size = starts[0] + 1; size < bytes.length; size++) {
      writeFileSync(path, bytes.subarray(0, size));
      // Earlier releases kept no mark.
      if (size % 2) writeFileSync(markPath, markBeforeCrash);
      else rmSync(markPath);

      const { keys, log } = await open();
      await log.close();

      const [aside] = filesLike(/torn/);
      expect([keys, statSync(path).size, log.gaps()]).toEqual([['a'], starts[0], []]);
      expect(readFileSync(join(directory, aside))).toEqual(bytes.subarray(starts[0], size));
      rmSync(join(directory, aside));
    }
  });

  test('so is a tail of zeros, and writing goes on', async () => {
    const { bytes } = await written('a');
    writeFileSync(path, Buffer.concat([bytes, Buffer.alloc(4096)]));

    await written('b');

    const { keys, log } = await open();
    expect([keys, log.gaps()]).toEqual([['a', 'b'], []]);
  });

  test('a flipped bit anywhere before the last batch refuses the start and changes nothing', async () => {
    const { bytes, starts } = await written('a', 'b', 'c');
    for (let at = starts[1]; at < starts[2]; at++) {
      writeFileSync(path, flipped(bytes, at));

      await expect(open()).rejects.toThrow(`damaged at byte ${starts[1]}`);
      expect(readFileSync(path)).toEqual(flipped(bytes, at));
    }
  });

  test('another file, or another format version, is refused', async () => {
    const { bytes } = await written('a');
    writeFileSync(path, flipped(bytes, 15));
    await expect(open()).rejects.toThrow('format version 17');

    writeFileSync(path, 'some notes');
    await expect(open()).rejects.toThrow('not a Schemalog log file');
  });
});

describe('acknowledged batches that are gone', () => {
  const flipLast = (bytes) => writeFileSync(path, flipped(bytes, bytes.length - 3));
  const zero = (bytes, starts) => writeFileSync(path, Buffer.from(bytes).fill(0, starts[1]));
  const unmarked = (damage) => (bytes, starts) => {
    rmSync(markPath);
    damage(bytes, starts);
  };

  test.each([
    ['a bit flipped in the last', flipLast, ['a', 'b']],
    ['zeros from a boundary', zero, ['a']],
    ['a cut at a boundary', (bytes, starts) => writeFileSync(path, bytes.subarray(0, starts[1])), ['a']],
    ['a cut inside the last', (bytes) => writeFileSync(path, bytes.subarray(0, -1)), ['a', 'b']],
    ['no file', () => rmSync(path), []],
    ['a flipped bit in a file with no mark', unmarked(flipLast), ['a', 'b']],
    ['zeros in a file with no mark', unmarked(zero), ['a']],
    ['only a torn tail left', unmarked(() => renameSync(path, `${path}.torn-1`)), []],
    ["only a compaction's draft left", unmarked(() => renameSync(path, `${path}.draft`)), []],
  ])('%s: one gap, the same at every start', async (_, damage, left) => {
    const { bytes, starts } = await written('a', 'b', 'c');
    damage(bytes, starts);

    const first = await open();
    await first.log.close();
    await written('d');
    const second = await open();

    expect(first.log.gaps()).toMatchObject([{ cause: 'damaged' }]);
    expect([second.keys, second.log.gaps()]).toEqual([[...left, 'd'], first.log.gaps()]);
  });

  test.each([
    ['a bit flipped in the last', flipLast],
    ['a cut at a boundary', (bytes, starts) => writeFileSync(path, bytes.subarray(0, starts[1]))],
  ])('%s is a gap after a power cut too', async (_, damage) => {
    let [onDisk, atLastAnswer] = [Buffer.alloc(0), Buffer.alloc(0)];
    const syncs = jest.spyOn(EndMark.prototype, 'sync').mockImplementation(async () => {
      onDisk = readFileSync(markPath);
    });
    const { log } = await open();
    const writer = await log.claim(URL);
    const starts = [];
    for (const key of ['a', 'b']) {
      starts.push(statSync(path).size);
      await writer.append([record(key)]);
      atLastAnswer = onDisk;
    }
    await log.close();
    syncs.mockRestore();
    writeFileSync(markPath, atLastAnswer);
    damage(readFileSync(path), starts);

    expect((await open()).log.gaps()).toMatchObject([{ cause: 'damaged' }]);
  });

  test('the same damage a second time is a second gap', async () => {
    await written('a');
    for (const gaps of [1, 2]) {
      flipLast((await written('b')).bytes);
      const { log } = await open();
      await log.close();
      expect(new Set(log.gaps().map(({ evidence }) => evidence)).size).toBe(gaps);
    }
  });

  test('a damaged or missing mark alone is none', async () => {
    await written('a');
    for (const damage of [
      () => writeFileSync(markPath, flipped(readFileSync(markPath), 9)),
      () => rmSync(markPath),
    ]) {
      damage();
      const { log } = await open();
      await log.close();
      expect(log.gaps()).toEqual([]);
    }
  });
});

describe('under a running writer', () => {
  function replace(bytes: Buffer) {
    writeFileSync(`${path}.copy`, bytes);
    renameSync(`${path}.copy`, path);
  }

  test.each([
    ['the file is replaced by a copy', () => replace(readFileSync(path)), 0],
    ['the file is replaced by an older copy', replace, 1],
    ['the file is overwritten by an older copy', (older) => writeFileSync(path, older), 1],
    ['every file is removed', () => filesLike(/./).forEach((name) => rmSync(join(directory, name))), 1],
    ['the lock is removed', () => rmSync(join(directory, filesLike(/sock/)[0])), 0],
  ])('if %s, nothing more is written', async (_, interfere, gaps) => {
    const { bytes: older } = await written('a');
    const first = await open();
    const writer = await first.log.claim(URL);
    await writer.append([record('b')]);

    interfere(older);

    await expect(writer.append([record('c')])).rejects.toThrow(/Writes are stopped|replaced/);
    expect([first.problems, first.log.failed, writer.live]).toEqual([['logReplaced'], true, false]);
    await first.log.close();
    const next = await open();
    expect([next.keys.includes('c'), next.log.gaps().length]).toEqual([false, gaps]);
  });

  test('an idle one notices too, and a second that got past the lock keeps its writes', async () => {
    const first = await open({ compactFromBytes: 0 });
    await (await first.log.claim(URL)).append([record('a', 'x'.repeat(999)), record('a')]);
    await first.log.compact();
    rmSync(join(directory, filesLike(/sock/)[0]));
    const second = await open();
    await (await second.log.claim(URL)).append([record('b')]);

    await eventually(() => expect(first.problems).toEqual(['logReplaced']));
    await first.log.compact();
    await first.log.close();
    await second.log.close();

    const { keys, log } = await open();
    expect([keys, log.gaps()]).toEqual([['a', 'b'], []]);
  });
});

test('reads version 1 of the format', async () => {
  writeFileSync(
    path,
    Buffer.from(
      [
        '534348454d414c4f470d0a1a00000001',
        '000000359e239f5218cb20bc',
        '000000000008000000000007018bcfe56800000000016b0000000176000000010000000168ffffffff',
      ].join(''),
      'hex',
    ),
  );

  expect((await open()).seen).toEqual([
    { offset: 7, timestamp: 1_700_000_000_000, key: 'k', value: 'v', headers: [['h', null]] },
  ]);
});

test('replays batches larger than its read buffer', async () => {
  const first = await open();
  const writer = await first.log.claim(URL);
  for (const sizeBytes of [10, 3_000_000, 400_000, 400_000, 10]) {
    await writer.append([record(`${first.keys.length}`, 'x'.repeat(sizeBytes))]);
  }
  await first.log.close();

  expect((await open()).seen).toEqual(first.seen);
});

test('creating and deleting keeps the file small, while appends go on', async () => {
  const first = await open({ compactFromBytes: 10_000 });
  const writer = await first.log.claim(URL);
  for (let i = 0; i < 200; i++) {
    await writer.append([
      record(`kept-${i}`),
      record(`brief-${i}`, 'x'.repeat(2_000)),
      record(`brief-${i}`, null),
    ]);
  }
  await first.log.compact();
  await first.log.close();

  const isKept = ({ key }) => key.startsWith('kept');
  expect(statSync(path).size).toBeLessThan(100_000);
  expect((await open()).seen.filter(isKept)).toEqual(first.seen.filter(isKept));
});

describe('the lock', () => {
  test.each([
    ['short', ''],
    ['long', 'deep/'.repeat(40)],
  ])('admits one process at a time to a directory with a %s path', async (_, below) => {
    const options = { directory: join(directory, below) };
    const { log } = await open(options);

    await expect(open(options)).rejects.toThrow('Another Schemalog process is using');

    await log.close();
    expect(readdirSync(options.directory)).toEqual(['schemas.log', 'schemas.log.end']);
    await open(options);
  });

  test('goes to one of several that start together', async () => {
    const results = await Promise.allSettled([open(), open(), open()]);

    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });
});
