import { orUndefined } from '@schemalog/client';
import type { CompatibilityLevel, Config, ConfigPatch, Policy, RegistryClient } from '@schemalog/client';
import { COMPATIBILITY_LEVELS } from '@schemalog/core';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { CommandError, examples, exitCodes, type Terminal } from '../command';
import { oneOf, pair, repeated } from '../io/arguments';
import { printResult, table } from '../io/output';
import { addRegistryOptions, withClient, type RegistryOptions } from '../registry-options';
import { ifOffered } from '../schemas/registration';

const asText = (text: string) => text;
const asBoolean = (text: string) => oneOf(['true', 'false'])(text) === 'true';

function asJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('Write the value as JSON.');
  }
}

/** Registries ignore a field that they do not know, so a mistyped name has to be caught here. */
const FIELDS: Record<keyof Config, (text: string) => unknown> = {
  compatibilityLevel: oneOf(COMPATIBILITY_LEVELS),
  compatibilityPolicy: oneOf(['STRICT', 'LENIENT']),
  compatibilityGroup: asText,
  alias: asText,
  aliasForDeks: asText,
  normalize: asBoolean,
  validateFields: asBoolean,
  validateNewSchemas: asBoolean,
  validateRules: asBoolean,
  defaultMetadata: asJson,
  overrideMetadata: asJson,
  defaultRuleSet: asJson,
  overrideRuleSet: asJson,
};
const fieldName = oneOf(Object.keys(FIELDS) as (keyof Config)[]);

function assignment(text: string): [keyof Config, unknown] {
  const [given, value] = pair(text);
  const name = fieldName(given);
  return [name, FIELDS[name](value)];
}

interface ConfigOptions extends RegistryOptions {
  readonly level?: CompatibilityLevel;
  readonly set?: [keyof Config, unknown][];
  readonly unset?: (keyof Config)[];
  readonly warnings?: Policy['warnings'];
  readonly reset?: boolean;
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      'Show or change the config of a subject, or the default of a context. That of :.__GLOBAL: holds for every context that sets none.',
    )
    .argument('[subject]', 'such as orders-value')
    .option('--level <level>', COMPATIBILITY_LEVELS.join(', '), oneOf(COMPATIBILITY_LEVELS))
    .option(
      '--set <name=value>',
      'set any field, such as normalize=true; may be repeated',
      repeated(assignment),
    )
    .option('--unset <name>', 'clear a field; may be repeated', repeated(fieldName))
    .option(
      '--warnings <policy>',
      'allow or refuse changes that pass the level yet break data (Schemalog only)',
      oneOf(['allow', 'refuse']),
    )
    .addOption(
      new Option('--reset', 'drop the config, so that the default applies').conflicts([
        'level',
        'set',
        'unset',
      ]),
    );
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog config', 'Show the default'],
        ['schemalog config orders-value --level FULL_TRANSITIVE', "Set one subject's level"],
        ['schemalog config orders-value --reset', 'Let it follow the default again'],
      ),
    )
    .action((subject: string | undefined, options: ConfigOptions) =>
      withClient(options, terminal, async (client) => {
        await change(client, subject, options);
        await show(client, subject, options, terminal);
      }),
    );
}

async function change(client: RegistryClient, subject: string | undefined, options: ConfigOptions) {
  const { level, set = [], unset = [], warnings, reset } = options;
  const entries = [
    ...set,
    ...unset.map((name) => [name, null]),
    ...(level ? [['compatibilityLevel', level]] : []),
  ];
  if (entries.length === 0 && !reset && COMPATIBILITY_LEVELS.some((name) => name === subject)) {
    throw new CommandError(`To set the level, write --level ${subject}.`, exitCodes.usage);
  }
  if (warnings) {
    if (subject === undefined) throw new CommandError('--warnings needs a subject.', exitCodes.usage);
    await client.schemalog.setPolicy(subject, { warnings });
  }
  if (reset) await orUndefined(client.deleteConfig(subject));
  if (entries.length > 0) await client.setConfig(subject, Object.fromEntries(entries) as ConfigPatch);
}

async function show(
  client: RegistryClient,
  subject: string | undefined,
  options: ConfigOptions,
  terminal: Terminal,
) {
  const own = await orUndefined(client.getConfig(subject));
  const config = own ?? (await client.getConfig(subject, { defaultToGlobal: true }));
  const policy = subject === undefined ? undefined : await ifOffered(client.schemalog.getPolicy(subject));
  const rows = Object.entries({ ...config, ...policy }).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
    own || name === 'warnings' ? '' : '(inherited)',
  ]);
  printResult(terminal, options, { subject, inherited: !own, ...config, ...policy }, table(rows));
}
