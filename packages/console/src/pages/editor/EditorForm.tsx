import { api, type SchemaType } from '@schemalog/api';
import { useMemo, useRef } from 'react';
import { useCheck } from '../../api/check';
import { useGet } from '../../api/queries';
import { SchemaEditor, type EditorHandle } from '../../code/SchemaEditor';
import { Card } from '../../components/Card';
import { Findings, findingsOf, Verdict } from '../../components/Findings';
import { Failure, Notice } from '../../components/states';
import { Steps } from '../../components/Steps';
import { useSettled } from '../../hooks';
import { FORMAT_NAMES } from '../../words';
import { DormantNamesake, NameTaken, NewerRevision, NewerVersion } from './Conflicts';
import { References } from './References';
import { Submission } from './Submission';
import { subjectOf, TEMPLATES, useWork, type Start } from './work';

const CHECK_DELAY_MS = 300;

export function EditorForm({ start }: { start: Start }) {
  const { work, isRestored, change, forget } = useWork(start);
  const editor = useRef<EditorHandle>(null);

  const settled = useSettled(work, CHECK_DELAY_MS);
  const { metadata, ruleSet } = start.revised ?? {};
  const subject = subjectOf(start, settled);
  const enabled = subject !== '' && settled.schema.trim() !== '';
  const check = useCheck(
    subject,
    { ...settled, metadata, ruleSet },
    { enabled, baseVersion: settled.baseVersion, baseId: settled.baseId },
  );
  const verdict = enabled && !check.error ? check.data : undefined;
  // Against a version that the writer has not seen, a finding would take the other's field for a renamed one.
  const findings = useMemo(() => (verdict && !verdict.stale ? findingsOf(verdict) : []), [verdict]);
  const isCurrent = settled === work && !check.isPlaceholderData;
  // While a name is typed, the verdict on show is of the one before.
  const isAlias =
    !(start.isNew && check.isPlaceholderData) && verdict?.subject !== subject.replace(/^:\.:/, '');
  const revised = useGet(
    api.governance.getDraft,
    { subject, draft: start.revised?.draft ?? '' },
    { enabled: start.revised !== undefined },
  ).data;
  const isOvertaken = (revised?.revision ?? 0) > (work.revision ?? 0);

  const rejection = revised?.history.findLast(
    ({ state }, at, steps) => state === 'changes_required' && steps[at - 1]?.state !== state,
  );

  const changeFormat = (schemaType: SchemaType) => {
    if (work.schema === TEMPLATES[work.schemaType]) editor.current?.replace(TEMPLATES[schemaType]);
    change({ schemaType });
  };
  const startOver = () => {
    forget();
    location.reload();
  };
  const ways = { onChange: change, onStartOver: startOver };
  const format = (
    <label className="beside">
      Format
      <select value={work.schemaType} onChange={(event) => changeFormat(event.target.value as SchemaType)}>
        {Object.entries(FORMAT_NAMES).map(([type, name]) => (
          <option key={type} value={type}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );

  return (
    <div className="columns">
      <div className="stack">
        {isRestored && (
          <Notice tone="neutral">
            This is what you were writing earlier.{' '}
            <button className="link" onClick={startOver}>
              Start over
            </button>
          </Notice>
        )}
        {rejection && revised?.state === 'changes_required' && (
          <Notice tone="warning">
            {rejection.actor} asks for changes: <span className="prose">{rejection.reason}</span>
          </Notice>
        )}
        {verdict && isAlias && (
          <Notice tone="neutral">
            {subject} is an alias. This becomes a version of {verdict.subject}.
          </Notice>
        )}
        {start.isNew && (
          <label>
            Subject
            <input
              value={work.subject}
              onChange={(event) => change({ subject: event.target.value })}
              placeholder="Such as orders-value, for the values of topic orders"
              autoCapitalize="off"
              spellCheck={false}
              autoFocus
            />
          </label>
        )}
        <Card title="Schema" aside={format} flush>
          <SchemaEditor
            ref={editor}
            initialText={work.schema}
            type={work.schemaType}
            onChange={(schema) => change({ schema })}
            findings={isCurrent ? findings : undefined}
          />
        </Card>
        <References references={work.references} onChange={(references) => change({ references })} />
        {revised && (
          <Card title="Discussion" flush>
            <Steps history={revised.history} />
          </Card>
        )}
      </div>
      <div className="stack sticky">
        <Card title="Check" aside={enabled && !isCurrent && 'Checking…'}>
          <div className="stack" aria-busy={!isCurrent}>
            {!enabled && (
              <p className="muted">
                {subject ? 'Write a schema' : 'Name the subject'}, and the text is checked as you type.
              </p>
            )}
            {start.isNew && verdict && !verdict.stale && <DormantNamesake subject={verdict.subject} />}
            {revised && isOvertaken && <NewerRevision draft={revised} {...ways} />}
            <Failure error={check.error} retry={() => check.refetch()} />
            {verdict?.stale &&
              (start.isNew ? (
                <NameTaken subject={verdict.subject} />
              ) : (
                <NewerVersion work={work} stale={verdict.stale} {...ways} />
              ))}
            {verdict && !verdict.stale && !isOvertaken && (
              <Verdict
                check={verdict}
                reviewRequired={start.reviewRequired}
                isDraft={start.revised !== undefined}
              />
            )}
            <Findings
              findings={findings}
              onLocate={(finding) => editor.current?.locate(finding)}
              onFix={(schema) => isCurrent && editor.current?.replace(schema)}
            />
          </div>
        </Card>
        <Submission
          start={start}
          work={work}
          verdict={isCurrent ? verdict : undefined}
          isOvertaken={isOvertaken}
          onDescribe={(description) => change({ description })}
          onDone={forget}
        />
      </div>
    </div>
  );
}
