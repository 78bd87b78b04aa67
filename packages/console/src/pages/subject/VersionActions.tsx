import { api, confluent, type VersionState, type VersionStatus } from '@schemalog/api';
import { useDenial } from '../../api/access';
import { send } from '../../api/http';
import { useGet } from '../../api/queries';
import { Confirmation } from '../../components/Confirmation';
import { Notice } from '../../components/states';
import { links } from '../../navigation/links';
import { navigate } from '../../navigation/location';
import { Dependents } from './Dependents';
import { useDeletionRefusal, useRules } from './rules';
import { Undelete } from './Undelete';

const WITHDRAWN =
  'It stops being the latest version, and producers can neither look it up nor register it again.';
const STILL_RESOLVES = 'Its id keeps resolving, so data that was written with it stays readable.';

const NEEDS_REVIEWER = 'This subject requires review, so only a reviewer can enable a version again.';

interface Move {
  readonly label: string;
  readonly effect: string;
  /** In its place, on a subject that requires review. */
  readonly underReview?: string;
}

const CHECKED = 'It is checked against the enabled versions around it, and becomes live again.';

const MOVES: Partial<Record<VersionState, Move>> = {
  enabled: {
    label: 'Enable',
    effect: CHECKED,
    underReview: `${CHECKED} This subject requires review, and enabling it is your approval.`,
  },
  disabled: {
    label: 'Disable',
    effect: `${WITHDRAWN} ${STILL_RESOLVES} It can be enabled again.`,
    underReview: `${WITHDRAWN} ${STILL_RESOLVES} Only a reviewer can enable it again.`,
  },
  archived: { label: 'Archive', effect: `${WITHDRAWN} ${STILL_RESOLVES} It cannot be enabled again.` },
};

export function VersionActions({
  status: { subject, version, state, next, history },
}: {
  status: VersionStatus;
}) {
  const denial = useDenial(subject);
  const { readOnly } = useRules(subject);
  const { reviewRequired } = useGet(api.governance.getMetadata, { subject }).data ?? {};
  const mayNotEnable = reviewRequired && denial('review') ? NEEDS_REVIEWER : denial('write');
  const withdrawal = history.at(-1);
  const isLive = state === 'enabled';
  const refusal = useDeletionRefusal(subject, { version, permanent: !isLive });
  const named = `version ${version} of ${subject}`;
  const dependents = <Dependents subject={subject} version={version} />;
  const deletion = {
    obstacle: denial('delete') ?? readOnly,
    send: (permanent: boolean) => send(confluent.deleteVersion, { subject, version, query: { permanent } }),
  };
  return (
    <div className="row actions">
      {next.map((to) => {
        const move = MOVES[to];
        return (
          move && (
            <Confirmation
              key={to}
              label={move.label}
              title={`${move.label} ${named}?`}
              obstacle={(to === 'enabled' ? mayNotEnable : denial('delete')) ?? readOnly}
              refusal={isLive ? refusal : undefined}
              isHarmless={to === 'enabled'}
              asksReason
              write={(reason) =>
                send(api.governance.setVersionState, { subject, version, body: { state: to, reason } })
              }
            >
              {to === 'enabled' && withdrawal?.reason && (
                <Notice tone="warning">
                  {withdrawal.actor} disabled it: <span className="prose">{withdrawal.reason}</span>
                </Notice>
              )}
              <p>{(reviewRequired && move.underReview) || move.effect}</p>
              {to !== 'enabled' && dependents}
            </Confirmation>
          )
        );
      })}
      {state === 'deleted' && <Undelete subject={subject} version={version} />}
      {isLive ? (
        <Confirmation
          key="soft"
          label="Delete"
          title={`Delete ${named}?`}
          obstacle={deletion.obstacle}
          refusal={refusal}
          write={() => deletion.send(false)}
        >
          <p>This is a soft delete. {STILL_RESOLVES}</p>
          {dependents}
        </Confirmation>
      ) : (
        <Confirmation
          key="permanent"
          label="Delete permanently"
          title={`Delete ${named} permanently?`}
          obstacle={deletion.obstacle}
          refusal={refusal}
          mustType={subject}
          write={() => deletion.send(true)}
          leave={() => navigate(links.home({ q: subject }))}
        >
          <p>
            Unless another subject holds the same schema, data written with it becomes unreadable. This cannot
            be undone.
          </p>
          {dependents}
        </Confirmation>
      )}
    </div>
  );
}
