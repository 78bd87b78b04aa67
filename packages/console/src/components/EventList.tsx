import type { RegistryEvent } from '@schemalog/api';
import { useEvents } from '../api/events';
import { Link } from '../navigation/Link';
import { links } from '../navigation/links';
import { capitalized } from '../words';
import { Empty, Loaded } from './states';
import { Time } from './Time';

function Target({ event: { type, subject, details } }: { event: RegistryEvent }) {
  const { draft, version, database, table } = details;
  if (typeof database === 'string' && typeof table === 'string')
    return <Link to={links.table({ database, name: table })}>{`${database}.${table}`}</Link>;
  if (typeof database === 'string') return database;
  const isContext = /^(:\.[^:]*:)?$/.test(subject);
  if (isContext || type.endsWith('.purged')) return subject;
  const isOfDraft = type.startsWith('draft.') && type !== 'draft.discarded';
  const to = isOfDraft ? links.draft(subject, String(draft)) : links.subject(subject, { version });
  return <Link to={to}>{subject}</Link>;
}

/** The target's link already names these. */
const NAMING = ['database', 'table'];
const MAX_DETAIL_CHARS = 200;

function shortened(value: RegistryEvent['details'][string] | undefined): string {
  const text = String(value ?? 'none');
  return text.length > MAX_DETAIL_CHARS
    ? `${text.slice(0, MAX_DETAIL_CHARS).replace(/\p{Surrogate}$/u, '')}…`
    : text;
}

/** `owner.old` and `owner.new` read as one change, and make the list of fields needless. */
function detailsOf({ details }: RegistryEvent): string {
  const names = [...new Set(Object.keys(details).map((name) => name.replace(/\.(old|new)$/, '')))];
  const hasChanges = names.some((name) => !(name in details));
  return names
    .filter((name) => !NAMING.includes(name) && !(hasChanges && name === 'fields'))
    .map((name) =>
      name in details
        ? ` · ${name} ${shortened(details[name])}`
        : ` · ${name}: ${shortened(details[`${name}.old`])} → ${shortened(details[`${name}.new`])}`,
    )
    .join('');
}

interface Props {
  readonly limit: number;
  readonly subject?: string;
  /** Leaves out the details. */
  readonly brief?: boolean;
}

export function EventList({ limit, subject, brief }: Props) {
  return (
    <Loaded query={useEvents(limit, subject)}>
      {(events) =>
        events.length === 0 ? (
          <Empty title="No recent changes">Each change appears here as it happens.</Empty>
        ) : (
          <ol className="list">
            {events.map((event) => (
              <li key={event.sequence}>
                {capitalized(event.type.replace(/[._]/g, ' '))} <Target event={event} />
                <div className="muted small-text">
                  <Time at={event.time} /> by {event.actor}
                  {!brief && detailsOf(event)}
                </div>
              </li>
            ))}
          </ol>
        )
      }
    </Loaded>
  );
}
