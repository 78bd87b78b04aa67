import { api, confluent, type VersionState, type VersionStatus } from '@schemalog/api';
import { useDenial } from '../../api/access';
import { send } from '../../api/http';
import { useGet } from '../../api/queries';
import { Confirmation } from '../../components/Confirmation';
import { links } from '../../navigation/links';
import { navigate } from '../../navigation/location';
import { Dependents } from './Dependents';
import { useDeletionRefusal, useRules } from './rules';
import { Undelete } from './Undelete';

const WITHDRAWN =
  'It stops being the latest version, and producers can neither look it up nor register it again.';
const STILL_RESOLVES = 'Its id keeps resolving, so data that was written with it stays readable.';

const MOVES: Partial<Record<VersionState, { label: string; effect: string }>> = {
  enabled: {
    label: 'Enable',
    effect: 'It is checked against the enabled versions around it, and becomes live again.',
  },
  disabled: { label: 'Disable', effect: `${WITHDRAWN} ${STILL_RESOLVES} It can be enabled again.` },
  archived: { label: 'Archive', effect: `${WITHDRAWN} ${STILL_RESOLVES} It cannot be enabled again.` },
};

export function VersionActions({ status: { subject, version, state, next } }: { status: VersionStatus }) {
  const denial = useDenial(subject);
  const { readOnly } = useRules(subject);
  const { reviewRequired } = useGet(api.governance.getMetadata, { subject }).data ?? {};
  const mayNotEnable = denial('write') ?? (reviewRequired ? denial('review') : undefined);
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
              <p>{move.effect}</p>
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
