import { api, type CheckResult } from '@schemalog/api';
import { useDenial } from '../../api/access';
import { REVIEW_REQUIRED } from '../../api/advice';
import { refusalOf } from '../../api/check';
import { send } from '../../api/http';
import { useWrite } from '../../api/queries';
import { Action } from '../../components/Action';
import { Card } from '../../components/Card';
import { Confirmation } from '../../components/Confirmation';
import { Failure, Notice } from '../../components/states';
import { useSettled } from '../../hooks';
import { links } from '../../navigation/links';
import { navigate } from '../../navigation/location';
import { subjectOf, type Start, type Work } from './work';

const RIGHTS_DELAY_MS = 300;

/** The page to go on to, or the version that held the schema already. */
type Outcome = { readonly page: string } | { readonly sameAs: number };

const bodyOf = ({ schema, schemaType, references, baseVersion, baseId, description }: Work) => ({
  schema,
  schemaType,
  references,
  baseVersion,
  baseId,
  description: description.trim() || undefined,
});

async function register(subject: string, work: Work): Promise<Outcome> {
  const { version, created } = await send(api.governance.register, { subject, body: bodyOf(work) });
  return created ? { page: links.subject(subject, { version }) } : { sameAs: version };
}

async function submitForReview(subject: string, work: Work, revised: Start['revised']): Promise<Outcome> {
  const body = { ...bodyOf(work), metadata: revised?.metadata, ruleSet: revised?.ruleSet };
  const { draft, revision, baseVersion, baseId } = await (revised
    ? send(api.governance.reviseDraft, {
        subject,
        draft: revised.draft,
        body: { ...body, revision: work.revision },
      })
    : send(api.governance.submitDraft, { subject, body }));
  // If this fails, the draft's page offers the step again. Trying again from here would make a second draft.
  await Promise.allSettled([
    send(api.governance.setDraftState, {
      subject,
      draft,
      body: { state: 'start_review', revision, baseVersion, baseId },
    }),
  ]);
  return { page: links.draft(subject, draft) };
}

function obstacleOf(work: Work, verdict: CheckResult | undefined, isOvertaken: boolean): string | undefined {
  if (work.subject === '') return 'Name the subject first.';
  if (work.schema.trim() === '') return 'Write a schema first.';
  if (isOvertaken || verdict?.stale) return 'Settle what the check says first.';
  if (verdict?.compatible === false) return 'Mend the findings first.';
  return verdict && refusalOf(verdict);
}

interface RollbackProps {
  readonly work: Work;
  readonly version: number;
  readonly obstacle: string | undefined;
  readonly leave: (page: string) => void;
}

function Rollback({ work, version, obstacle, leave }: RollbackProps) {
  const { subject } = work;
  const { baseVersion, baseId, description } = bodyOf(work);
  return (
    <Confirmation
      label={`Roll back to version ${version}`}
      title={`Make version ${version} of ${subject} the latest again?`}
      obstacle={obstacle}
      isHarmless
      write={() =>
        send(api.governance.rollBack, { subject, version, body: { baseVersion, baseId, description } })
      }
      leave={() => leave(links.subject(subject))}
    >
      <p>
        It is registered as a new version, with its own references, metadata and rules. Nothing is deleted.
      </p>
    </Confirmation>
  );
}

interface Props {
  readonly start: Start;
  readonly work: Work;
  /** Undefined while the present text is being checked. */
  readonly verdict: CheckResult | undefined;
  /** Someone else has revised the draft. */
  readonly isOvertaken: boolean;
  readonly onDescribe: (description: string) => void;
  readonly onDone: () => void;
}

export function Submission({ start, work, verdict, isOvertaken, onDescribe, onDone }: Props) {
  const { reviewRequired, revised } = start;
  const subject = subjectOf(start, work);
  const leave = (page: string) => {
    onDone();
    navigate(page);
  };
  const submission = useWrite(
    ({ submit, sent }: { submit: typeof submitForReview; sent: Work }) => submit(subject, sent, revised),
    (outcome) => 'page' in outcome && leave(outcome.page),
  );
  const outcome = submission.variables?.sent === work ? submission.data : undefined;
  const checked = verdict?.stale ? undefined : verdict?.sameAs;
  const sameAs = checked ?? (outcome && 'sameAs' in outcome ? outcome.sameAs : undefined);
  const denied = useDenial(useSettled(subject, RIGHTS_DELAY_MS))('write');
  const needsReview = reviewRequired || verdict?.refusal?.error_code === REVIEW_REQUIRED;
  const isReviewed = needsReview || revised !== undefined;
  const isOlder = sameAs !== undefined && sameAs < work.baseVersion;
  const unchanged =
    sameAs === undefined ? undefined : `This is version ${sameAs}, so there is nothing to review.`;
  const action = (submit: typeof submitForReview, obstacle?: string) => ({
    obstacle: denied ?? obstacleOf({ ...work, subject }, verdict, isOvertaken) ?? obstacle,
    disabled: submission.isPending,
    onClick: () => submission.mutate({ submit, sent: work }),
  });
  return (
    <Card title="Publish">
      <div className="stack">
        <label>
          For reviewers and the history: what changes, and why
          <textarea rows={2} value={work.description} onChange={(event) => onDescribe(event.target.value)} />
        </label>
        <Failure error={submission.error} />
        {sameAs !== undefined && (
          <Notice tone={outcome ? 'warning' : 'neutral'}>
            Nothing {outcome ? 'was' : 'would be'} registered: this is version {sameAs} already.
            {work.schemaType === 'PROTOBUF' && ' Comments are not stored.'}
            {isOlder && needsReview && ' To go back to it, disable the later versions on their pages.'}
          </Notice>
        )}
        <div className="row">
          {!isReviewed && (
            <Action kind="primary" {...action(register)}>
              Register
            </Action>
          )}
          <Action kind={isReviewed ? 'primary' : undefined} {...action(submitForReview, unchanged)}>
            Submit for review
          </Action>
          {isOlder && !isReviewed && (
            <Rollback work={work} version={sameAs} obstacle={denied} leave={leave} />
          )}
        </div>
      </div>
    </Card>
  );
}
