// A draft is a schema under review. It has no id or version, so no Confluent client can see it.
import type { Draft as DraftStatus, SchemaInput, Revision } from '@schemalog/api';
import type { Registered } from '../../decisions/register';
import { register } from '../../decisions/register';
import type { EventType } from '../../event-types';
import { failures, quote } from '../../failures';
import type { JsonObject } from '../../model/input';
import { compareText, sortedSet } from '../../model/input';
import type { SchemaRequest } from '../../model/schema-request';
import { HOW_TO_WRAP_A_SCHEMA, readSchemaRequest } from '../../model/schema-request';
import type { Plan } from '../../plan';
import { requireWritable } from '../../queries/scopes';
import type { Registry } from '../../registry';
import { rightsIn } from '../../registry';
import type { Rights } from '../../rights/rights';
import { UNRESTRICTED } from '../../rights/rights';
import type { RegistryState } from '../../state/registry-state';
import type { Act, Move } from './history';
import { MAX_HISTORY_STEPS, withSteps } from './history';
import { requireSubjectName } from './metadata';
import type { Draft, Note } from './records';
import { draftName, draftRecord, governanceOf, noteRecord } from './records';
import type { Seen } from './staleness';
import {
  baseOf,
  describeDraft,
  isOutdated,
  latestBase,
  requireFreshReview,
  requireLatest,
  requireRevision,
} from './staleness';
import type { VersionState } from './states';
import { governanceFailures, isUnderReview, nextStates, requireTransition } from './states';
import { currentNote, draftTombstones } from './upkeep';
import { contentOf, moveVersion, statusOf } from './versions';

export const MAX_DRAFTS_PER_SUBJECT = 50;
/** A full history drops its oldest steps, and comments must not push a verdict out. */
const MAX_STEPS_FOR_COMMENTS = MAX_HISTORY_STEPS - 10;

export interface Submission extends Act, Seen {
  readonly request: SchemaRequest;
  readonly normalize: boolean;
  readonly description?: string;
  readonly reason?: string;
}

export function readSubmission(body: Revision, normalize: boolean, act: Act): Submission {
  const request = readSchemaRequest(body);
  if (request.text === undefined)
    throw failures.invalidSchema(`The schema is empty. ${HOW_TO_WRAP_A_SCHEMA}`);
  const { description, reason, baseVersion, baseId, revision } = body;
  return { ...act, request, normalize, description, reason, baseVersion, baseId, revision };
}

function circumstancesOf(state: RegistryState, draft: Draft) {
  const { reviewRequired } = governanceOf(state).metadataOf(draft.subject);
  return { reviewRequired, outdated: isOutdated(state, draft) };
}

function draftStatus(registryState: RegistryState, held: Draft): DraftStatus {
  const { subject, draft, state, description, author, reviewers, history, revision } = held;
  const circumstances = circumstancesOf(registryState, held);
  const [base, latest] = [baseOf(registryState, held), latestBase(registryState, subject)];
  return {
    subject,
    draft,
    state,
    description,
    author,
    reviewers,
    history,
    revision,
    next: nextStates(state, circumstances),
    baseVersion: base.version,
    baseId: base.id,
    latestVersion: latest.version,
    latestId: latest.id,
    outdated: circumstances.outdated,
  };
}

function oldestFirst(a: Draft, b: Draft): number {
  return (a.history[0]?.at ?? 0) - (b.history[0]?.at ?? 0) || compareText(draftName(a), draftName(b));
}

/** Oldest first. */
export function listDrafts(state: RegistryState, isWanted: (draft: Draft) => boolean): DraftStatus[] {
  return governanceOf(state)
    .drafts.all()
    .filter(isWanted)
    .sort(oldestFirst)
    .map((draft) => draftStatus(state, draft));
}

/** Once enabled, a draft's id leads to the version that it became. */
export function locateDraft(state: RegistryState, subject: string, id: string) {
  const { subjects } = state;
  const governance = governanceOf(state);
  const draft = governance.drafts.get(draftName({ subject, draft: id }));
  // An id with a colon in it could spell the name of another subject's draft.
  if (draft?.subject === subject) return { draft };
  const row = subjects.rows(subject).find((each) => governance.noteOf(each)?.draft === id);
  if (row) return { row };
  throw governanceFailures.draftNotFound(`${describeDraft({ subject, draft: id })} was not found.`);
}

export function draftView(state: RegistryState, subject: string, id: string): DraftStatus & SchemaInput {
  const { draft, row } = locateDraft(state, subject, id);
  return draft
    ? { ...draftStatus(state, draft), ...(state.encoder.openBody(draft.content) as SchemaInput) }
    : { ...statusOf(currentNote(state, row)), draft: id, ...contentOf(row) };
}

function requireDraft(state: RegistryState, subject: string, id: string): Draft {
  const { draft, row } = locateDraft(state, subject, id);
  if (draft) return draft;
  throw governanceFailures.illegalTransition(
    `${describeDraft({ subject, draft: id })} has become version ${row.version}. Submit a new draft instead.`,
  );
}

/** Tries the registration without keeping it. References to `latest` are pinned: a review is of one schema. */
function checkedContent(registry: Registry, subject: string, submission: Submission): JsonObject {
  const { request, normalize } = submission;
  requireLatest(registry.state, subject, submission);
  const { records, reply } = register(registry, { subject, request, normalize, fromDraft: true });
  if (records.length === 0) {
    throw governanceFailures.alreadyLive(
      `The schema is already version ${reply.version} of subject ${quote(subject)}, so there is nothing to review.`,
    );
  }
  const { text: schema, type: schemaType, metadata, ruleSet } = request;
  return { schema, schemaType, references: reply.schema.references, metadata, ruleSet };
}

/** The oldest closed draft gives way to a new one. Open drafts never do. */
function makeRoom(state: RegistryState, subject: string) {
  const drafts = governanceOf(state).drafts.inGroup(subject);
  if (drafts.length < MAX_DRAFTS_PER_SUBJECT) return [];
  const closed = drafts
    .sort(oldestFirst)
    .find((draft) => draft.state === 'archived' || draft.state === 'deleted');
  if (closed) return draftTombstones(state, closed);
  throw governanceFailures.tooManyDrafts(
    `Subject ${quote(subject)} has ${MAX_DRAFTS_PER_SUBJECT} open drafts, which is the limit. Enable or delete some.`,
  );
}

function stored(state: RegistryState, draft: Draft, type: EventType, reason?: string): Plan<DraftStatus> {
  return {
    records: [draftRecord(draft)],
    reply: draftStatus(state, draft),
    change: {
      type,
      subject: draft.subject,
      details: { draft: draft.draft, state: draft.state, reason },
    },
  };
}

/** The caller makes up an `id` that no draft has had. */
export function submitDraft(
  registry: Registry,
  subject: string,
  id: string,
  submission: Submission,
): Plan<DraftStatus> {
  const { state } = registry;
  const { actor, at, reason, description, normalize } = submission;
  requireSubjectName(subject);
  const content = checkedContent(registry, subject, submission);
  const history = [{ state: 'initiated', actor, at, reason } as const];
  const draft: Draft = {
    subject,
    draft: id,
    state: 'initiated',
    description,
    author: actor,
    reviewers: [],
    history,
    content,
    normalize,
    revision: 1,
    base: latestBase(state, subject),
  };
  const plan = stored(state, draft, 'draft.submitted', reason);
  return { ...plan, records: [...makeRoom(state, subject), ...plan.records] };
}

/** Whoever writes the new text becomes the author, so that a reviewer cannot slip in a schema and approve it. */
export function reviseDraft(
  registry: Registry,
  subject: string,
  id: string,
  submission: Submission,
): Plan<DraftStatus> {
  const before = requireDraft(registry.state, subject, id);
  const { actor, at, reason = 'Revised.', description = before.description, normalize } = submission;
  requireRevision(before, submission);
  // A review that the subject has overtaken counts for nothing, so the draft starts over.
  const state =
    isUnderReview(before.state) && isOutdated(registry.state, before) ? 'initiated' : before.state;
  if (state !== 'initiated' && state !== 'changes_required') {
    throw governanceFailures.illegalTransition(
      `${describeDraft(before)} is in state ${state}. Its schema can change only in initiated or changes_required.`,
    );
  }
  const revised: Draft = {
    ...before,
    state,
    description,
    author: actor,
    history: withSteps(before.history, { state, actor, at, reason }),
    content: checkedContent(registry, subject, submission),
    normalize,
    revision: before.revision + 1,
    base: latestBase(registry.state, subject),
  };
  return stored(registry.state, revised, 'draft.revised', reason);
}

/** A version that has come to hold the schema in the meantime keeps its own past too. */
function noteFor(state: RegistryState, draft: Draft, { subject, version, schema }: Registered): Note {
  const row = state.subjects.row(subject, version);
  const earlier = row && currentNote(state, row);
  const { author, reviewers, description = earlier?.description } = draft;
  const history = withSteps(earlier?.history ?? [], ...draft.history);
  return {
    subject,
    version,
    id: schema.id,
    draft: draft.draft,
    state: 'enabled',
    description,
    author,
    reviewers,
    history,
    serdes: earlier?.serdes,
  };
}

function enable(registry: Registry, before: Draft, draft: Draft, move: Move & Seen): Plan<DraftStatus> {
  const { state } = registry;
  const { reason } = move;
  const { subject, content, normalize } = draft;
  const { records, reply } = register(registry, {
    subject,
    request: readSchemaRequest(state.encoder.openBody(content)),
    normalize,
    fromDraft: true,
  });
  if (records.length > 0) requireFreshReview(state, before, move);
  const note = noteFor(state, draft, reply);
  return {
    records: [...records, noteRecord(note), ...draftTombstones(state, draft)],
    reply: { ...statusOf(note), draft: draft.draft },
    change: {
      type: records.length > 0 ? 'version.registered' : 'draft.enabled',
      subject,
      details: { version: note.version, id: note.id, draft: draft.draft, reason },
    },
  };
}

const DRAFT_EVENTS = new Map<VersionState, EventType>([
  ['start_review', 'draft.review_started'],
  ['changes_required', 'draft.rejected'],
  ['reviewed', 'draft.approved'],
  ['archived', 'draft.archived'],
  ['deleted', 'draft.deleted'],
]);

export function moveDraft(
  registry: Registry,
  subject: string,
  id: string,
  move: Move & Seen,
): Plan<DraftStatus> {
  const { state } = registry;
  const { draft: before, row } = locateDraft(state, subject, id);
  const step = { state: move.state, reason: move.reason, actor: move.actor, at: move.at };
  if (!before) {
    const plan = moveVersion(registry, subject, row.version, step);
    return { ...plan, reply: { ...plan.reply, draft: id } };
  }
  const isVerdict = move.state === 'reviewed' || move.state === 'changes_required';
  rightsIn(registry).require(isVerdict ? 'review' : 'write', subject);
  requireRevision(before, move);
  requireLatest(state, subject, move);
  requireTransition(describeDraft(before), before.state, move.state, circumstancesOf(state, before));
  requireWritable(state, subject);
  if (move.state === 'reviewed' && !mayApprove(before, move.actor, rightsIn(registry))) {
    throw governanceFailures.notAnApprover(
      `${describeDraft(before)} needs the approval of someone other than its author.`,
    );
  }
  if (move.state === 'reviewed') requireFreshReview(state, before, move);
  const base = isUnderReview(move.state) ? latestBase(state, subject) : before.base;
  const others = before.reviewers.slice(1 - MAX_HISTORY_STEPS);
  const reviewers = isVerdict ? sortedSet([...others, move.actor]) : before.reviewers;
  const draft = { ...before, state: move.state, reviewers, base, history: withSteps(before.history, step) };
  if (move.state === 'enabled') return enable(registry, before, draft, move);
  return stored(state, draft, DRAFT_EVENTS.get(move.state)!, move.reason);
}

/** A comment is a step of the history that leaves the state as it is. */
export function commentOnDraft(
  registry: Registry,
  subject: string,
  id: string,
  text: string,
  { actor, at }: Act,
): Plan<DraftStatus> {
  const { state } = registry;
  const draft = requireDraft(state, subject, id);
  requireWritable(state, subject);
  if (draft.history.length >= MAX_STEPS_FOR_COMMENTS) {
    throw governanceFailures.tooManyComments(
      `${describeDraft(draft)} has ${draft.history.length} steps in its history, and takes no more comments. It can still be moved, with a reason.`,
    );
  }
  const history = withSteps(draft.history, { state: draft.state, actor, at, reason: text });
  return stored(state, { ...draft, history }, 'draft.commented', text);
}

/** Removes a draft in any state, with its history. */
export function discardDraft(
  state: RegistryState,
  subject: string,
  id: string,
  seen: Seen = {},
): Plan<DraftStatus> {
  const draft = requireDraft(state, subject, id);
  requireRevision(draft, seen);
  requireWritable(state, subject);
  return { ...stored(state, draft, 'draft.discarded'), records: draftTombstones(state, draft) };
}

/** The actor of every request that no login names. */
export const ANONYMOUS = 'anonymous';

/** Nobody approves their own draft. Without logins and rules, there is no telling people apart. */
function mayApprove(draft: Draft, actor: string, rights: Rights): boolean {
  return (actor === ANONYMOUS && rights === UNRESTRICTED) || actor !== draft.author;
}
