import { recordLoss } from '../decisions/loss';
import { ceilingRecords } from '../decisions/named-ids';
import { idMarkRecord, rowRecord, settleClashes } from '../decisions/purge';
import { failures, quote } from '../failures';
import { isKnownSubject } from '../features/governance/metadata';
import { activeMirror } from '../features/mirror/record';
import { isMirrored, mirroredRefusal } from '../features/mirror/territory';
import { qualify } from '../model/subject';
import type { SchemaId } from '../model/subject';
import type { EncodedRecord } from '../plan';
import { byContextAndId } from '../queries/references';
import { parseKey } from '../records/keys';
import { joinSnapshots, snapshotOfAll, type Snapshot } from '../state/backup-parts';
import { isWithdrawn } from '../state/extension';
import { lossRecord, type OpenRestore } from '../state/losses';
import type { RegistryState } from '../state/registry-state';
import type { Row } from '../state/schema';
import { sameSchema } from '../state/schema';
import { fingerprintOf, hasLivedOn, isUnused } from './lineage';
import { beginRestore, endRestore, openRestore } from './open-restore';
import { attachedParts } from './snapshot';

/** Part of a backup. What it refers to comes along. */
export type Selection = { readonly subject: string } | { readonly id: SchemaId; readonly context: string };

export interface RestoreOptions {
  readonly selection?: Selection;
  /** The operator's word that no id was issued after the backup was taken, as in a planned move. */
  readonly nothingLost?: boolean;
  /** Where an earlier restore of this backup, into another log, began its new ids. */
  readonly reached?: number;
  /** Brings back access rules even into a log where they may have been revoked. */
  readonly withAccessRules?: boolean;
}

export interface RestorePlan {
  /** Why nothing may be written. */
  readonly clashes: readonly string[];
  /** Settings that the registry has with another value, and keeps. */
  readonly kept: readonly string[];
  /** Access rules that the registry lacks, and does not get. */
  readonly withheldRules: readonly string[];
  /** Where the ids jump: every context goes on above this one. */
  readonly idFloor: number | undefined;
  readonly versions: number;
  /** Without the two records that keep writers out meanwhile. */
  readonly size: number;
  /** Whether it ends a restore that was interrupted. That takes a write even if nothing is missing. */
  readonly resumes: boolean;
  records(): Iterable<EncodedRecord>;
}

function selectedRows(backup: RegistryState, selection: Selection | undefined): Row[] {
  const { subjects, schemas } = backup;
  if (!selection) return subjects.names().flatMap((subject) => subjects.rows(subject));
  const rows = new Set(
    'subject' in selection
      ? subjects.rows(selection.subject)
      : schemas.withId(selection.context, selection.id).flatMap((schema) => schema.holders),
  );
  if (rows.size === 0 && !('subject' in selection && isKnownSubject(backup, selection.subject))) {
    const named = 'subject' in selection ? `subject ${quote(selection.subject)}` : `id ${selection.id}`;
    throw failures.schemaNotFound(`The backup holds no ${named}.`);
  }
  // A set's iteration reaches what is added on the way.
  for (const { schema } of rows) {
    for (const { subject, version } of schema.references) {
      const target = subjects.row(qualify(subject, schema.context), version);
      if (target) rows.add(target);
    }
  }
  return [...rows];
}

function clashOf(target: RegistryState, { subject, version, schema }: Row): string | undefined {
  const holders = target.schemas.withId(schema.context, schema.id);
  if (holders.length > 0 && !holders.some((holder) => sameSchema(holder, schema))) {
    return `Id ${schema.id} of subject ${quote(subject)} stands for another schema in the registry.`;
  }
  const present = target.subjects.row(subject, version)?.schema;
  if (!present || (present.id === schema.id && sameSchema(present, schema))) return undefined;
  return `Version ${version} of subject ${quote(subject)} has id ${schema.id} in the backup, and id ${present.id} in the registry.`;
}

function describePart(selection: Selection | undefined): string {
  if (!selection) return 'a whole backup';
  if ('subject' in selection) return `subject ${quote(selection.subject)}`;
  return `id ${selection.id} of context ${quote(selection.context)}`;
}

/** A rerun keeps the terms on which the restore began: its own records have changed the log since. */
function termsOf(backup: RegistryState, target: RegistryState, options: RestoreOptions): OpenRestore {
  const [fingerprint, part] = [fingerprintOf(backup), describePart(options.selection)];
  const open = openRestore(target);
  if (open && (open.backup !== fingerprint || open.part !== part)) {
    throw failures.notPermitted(
      `Another restore, of ${open.part}, has not finished. Run it again with its own backup file, or give ` +
        'it up with schemalog restore --abandon.',
    );
  }
  return {
    backup: fingerprint,
    part,
    highest: backup.ids.reach(),
    withAccessRules: options.withAccessRules === true || (open?.withAccessRules ?? isUnused(target)),
    nothingLost: options.nothingLost === true || open?.nothingLost === true,
  };
}

/** The ids of the whole backup, however little of it is restored, and those that may have followed it. */
function protectIds(backup: RegistryState, target: RegistryState, terms: OpenRestore, reached?: number) {
  const message = 'The log was restored from a backup, and lacks whatever was written after that was taken.';
  const loss = { cause: 'restored', evidence: terms.backup, message, source: backup, reached };
  const jump = terms.nothingLost || hasLivedOn(target, backup) ? [] : recordLoss(target, loss);
  return target.tentatively((apply) => {
    // The jump goes first, since a log with the backup's ids can pass for one that has lived on.
    apply(jump);
    const earlier = backup.losses.list().filter(({ name }) => !target.losses.has(name));
    const marks = backup.ids
      .contexts()
      .filter((context) => backup.ids.highest(context) > target.ids.highest(context))
      .flatMap((context) => [...ceilingRecords(backup, context), idMarkRecord(backup, context)]);
    const floor = jump.length > 0 ? target.ids.floor : undefined;
    return { records: [...jump, ...earlier.map(lossRecord), ...marks], floor };
  });
}

/** The mirror would not notice the difference from its source, and would undo it at its next whole copy. */
function refuseMirrored(target: RegistryState, additions: Snapshot): void {
  const mirror = activeMirror(target, undefined);
  if (!mirror) return;
  for (const { key } of additions.records())
    if (isMirrored(target, mirror, parseKey(key.toString()).key)) throw mirroredRefusal(mirror);
}

/**
 * What the target lacks of a backup. Nothing that it has is changed, except that a selected version which has
 * been soft-deleted since is made live again: not one that was disabled or archived. So a restore can be
 * repeated, and resumes by starting over.
 */
export function planRestore(
  backup: RegistryState,
  target: RegistryState,
  options: RestoreOptions = {},
): RestorePlan {
  const { selection } = options;
  const terms = termsOf(backup, target, options);
  const rows = selectedRows(backup, selection);
  const present = ({ subject, version }: Row) => target.subjects.row(subject, version);
  const isDeletedSince = (row: Row) => {
    const now = present(row);
    return !row.deleted && now?.deleted === true && !isWithdrawn(target, now);
  };
  const revived = selection ? rows.filter(isDeletedSince) : [];
  // Lower ids first, which puts a schema after those that it refers to.
  const missing = [...rows.filter((row) => !present(row)), ...revived].sort((a, b) =>
    byContextAndId(a.schema, b.schema),
  );

  const ids = protectIds(backup, target, terms, options.reached);
  const attached = attachedParts(backup, {
    target,
    selection: selection && { rows, subject: 'subject' in selection ? selection.subject : undefined },
    withRights: terms.withAccessRules,
  });
  const first = [...ids.records, ...settleClashes(target, revived)];
  const rest = joinSnapshots([
    attached.beforeVersions,
    snapshotOfAll(missing, (row) => rowRecord(row, row)),
    attached,
  ]);
  refuseMirrored(target, rest);
  return {
    clashes: [...rows.flatMap((row) => clashOf(target, row) ?? []), ...attached.clashes],
    kept: attached.kept,
    withheldRules: attached.withheld,
    idFloor: ids.floor,
    resumes: openRestore(target) !== undefined,
    versions: missing.length,
    size: first.length + rest.size,
    *records() {
      yield beginRestore(terms);
      yield* first;
      yield* rest.records();
      yield* endRestore(target);
    },
  };
}
