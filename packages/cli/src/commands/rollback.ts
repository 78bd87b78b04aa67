import { isDeepStrictEqual } from 'node:util';
import type { RegistryClient, SchemaInput, SchemaVersion } from '@schemalog/client';
import type { Command } from 'commander';
import { CommandError, examples, type Terminal } from '../command';
import { wholeNumber } from '../io/arguments';
import { note, printable, printResult } from '../io/output';
import { addRegistryOptions, withClient, type RegistryOptions } from '../registry-options';
import { contractOf, rulesOf } from '../schemas/contract';
import { findProblems, incompatibility, isIncompatible } from '../schemas/registration';

/** Asks for a new version even though an older one is the same. */
const AS_NEXT_VERSION = -1;

export function define(command: Command, terminal: Terminal): void {
  command
    .description(
      'Make an older version the latest again, by registering it as a new version with its own references, ' +
        "metadata and rules. Nothing is deleted, and the subject's compatibility level applies.",
    )
    .argument('<subject>', 'such as orders-value')
    .argument('<version>', 'the version to go back to', wholeNumber);
  addRegistryOptions(command)
    .addHelpText(
      'after',
      examples(
        ['schemalog diff orders-value orders-value@2', 'See what going back would change'],
        ['schemalog rollback orders-value 2', 'Go back to version 2'],
      ),
    )
    .action((subject: string, version: number, options: RegistryOptions) =>
      withClient(options, terminal, async (client) => {
        // A look-up by version alone would also search other contexts.
        await client.listVersions(subject);
        const wanted = await client.getVersion(subject, version, { deleted: true });
        const before = await client.getVersion(subject);
        const latest = isSame(wanted, before) ? before : await restore(client, wanted, before);
        const changed = latest.version !== before.version;
        const kept = new Set(rulesOf(latest.ruleSet).map(({ name }) => name));
        for (const { name, type } of rulesOf(before.ruleSet))
          if (!kept.has(name))
            note(
              terminal,
              `The ${type} rule ${name} of version ${before.version} no longer applies, since version ${version} lacks it.`,
            );
        const place = `version ${latest.version}, id ${latest.id}`;
        const line = changed
          ? `Version ${version} of ${subject} is the latest again, as ${place}. Nothing was deleted.`
          : `Nothing to do: the latest of ${subject} (${place}) is the same as version ${version}.`;
        const result = { subject, restored: version, changed, version: latest.version, id: latest.id };
        printResult(terminal, options, result, [line]);
      }),
    );
}

function isSame(a: SchemaVersion, b: SchemaVersion): boolean {
  return (
    a.schemaType === b.schemaType && a.schema === b.schema && isDeepStrictEqual(contractOf(a), contractOf(b))
  );
}

async function restore(client: RegistryClient, wanted: SchemaVersion, before: SchemaVersion) {
  const { subject, schema, schemaType } = wanted;
  const { references, metadata, ruleSet } = contractOf(wanted);
  // What is left out would be inherited from the version that is being undone.
  const input: SchemaInput = {
    schema,
    schemaType,
    references,
    metadata: metadata ?? (before.metadata && {}),
    ruleSet: ruleSet ?? (before.ruleSet && {}),
  };
  const { id } = await client
    .register(subject, input, { version: AS_NEXT_VERSION })
    .catch(async (error: unknown) => {
      if (!isIncompatible(error)) throw error;
      // Positions in the stored text, which is one line, would help nobody.
      const problems = (await findProblems(client, subject, input)).map((found) => ({
        ...found,
        position: undefined,
      }));
      const ending =
        'Nothing was changed. To go back all the same, lower the level with schemalog config first.';
      throw incompatibility(error, `${subject}@${wanted.version}`, problems, ending);
    });

  const latest = await client.getVersion(subject);
  if (latest.id === id) return latest;
  const cause =
    latest.version === before.version
      ? 'This registry does not register a schema a second time, so nothing was changed'
      : 'Someone else registered a version at the same time';
  throw new CommandError(
    printable(`${cause}: the latest of ${subject} is version ${latest.version}, id ${latest.id}.`),
  );
}
