import * as core from '../src';
import { refusal, schemaKey, TestRegistry, version } from './test-registry';

const act = (actor = 'orders-team') => ({ actor, at: 5_000 });
const record = (...fields) => JSON.stringify({ type: 'record', name: 'User', fields });
const optional = (name, type = 'int') => ({ name, type, default: type === 'int' ? 0 : '' });
const [A, B, C] = [record(), record(optional('b')), record(optional('b'), optional('c'))];
const CLASHES_WITH_B = record(optional('b', 'string'));

class Governed extends TestRegistry {
  private drafts = 0;

  describe(patch, subject = 's') {
    return this.commit(core.updateMetadata(this, subject, patch, act()));
  }

  submit(body, subject = 's') {
    const submission = core.readSubmission(typeof body === 'string' ? { schema: body } : body, false, act());
    return this.commit(core.submitDraft(this, subject, `d${++this.drafts}`, submission)).draft;
  }

  /** A number is a version, and a text a draft. */
  planMove(target, state, actor = 'reviewer') {
    const move = { state, ...act(actor) };
    return typeof target === 'number'
      ? core.moveVersion(this, 's', target, move)
      : core.moveDraft(this, 's', target, move);
  }

  move(target, ...states) {
    return states.map((state) => this.commit(this.planMove(target, state))).at(-1);
  }

  states() {
    return core.listVersionStatuses(this.state, 's').map(({ state }) => state);
  }

  lookUp(schema) {
    return core.lookUpSchema(this, {
      subject: 's',
      request: core.readSchemaRequest({ schema }),
      normalize: false,
      deleted: true,
    });
  }

  mode(mode, force = false) {
    this.commit({ records: core.setMode(this, 's', mode, { force }), reply: null });
  }

  upload(bytes, limit = Infinity) {
    return this.commit(core.storeFile(this.state, core.readUpload(bytes), limit));
  }

  addSerDes(name, fileId?) {
    const serdes = { name, serializerClass: 'a.S', deserializerClass: 'a.D', fileId };
    return this.commit(core.addSerDes(this.state, serdes, act()));
  }

  download(fileId) {
    return Buffer.concat([...core.fileParts(this.state, core.requireFile(this.state, fileId))]);
  }

  ownKeys() {
    return this.compactAndRestart().log.flatMap(
      ({ key }) => /schemalog:(?!ids)([^"]*)/.exec(String(key))?.[1] ?? [],
    );
  }

  restoreFrom(source, selection?) {
    const reader = new core.BackupReader();
    for (const line of core.backupLines(core.takeSnapshot(source.state))) reader.read(line);
    const plan = core.planRestore(reader.finish(), this.state, { selection, nothingLost: true });
    this.commit({ records: [...plan.records()], reply: null });
    return plan;
  }
}

function withVersions(...schemas) {
  const registry = new Governed();
  for (const schema of schemas) registry.register('s', schema);
  return registry;
}

describe('metadata', () => {
  test.each([
    ['NONE', 'none', 'latest'],
    ['BACKWARD', 'backward', 'latest'],
    ['FORWARD_TRANSITIVE', 'forward', 'all'],
    ['FULL', 'both', 'latest'],
    ['FULL_TRANSITIVE', 'both', 'all'],
  ])('%s is %s and %s, whichever is set', (level, compatibility, validationLevel) => {
    const ours = new Governed();
    ours.describe({ compatibility, validationLevel });
    expect(core.effectiveConfig(ours, 's').compatibilityLevel).toBe(level);

    const theirs = new Governed();
    theirs.describe({ owner: 'payments' });
    theirs.commit(core.updateConfig(theirs.state, '', { compatibilityLevel: level }));
    expect(core.requireMetadata(theirs, 's')).toMatchObject({ compatibility, validationLevel });
  });

  test('a patch changes only what it names, and null clears', () => {
    const registry = new Governed();
    registry.describe({ owner: 'payments', group: 'kafka', evolve: false, validationLevel: 'all' });
    expect(registry.describe({ group: null, compatibility: 'forward' })).toMatchObject({
      owner: 'payments',
      group: undefined,
      evolve: false,
      compatibility: 'forward',
      validationLevel: 'all',
    });
  });

  test('a listing filters and sorts, with missing values last', () => {
    const registry = withVersions(A);
    registry.describe({ owner: 'x', description: 'Card Payments' }, 'a');
    registry.describe({ owner: 'y', evolve: false }, 'b');
    const list = (query) =>
      core.listMetadata(registry, { prefix: ':*:', filter: {}, ...query }).map(({ subject }) => subject);
    expect(list({ sort: '-owner' })).toEqual(['b', 'a', 's']);
    expect(list({ filter: { evolve: true }, sort: '-subject' })).toEqual(['s', 'a']);
    expect(list({ filter: { description: 'payments' } })).toEqual(['a']);
    expect(list({ filter: { type: 'AVRO' } })).toEqual(['s']);
    expect(() => list({ sort: 'colour' })).toThrow(refusal(400));
  });
});

describe.each([
  [{ reviewRequired: true }, 42280],
  [{ evolve: false }, 40982],
])('a subject with %j', (patch, code) => {
  const guarded = () => {
    const registry = withVersions(A);
    registry.describe(patch);
    return registry;
  };

  test('refuses a registration, a tag edit and an import, but takes a repeat', () => {
    const registry = guarded();
    expect(registry.plan('s', A).records).toEqual([]);
    expect(() => registry.plan('s', B)).toThrow(refusal(code));
    expect(() =>
      core.editTags(registry, 's', 1, core.readTagRequest({ metadata: { properties: { a: 'b' } } })),
    ).toThrow(refusal(code));
    registry.mode('IMPORT', true);
    expect(registry.register('s', { schema: A, id: 1, version: 1 })).toEqual({ id: 1, version: 1 });
    expect(() => registry.plan('s', { schema: B, id: 9, version: 2 })).toThrow(refusal(code));
  });

  test('is not opened up by a soft delete', () => {
    const registry = guarded();
    registry.commit(core.softDeleteSubject(registry.state, 's'));
    expect(() => registry.plan('s', B)).toThrow(refusal(code));
  });
});

test('a subject with a type refuses other types', () => {
  const registry = new Governed();
  registry.describe({ type: 'json' });
  expect(() => registry.plan('s', A)).toThrow(refusal(42281));
  expect(() => withVersions(A).describe({ type: 'PROTOBUF' })).toThrow(refusal(42281));
});

test('a disabled version of another type than the subject has now stays disabled', () => {
  const registry = withVersions(A);
  registry.move(1, 'disabled');
  registry.describe({ type: 'JSON' });
  expect(() => registry.planMove(1, 'enabled')).toThrow(refusal(42281));
});

describe('a draft', () => {
  test('takes its id and version when it is enabled, not before', () => {
    const registry = withVersions(A);
    registry.describe({ reviewRequired: true });
    const draft = registry.submit(B);
    expect(() => registry.move(draft, 'enabled')).toThrow(
      /requires review. Legal next states: start_review, archived, deleted\./,
    );
    registry.move(draft, 'start_review');
    expect(() => registry.planMove(draft, 'reviewed', 'orders-team')).toThrow(refusal(40380));
    expect(registry.register('other', '"int"').id).toBe(2);
    expect(registry.move(draft, 'reviewed', 'enabled')).toMatchObject({
      id: 3,
      version: 2,
      author: 'orders-team',
      reviewers: ['reviewer'],
    });
    expect(core.draftView(registry.compactAndRestart().state, 's', draft)).toMatchObject({
      state: 'enabled',
      id: 3,
      schema: B,
    });
  });

  test('is checked when submitted, and again when enabled', () => {
    const registry = withVersions(A);
    expect(() => registry.submit('{"type":"nope"}')).toThrow(refusal(42201));
    expect(() => registry.submit('"int"')).toThrow(refusal(40901));
    expect(() => registry.submit(A)).toThrow(refusal(40983));
    const draft = registry.submit(CLASHES_WITH_B);
    registry.register('s', B);
    expect(() => registry.move(draft, 'enabled')).toThrow(refusal(40901));
  });

  test('cannot change once it is under review', () => {
    const registry = withVersions(A);
    const draft = registry.submit(B);
    const revise = () =>
      core.reviseDraft(registry, 's', draft, core.readSubmission({ schema: C }, false, act()));
    for (const state of ['start_review', 'reviewed']) {
      registry.move(draft, state);
      expect(revise).toThrow(refusal(40980));
    }
  });

  test('keeps referring to the version that was the latest when it was submitted', () => {
    const registry = new Governed();
    registry.register('user', A);
    const draft = registry.submit({
      schema: '["null","User"]',
      references: [{ name: 'User', subject: 'user', version: -1 }],
    });
    registry.register('user', B);
    registry.move(draft, 'enabled');
    expect(registry.state.subjects.latest('s').schema.references[0].version).toBe(1);
  });

  test('is finished by a retry after any prefix of its enabling', () => {
    for (const length of [1, 2]) {
      const registry = withVersions(A);
      const draft = registry.submit(B);
      registry.commit({ records: registry.planMove(draft, 'enabled').records.slice(0, length), reply: null });
      expect(registry.move(draft, 'enabled')).toMatchObject({ id: 2, version: 2 });
      expect(registry.ownKeys()).toEqual(['version:2:s']);
    }
  });

  test('and its history are bounded', () => {
    const registry = withVersions(A);
    const drafts = Array.from({ length: core.MAX_DRAFTS_PER_SUBJECT }, () => registry.submit(B));
    expect(() => registry.submit(B)).toThrow(refusal(42282));
    registry.move(drafts[3], 'deleted');
    registry.submit(B);
    expect(() => core.draftView(registry.state, 's', drafts[3])).toThrow(refusal(40480));

    const { history } = registry.move(
      drafts[0],
      ...Array(40).fill(['start_review', 'changes_required']).flat(),
    );
    expect([history.length, history[0].state, history.at(-1).state]).toEqual([
      core.MAX_HISTORY_STEPS,
      'initiated',
      'changes_required',
    ]);
  });
});

describe.each(['disabled', 'archived'])('a version that is %s', (state) => {
  const withdrawn = () => {
    const registry = withVersions(A, B);
    registry.move(2, state);
    return registry.compactAndRestart();
  };

  test('resolves by id, is not latest, and is soft-deleted to Confluent', () => {
    const registry = withdrawn();
    expect([registry.textOf(2), registry.state.subjects.latest('s').version]).toEqual([B, 1]);
    expect(
      JSON.parse(String(registry.log.findLast(({ key }) => String(key).includes('SCHEMA')).value)),
    ).toMatchObject({ version: 2, deleted: true });
  });

  test('cannot be looked up or registered, in any spelling or with inherited metadata', () => {
    const registry = withdrawn();
    registry.register('s', { schema: C, metadata: { properties: { team: 'x' } } });
    for (const schema of [B, JSON.stringify(JSON.parse(B), null, 2), B.replace('"int"', '{"type":"int"}')]) {
      expect(() => registry.lookUp(schema)).toThrow(`is ${state}, so it cannot be looked up`);
      expect(() => registry.plan('s', schema)).toThrow(refusal(40981));
      expect(() => registry.plan('s', { schema, version: -1 })).toThrow(refusal(40981));
      expect(() => registry.submit(schema)).toThrow(refusal(40981));
    }
  });

  test('survives a soft delete of its subject and an import', () => {
    const registry = withdrawn();
    registry.commit(core.softDeleteSubject(registry.state, 's'));
    expect(() => registry.mode('IMPORT')).toThrow(refusal(42205));
    registry.mode('IMPORT', true);
    expect(() => registry.plan('s', { schema: C, id: 9, version: 2 })).toThrow(refusal(40981));
    expect(registry.states()).toEqual(['deleted', state]);
  });

  test('leaves nothing to the next version of its number once purged', () => {
    const registry = withdrawn();
    registry.commit(core.purgeVersion(registry.state, 's', 2));
    expect(registry.ownKeys()).toEqual([]);
    expect(registry.register('s', B).version).toBe(2);
  });
});

describe('enabling again', () => {
  test('checks against the versions that came since', () => {
    const registry = withVersions(A, B);
    registry.move(2, 'disabled');
    registry.register('s', CLASHES_WITH_B);
    expect(() => registry.move(2, 'enabled')).toThrow(/version 3 may not follow it/);
    registry.move(3, 'disabled');
    registry.move(2, 'enabled');
    expect(() => registry.move(3, 'enabled')).toThrow(refusal(40901));
  });

  test('outlasts an earlier delete of the subject, and compaction', () => {
    const registry = withVersions(A, B);
    registry.move(2, 'disabled');
    registry.commit(core.softDeleteSubject(registry.state, 's'));
    registry.move(2, 'enabled');
    expect(registry.compactAndRestart().states()).toEqual(['deleted', 'enabled']);
  });
});

test('a version that a live schema refers to cannot be disabled', () => {
  const registry = withVersions(A);
  registry.register('user', {
    schema: '["null","User"]',
    references: [{ name: 'User', subject: 's', version: 1 }],
  });
  expect(() => registry.move(1, 'disabled')).toThrow(refusal(42206));
});

test('purging a subject removes its metadata, drafts and states', () => {
  const registry = withVersions(A, B);
  registry.describe({ owner: 'x' });
  registry.submit(C);
  registry.move(2, 'disabled');
  registry.commit(core.softDeleteSubject(registry.state, 's'));
  registry.commit(core.purgeSubject(registry.state, 's'));
  expect(registry.ownKeys()).toEqual([]);
});

describe('after Confluent has had the topic', () => {
  test.each([true, false])(
    'a revived version is enabled, and a soft delete is no disabling (housekeeping: %s)',
    (tidy) => {
      const registry = withVersions(A, B);
      registry.move(2, 'disabled');
      registry.append(...version('s', 2, 2, B));
      if (tidy) registry.commit(core.housekeeping.decide(registry.state));
      expect(registry.states()).toEqual(['enabled', 'enabled']);
      registry.commit(core.softDeleteVersion(registry.state, 's', 2));
      expect(core.requireNote(registry.state, 's', 2).history.map(({ state }) => state)).toEqual([
        'enabled',
        'disabled',
        'enabled',
        'deleted',
      ]);
    },
  );

  test('a replaced version inherits nothing', () => {
    const registry = withVersions(A, B);
    registry.move(2, 'archived');
    registry.append(schemaKey('s', 2), null).append(...version('s', 2, 3, C, { deleted: true }));
    expect(registry.states()).toEqual(['enabled', 'deleted']);
    registry.commit(core.housekeeping.decide(registry.state));
    expect(registry.ownKeys()).toEqual([]);
  });
});

const JAR = Buffer.from(Array.from({ length: 2 * core.CHUNK_BYTES + 7 }, (_, index) => index % 251));

describe('SerDes', () => {
  test('a file is stored once, and an upload that was cut short is finished or swept', () => {
    const { records, reply } = core.storeFile(new Governed().state, core.readUpload(JAR), Infinity);
    const cutShort = () => {
      const registry = new Governed();
      registry.commit({ records: records.slice(0, 2), reply });
      return registry;
    };
    const retried = cutShort();
    expect(() => retried.download(reply.fileId)).toThrow(refusal(40486));
    retried.upload(JAR);
    retried.upload(JAR);
    expect(retried.log).toHaveLength(records.length);
    expect(retried.compactAndRestart().download(reply.fileId).equals(JAR)).toBe(true);

    const abandoned = cutShort();
    abandoned.commit(core.housekeeping.decide(abandoned.state));
    expect(abandoned.ownKeys()).toEqual([]);
  });

  test('all files together are limited', () => {
    const registry = new Governed();
    registry.upload(JAR, JAR.length);
    expect(() => registry.upload(Buffer.from('x'), JAR.length)).toThrow(refusal(42285));
  });

  test('a version has one, and what is in use cannot be deleted', () => {
    const registry = withVersions(A, B);
    const { fileId } = registry.upload(JAR);
    registry.addSerDes('old');
    registry.addSerDes('new', fileId);
    expect(() => registry.addSerDes('new')).toThrow(refusal(40985));
    for (const [number, name] of [
      [1, 'old'],
      [2, 'old'],
      [2, 'new'],
    ])
      registry.commit(core.mapSerDes(registry.state, 's', number, name));
    expect(core.serdesOfSubject(registry.state, 's')).toMatchObject([
      { name: 'new', versions: [2] },
      { name: 'old', versions: [1] },
    ]);
    expect(() => core.deleteSerDes(registry.state, 'new')).toThrow(refusal(40986));
    expect(() => core.deleteFile(registry.state, fileId)).toThrow(refusal(40986));

    registry.commit(core.mapSerDes(registry.state, 's', 2, undefined));
    registry.commit(core.deleteSerDes(registry.state, 'new'));
    registry.commit(core.deleteFile(registry.state, fileId));
    expect(registry.ownKeys().sort()).toEqual(['serdes:old', 'version:1:s', 'version:2:s']);
  });
});

describe('a restore', () => {
  test('of one subject brings its records and its files, and no others', () => {
    const source = withVersions(A, B);
    const { fileId } = source.upload(JAR);
    source.upload(Buffer.from('unrelated'));
    source.addSerDes('ours', fileId);
    source.addSerDes('unrelated');
    source.commit(core.mapSerDes(source.state, 's', 1, 'ours'));
    source.move(2, 'disabled');
    source.describe({ reviewRequired: true });
    source.describe({ owner: 'x' }, 'other');
    source.submit(C);

    const target = new Governed();
    target.restoreFrom(source, { subject: 's' });
    expect(
      target
        .ownKeys()
        .filter((key) => !key.includes(fileId))
        .sort(),
    ).toEqual(['draft:d1:s', 'serdes:ours', 'subject:s', 'version:1:s', 'version:2:s']);
    expect(target.states()).toEqual(['enabled', 'disabled']);
    expect(target.download(fileId).equals(JAR)).toBe(true);
    expect(target.restoreFrom(source, { subject: 's' })).toMatchObject({ size: 0, kept: [] });
    expect(target.restoreFrom(source, { subject: 'other' }).size).toBe(1);
  });

  test('undoes neither a disabling nor an enabling', () => {
    const [backedUp, target] = [withVersions(A), withVersions(A)];
    backedUp.submit(B);
    target.move(target.submit(B), 'enabled');
    target.move(1, 'disabled');
    expect(target.restoreFrom(backedUp, { subject: 's' }).size).toBe(0);
  });
});

test('a SerDes file that has lost a chunk does not stand in the way of backups', () => {
  const registry = new TestRegistry();
  const upload = core.readUpload(Buffer.alloc(100_000));
  const [, ...rest] = core.storeFile(registry.state, upload, 2 ** 20).records;
  registry.commit({ records: rest, reply: null });
  const keys = Array.from(core.takeSnapshot(registry.state).records(), ({ key }) => String(key));
  expect(keys).toEqual(rest.map(({ key }) => String(key)));
});
