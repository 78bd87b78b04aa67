// Ann and Bob work at once, in a registry whose default level is not BACKWARD.
import type { Page } from 'playwright-core';
import { as, schemaBody, secured, type User } from '../access/support';
import { avroRecord, onFile, startRegistry, type Registry } from '../support/registry';
import {
  audit,
  button,
  card,
  describeInBrowser,
  expectObstacle,
  link,
  logIn,
  open,
  see,
  typeSchema,
} from './browser';

const user = (...fields: string[]) => avroRecord('User', 'name', ...fields);
const proto = (body: string) => `syntax = "proto3";\nmessage User {\n  string name = 1;\n${body}}\n`;
const changes = (page: Page) => page.getByRole('list', { name: 'Changes' });

describeInBrowser('two users', () => {
  let node: Registry;
  let root: User;
  beforeAll(async () => {
    const level = { 'schema.compatibility.level': 'FULL_TRANSITIVE' };
    node = await startRegistry({ ...onFile(), ...secured(['ann', 'bob', 'cy']), ...level });
    root = as(node, 'root');
    for (const name of ['ann', 'bob'])
      await root.grant(name, ['write', 'review', 'configure', 'delete'], '*');
  });

  const visit = async (name: string, path: string, expected?: RegExp) =>
    logIn(await open(`${node.url}/ui/${path}`, expected), name);
  const versions = (subject: string) => root.ok(`GET /subjects/${subject}/versions`);
  const latest = async (subject: string) =>
    JSON.parse((await root.ok(`GET /subjects/${subject}/versions/latest`)).schema);
  async function draftOf(subject: string, schema: object, ...states: string[]) {
    const drafts = `/api/v1/subjects/${subject}/drafts`;
    const { draft } = await as(node, 'ann').ok(`POST ${drafts}`, schemaBody(schema));
    for (const state of ['start_review', ...states])
      await root.ok(`POST ${drafts}/${draft}/state`, { state, reason: `Now ${state}.` });
    return { draft, page: `subjects/${subject}/drafts/${draft}`, route: `${drafts}/${draft}` };
  }
  /** Leaves the page unaware of changes, as it is in the moment after one. */
  const withoutUpdates = (page: Page) => page.route(/\/events\?/, () => {});

  test('the second editor is told what the text would remove, also when unsent work is restored', async () => {
    await root.register('editors', user());
    const [ann, bob] = [
      await visit('ann', 'subjects/editors/edit'),
      await visit('bob', 'subjects/editors/edit'),
    ];
    await typeSchema(bob, JSON.stringify(user('points')));
    await see(bob, 'Compatible with version 1');
    await typeSchema(ann, JSON.stringify(user('email')));
    await ann.getByRole('textbox', { name: 'For reviewers' }).fill('For receipts.');
    await button(ann, 'Register').click();
    await see(ann.getByRole('navigation', { name: 'Versions' }), 'For receipts.');

    await see(changes(bob), 'User.email');
    await bob.reload();
    await see(bob, 'The subject has changed since you began.');
    await see(changes(bob).getByRole('listitem').filter({ hasText: 'User.email' }), 'removed');
    await expectObstacle(bob, 'Register', 'Settle what the check says');
    await audit(bob, 'conflict');
    await typeSchema(bob, JSON.stringify(user('email', 'points')));
    await button(bob, 'Go on with my text').click();
    await see(bob, 'Compatible with 2 versions');
    await button(bob, 'Register').click();
    await card(bob, 'Version 3').waitFor();
    expect(await latest('editors')).toEqual(user('email', 'points'));
  });

  test('a page that has not heard of the change is refused, so no Protobuf number gets two meanings', async () => {
    const register = (text: string) =>
      root.ok('POST /subjects/numbers/versions', { schema: text, schemaType: 'PROTOBUF' });
    await register(proto(''));
    const bob = await open(`${node.url}/ui/subjects/numbers/edit`, /409/);
    await withoutUpdates(bob);
    await logIn(bob, 'bob');
    await typeSchema(bob, proto('  string points = 1;\n'));
    await see(bob, 'This is not a valid schema.');
    const twice = { schema: proto('  string points = 1;\n'), schemaType: 'PROTOBUF' };
    expect(await root.status('POST /api/v1/subjects/unbuildable/versions', twice)).toBe(422);

    await typeSchema(bob, proto('  // Only a comment.\n'));
    await see(bob, 'Nothing would be registered');
    await button(bob, 'Register').click();
    await see(bob, 'Nothing was registered: this is version 1 already. Comments are not stored.');

    await typeSchema(bob, proto('  string points = 2;\n'));
    await see(bob, 'Compatible with version 1');
    await register(proto('  string email = 2;\n'));
    await button(bob, 'Register').click();
    await see(card(bob, 'Publish'), 'which has changed since');
    await see(changes(bob), 'email');
    expect(await versions('numbers')).toEqual([1, 2]);
  });

  test('a version that was replaced under its number is a change too', async () => {
    await root.register('replaced', user());
    const id = await root.register('replaced', user('typo'));
    const { page, route } = await draftOf('replaced', user('typo', 'phone'));
    const [ann, bob] = [await visit('ann', 'subjects/replaced/edit'), await visit('bob', page, /404/)];
    await see(changes(bob), 'User.phone');
    await typeSchema(ann, JSON.stringify(user('typo', 'points')));
    await see(ann, 'Compatible with 2 versions');
    for (const query of ['', '?permanent=true'])
      await root.ok(`DELETE /subjects/replaced/versions/2${query}`);
    await root.register('replaced', user('email'));

    const seen = { baseVersion: 2, baseId: id };
    for (const [line, body] of [
      ['POST /api/v1/subjects/replaced/versions', schemaBody(user('points'))],
      ['POST /api/v1/subjects/replaced/drafts', schemaBody(user('points'))],
      ['POST /api/v1/subjects/replaced/versions/1/rollback', {}],
      [`POST ${route}/state`, { state: 'reviewed' }],
    ] as const)
      expect((await root.ask(line, { ...body, ...seen })).json).toMatchObject({ error_code: 40987 });
    await see(changes(bob), 'User.email');
    await see(bob, 'The subject has changed since you opened the page.');
    await see(ann, 'Its latest is now another version 2');
    await see(changes(ann), 'User.email');
    await button(ann, 'Go on with my text').click();
    await button(ann, 'Register').click();
    await card(ann, 'Version 3').waitFor();
  });

  test('a subject that requires review is not undeleted until that rule is lifted', async () => {
    await root.register('guarded', user());
    await root.register('guarded', user('email'));
    const metadata = '/api/v1/subjects/guarded/metadata';
    await root.ok(`PUT ${metadata}`, { reviewRequired: true });
    const ann = await visit('ann', 'subjects/guarded/edit', /404/);
    await typeSchema(ann, JSON.stringify(user()));
    await see(ann, 'To go back to it, disable the later versions');
    await expectObstacle(ann, 'Submit for review', 'nothing to review');
    await root.ok('DELETE /subjects/guarded');
    await ann.goto(`${node.url}/ui/subjects/guarded?tab=history`);
    await button(ann, 'Undelete subject…').click();
    const dialog = ann.getByRole('dialog');
    await see(dialog, 'This subject requires review.');
    await root.ok(`DELETE ${metadata}`);
    await dialog.getByText('requires review').waitFor({ state: 'detached' });
    await button(dialog, 'Undelete subject').click();
    await button(ann, 'Undelete subject…').waitFor({ state: 'detached' });
    await see(ann, 'reviewRequired: true → false');
    expect(await versions('guarded')).toEqual([1, 2]);
  });

  test('where review is required, the page says that only a reviewer brings a version back', async () => {
    await root.grant('cy', ['write', 'delete'], '*');
    await root.register('pulled', user());
    await root.ok('PUT /api/v1/subjects/pulled/metadata', { reviewRequired: true });
    const cy = await visit('cy', 'subjects/pulled');
    await button(cy, 'Disable…').click();
    await see(cy.getByRole('dialog'), 'Only a reviewer can enable it again.');
    await cy.getByLabel('Reason, for the history').fill('It exposes card numbers.');
    await button(cy, 'Disable').click();
    await expectObstacle(cy, 'Enable…', 'This subject requires review, so only a reviewer can enable');

    const bob = await visit('bob', 'subjects/pulled');
    await button(bob, 'Enable…').click();
    await see(bob.getByRole('dialog'), 'cy disabled it: It exposes card numbers.');
    await see(bob.getByRole('dialog'), 'enabling it is your approval');
    await audit(bob, 'enable');
    await button(bob, 'Enable').click();
    await button(bob, 'Disable…').waitFor();
    expect(await versions('pulled')).toEqual([1]);
  });

  test('a subject whose name ends in a space is not taken for its namesake', async () => {
    await root.register('spaced', user());
    await root.register('spaced%20', user());
    const ann = await visit('ann', 'subjects/spaced%20/edit');
    await typeSchema(ann, JSON.stringify(user('email')));
    await see(ann, /^Compatible with version 1/);
    await button(ann, 'Register').click();
    await ann.waitForURL(/version=2/);
    expect([await versions('spaced'), await versions('spaced%20')]).toEqual([[1], [1, 2]]);
  });

  test('of two approved drafts, the second needs a fresh review', async () => {
    await root.register('approved', user());
    const first = await draftOf('approved', user('email'), 'reviewed');
    const second = await draftOf('approved', user('points'), 'reviewed');
    const bob = await visit('bob', second.page);
    await button(bob, 'Enable').waitFor();
    await root.ok(`POST ${first.route}/state`, { state: 'enabled' });
    await see(bob, 'so it needs a fresh review');
    await see(changes(bob), 'User.email');
    await expectObstacle(bob, 'Enable', 'needs a fresh review');
    await audit(bob, 'outdated');
    await button(bob, 'I have read it').click();
    await button(bob, 'Request review').click();
    await button(bob, 'Approve').waitFor();
    expect(await latest('approved')).toEqual(user('email'));
  });

  test('a revision is neither approved nor overwritten unseen', async () => {
    await root.register('revised', user());
    const { draft, page, route } = await draftOf('revised', user('mail'), 'changes_required');
    const edit = `subjects/revised/edit?draft=${draft}`;
    const [ann, rival] = [await visit('ann', edit), await visit('root', edit)];
    const bob = await visit('bob', page, /409/);
    await see(changes(bob), 'User.mail');
    await see(ann, 'root asks for changes: Now changes_required.');
    await typeSchema(rival, JSON.stringify(user('phone')));
    await typeSchema(ann, JSON.stringify(user('email')));
    await button(ann, 'Submit for review').click();

    await see(rival, 'Since you began, ann has written');
    await expectObstacle(rival, 'Submit for review', 'Settle what the check says');
    await audit(rival, 'overtaken');
    await button(bob, 'Approve').click();
    await see(bob.getByRole('alert'), 'has changed');
    expect(await root.ok(`GET ${route}`)).toMatchObject({ state: 'start_review', revision: 2 });
    await see(changes(bob), 'User.email');
    await button(bob, 'I have read it').click();
    await button(bob, 'Approve').click();
    await button(bob, 'Enable').waitFor();
  });

  test('a fix edits the text in place, and brings the old default back', async () => {
    const text = (rest: string) =>
      `{\n  "type": "record", "name": "Plan",\n  "fields": [\n    {"name": "limit", ${rest}}\n  ]\n}`;
    const before = text('"type": "int", "default": 5000');
    await root.register('limits', JSON.parse(before));
    const ann = await visit('ann', 'subjects/limits/edit');
    await typeSchema(ann, text('"type": "string", "default": "none"'));
    await button(ann.locator('.fix', { hasText: /change the type .* back/i }), 'Apply')
      .first()
      .click();
    await see(ann, 'Nothing would be registered');
    expect(await ann.locator('.cm-line').allTextContents()).toEqual(before.split('\n'));
  });

  test('a taken name is refused, and an older text is rolled back to', async () => {
    await root.register('taken', user());
    await root.register('taken', user('email'));
    const ann = await visit('ann', 'new?subject=taken');
    await see(ann, 'The subject taken already exists.');
    await expectObstacle(ann, 'Register', 'Settle what the check says');
    await link(ann, 'write a new version of it').click();
    await see(ann, '"email"');
    await typeSchema(ann, JSON.stringify(user()));
    await button(ann, 'Register').click();
    await see(ann, 'Nothing was registered: this is version 1 already.');
    await audit(ann, 'nothing-registered');
    await button(ann, 'Roll back to version 1…').click();
    await button(ann.getByRole('dialog'), 'Roll back to version 1').click();
    await card(ann, 'Version 3').waitFor();
    expect(await latest('taken')).toEqual(user());

    // The text is the latest version now, so there is nothing to go back to.
    await button(ann, 'New version').click();
    await see(ann, 'Nothing would be registered: this is version 3 already.');
    await button(ann, 'Register').click();
    await see(ann, 'Nothing was registered: this is version 3 already.');
    expect(await ann.getByRole('button', { name: /^Roll back/ }).count()).toBe(0);
  });

  test('a name without a live version is not passed off as free', async () => {
    await root.register('resting', user());
    await root.ok('POST /api/v1/subjects/resting/versions/1/state', { state: 'disabled' });
    await root.ok('PUT /config/signpost', { alias: 'elsewhere' });
    const ann = await visit('ann', 'new?subject=resting');
    await see(ann, 'A subject with no live version has this name.');
    await ann.getByLabel('Subject', { exact: true }).fill('signpost');
    await see(ann, 'signpost is an alias. This becomes a version of elsewhere.');
  });

  test("an alias's page changes the real subject, which inherits the registry's level and keeps its config", async () => {
    await root.register('real', user());
    await root.ok('PUT /config/real', { compatibility: 'NONE', normalize: true });
    await root.ok('PUT /config/nickname', { alias: 'real' });
    const ann = await visit('ann', 'subjects/nickname?tab=settings', /404|422/);
    const form = (name: string) => card(ann, 'Rules of real').getByRole('form', { name });
    const choose = async (name: string, value: string) => {
      await form(name).getByRole('combobox').selectOption(value);
      await button(form(name), 'Save').click();
    };
    await see(form('Compatibility level'), 'Its own. It would inherit FULL_TRANSITIVE.');
    await choose('Compatibility level', 'inherit');
    await see(ann.locator('.page-header'), 'FULL_TRANSITIVE (inherited)');
    expect(await root.ok('GET /config/real')).toMatchObject({ normalize: true });
    const breaking = schemaBody({
      type: 'record',
      name: 'User',
      fields: [
        { name: 'name', type: 'bytes' },
        { name: 'n', type: 'int' },
      ],
    });
    expect(await root.status('POST /subjects/real/versions', breaking)).toBe(409);

    await choose('Mode', 'IMPORT');
    await see(form('Mode').getByRole('alert'), 'tick “Import beside existing versions”');
    expect(await ann.locator('main').textContent()).not.toContain('force=true');
    await audit(ann, 'alias');
    await button(ann, 'Delete subject…').click();
    await see(ann.getByRole('dialog'), 'Delete real?');
  });

  test('the check is not green where nothing could be registered, and speaks to someone at a form', async () => {
    await root.register('closed', user());
    const ann = await visit('ann', 'subjects/closed/edit');
    await typeSchema(ann, JSON.stringify(user('email')));
    const expectVerdict = async (text: string | RegExp) => {
      await see(card(ann, 'Check'), text);
      expect(await card(ann, 'Check').locator('.good').count()).toBe(0);
      expect(await ann.locator('main').textContent()).not.toMatch(/POST|\/api\/|jq |"evolve"/);
    };
    const metadata = 'PUT /api/v1/subjects/closed/metadata';
    await root.ok(metadata, { reviewRequired: true });
    await expectVerdict('only through review');
    await root.ok(metadata, { evolve: false });
    await expectVerdict('may not evolve');
    await root.ok('PUT /mode/closed', { mode: 'READONLY' });
    await expectVerdict(/read-only/i);
  });

  test('a double click sends one request', async () => {
    await root.register('clicks', user());
    const ann = await visit('ann', 'subjects/clicks/edit', /404/);
    const sent: string[] = [];
    ann.on('request', (request) => sent.push(`${request.method()} ${new URL(request.url()).pathname}`));
    await typeSchema(ann, JSON.stringify(user('email')));
    await button(ann, 'Submit for review').dblclick();
    await ann.waitForURL(/drafts/);
    await link(ann, 'clicks').click();
    await button(ann, 'Delete…').click();
    // Within one task, as no render can come between.
    await button(ann.getByRole('dialog'), 'Delete').evaluate((element: HTMLElement) => [
      element.click(),
      element.click(),
    ]);
    await button(ann, 'Delete permanently…').waitFor();
    expect(sent.filter((line) => /^DELETE|^POST .*\/drafts$/.test(line))).toEqual([
      'POST /api/v1/subjects/clicks/drafts',
      'DELETE /subjects/clicks/versions/1',
    ]);
  });

  test("once Ann's login has expired, Bob gets an empty editor on her tab", async () => {
    const page = await visit('ann', 'new?subject=private', /401/);
    await typeSchema(page, JSON.stringify(avroRecord('Unsent')));
    await see(page, 'Valid.');
    await page.route(/\/api\/v1\//, (route) => {
      const headers = route.request().headers();
      const isAnn = atob(headers.authorization?.slice('Basic '.length) ?? '').startsWith('ann:');
      return route.continue({
        headers: isAnn ? { ...headers, authorization: `Basic ${btoa('ann:expired')}` } : headers,
      });
    });
    await see(page, 'Your login is no longer valid.');
    await logIn(page, 'bob');
    await see(page, '"Event"');
    expect(await page.evaluate('JSON.stringify(sessionStorage) + document.body.textContent')).not.toContain(
      'Unsent',
    );
  });

  test('a page goes once the right to it is revoked', async () => {
    await root.register('secret', user('salary'));
    const bob = await visit('bob', 'subjects/secret', /403/);
    await see(bob, '"salary"');
    await root.grant('bob', ['read'], 'other');
    await see(bob, 'lacks the read permission');
    expect(await bob.locator('main').textContent()).not.toMatch(/salary|FULL_TRANSITIVE/);
  });
});
