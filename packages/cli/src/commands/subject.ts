import { COMPATIBILITIES } from '@schemalog/api';
import type { SubjectMetadata, SubjectMetadataQuery } from '@schemalog/client';
import type { Command } from 'commander';
import { examples, type Terminal } from '../command';
import { performs, type Outcome, onSubject } from '../governance/subcommand';
import { facts, listing, timeOf } from '../governance/views';
import { oneOf } from '../io/arguments';

const yesOrNo = (text: string) => ['yes', 'true'].includes(oneOf(['yes', 'no', 'true', 'false'])(text));

function addFields(command: Command): Command {
  return command
    .option('--type <type>', 'avro, json or protobuf', oneOf(['AVRO', 'JSON', 'PROTOBUF']))
    .option('--group <name>', 'such as kafka or hive')
    .option('--description <text>', 'what it is for')
    .option('--owner <name>', 'a person or a team')
    .option('--evolve <yes|no>', 'whether it takes more than one version', yesOrNo)
    .option('--review-required <yes|no>', 'whether new versions come only from approved drafts', yesOrNo)
    .option('--compatibility <kind>', 'none, backward, forward or both', oneOf(COMPATIBILITIES))
    .option(
      '--validation-level <level>',
      'compare with the latest version, or with all',
      oneOf(['latest', 'all']),
    );
}

/** Without the options for reaching the registry, which hold credentials. */
function fieldsOf({
  type,
  group,
  description,
  owner,
  evolve,
  reviewRequired,
  compatibility,
  validationLevel,
}: SubjectMetadataQuery) {
  return { type, group, description, owner, evolve, reviewRequired, compatibility, validationLevel };
}

function shown(metadata: SubjectMetadata): Outcome {
  return [
    metadata,
    facts({ ...metadata, createdAt: timeOf(metadata.createdAt), updatedAt: timeOf(metadata.updatedAt) }),
  ];
}

export function define(command: Command, terminal: Terminal): void {
  command
    .description("Read and change subjects' metadata: who owns them, and which versions they take.")
    .addHelpText(
      'after',
      examples(
        [
          'schemalog subject set orders-value --owner checkout --review-required yes',
          'Ask for reviews, even before the first version',
        ],
        ['schemalog subject list --owner checkout --sort -updatedAt', "List a team's subjects"],
      ),
    );

  const list = addFields(command.command('list').description('list the subjects that match'))
    .option('--name <part>', 'part of the name')
    .option('--sort <fields>', 'subject, type, group, owner, createdAt or updatedAt; - in front descends');
  performs(list, terminal, async ({ governance }, _args, options: SubjectMetadataQuery) => {
    const subjects = await governance.listSubjects({
      ...fieldsOf(options),
      name: options.name,
      sort: options.sort,
    });
    const lines = listing(subjects, {
      SUBJECT: (each) => each.subject,
      TYPE: (each) => each.type,
      LATEST: (each) => each.latestVersion,
      GROUP: (each) => each.group,
      OWNER: (each) => each.owner,
      DESCRIPTION: (each) => each.description,
    });
    return [subjects, lines];
  });

  performs(
    onSubject(command, 'show', "print a subject's metadata"),
    terminal,
    async ({ governance }, [subject]: [string]) => shown(await governance.getMetadata(subject)),
  );

  const set = addFields(
    onSubject(command, 'set', 'create metadata, or change the given fields; an empty text clears one'),
  );
  performs(set, terminal, async ({ governance }, [subject]: [string], options: SubjectMetadataQuery) =>
    shown(await governance.setMetadata(subject, fieldsOf(options))),
  );

  const clear = onSubject(command, 'clear', "remove a subject's metadata; its versions and its level stay");
  performs(clear, terminal, async ({ governance }, [subject]: [string]) => [
    await governance.deleteMetadata(subject),
    [`Removed the metadata of ${subject}.`],
  ]);
}
