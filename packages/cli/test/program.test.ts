import { CommandError } from '../src/command';
import { runProgram } from '../src/program';
import { overridesFrom } from '../src/settings-options';
import manifest from '../package.json';

async function run(args, commands?) {
  const output = { stdout: '', stderr: '' };
  const stream = (name) => ({ write: (text) => (output[name] += text) });
  const exitCode = await runProgram(
    args,
    { stdout: stream('stdout'), stderr: stream('stderr'), env: {} },
    commands,
  );
  return { exitCode, ...output };
}

function command(name, action = () => {}) {
  const define = (defined) => defined.option('--version <number>').action(action);
  return { name, summary: `does ${name}`, load: jest.fn(() => ({ define })) };
}

test('--version prints the version', async () => {
  expect(await run(['--version'])).toEqual({ exitCode: 0, stdout: `${manifest.version}\n`, stderr: '' });
});

test('only the command that is named is loaded', async () => {
  const commands = [command('first'), command('second')];
  expect((await run(['--help'], commands)).stdout).toContain('does second');
  await run(['first'], commands);
  expect(commands.map(({ load }) => load.mock.calls.length)).toEqual([1, 0]);
});

test('a command may have a --version of its own', async () => {
  const action = jest.fn();
  await run(['get', '--version', '3'], [command('get', action)]);
  expect(action.mock.calls[0][0]).toEqual({ version: '3' });
});

test.each([[['serve', '--help']], [['help', 'serve']]])('%j shows options and examples', async (args) => {
  expect(await run(args)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/--data-dir.*Examples:/s),
  });
});

test.each([
  [['serv'], "unknown command 'serv' (Did you mean serve?)"],
  [['serve', '--prot', '1'], "unknown option '--prot' (Did you mean --port?)"],
  [['serve', '--set', 's3cret'], '--set takes name=value, as in --set host.name=registry-1'],
])('%j is a usage error, told in one line', async (args, message) => {
  expect(await run(args)).toEqual({ exitCode: 2, stdout: '', stderr: `schemalog: ${message}\n` });
});

test('an explained failure shows no stack trace, and a bug does', async () => {
  const throwing = (error) => run(['go'], [command('go', () => Promise.reject(error))]);
  expect(await throwing(new CommandError('no luck'))).toMatchObject({
    exitCode: 1,
    stderr: 'schemalog: no luck\n',
  });
  expect(await throwing(new TypeError('oops'))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/oops\n +at /),
  });
});

test('--set splits at the first equals sign, and named options win over it', () => {
  expect([...overridesFrom({ set: ['a=b=c', 'port=1', 'empty='], port: '2', dataDir: 'd' })]).toEqual([
    ['a', 'b=c'],
    ['port', '2'],
    ['empty', ''],
    ['schemalog.data.dir', 'd'],
  ]);
});

test('a group of commands names them when it is given none of them', async () => {
  const { exitCode, stderr } = await run(['loss', 'orders']);
  expect(exitCode).toBe(2);
  expect(stderr).toContain('The commands of schemalog loss are: list, acknowledge, declare.');
});
