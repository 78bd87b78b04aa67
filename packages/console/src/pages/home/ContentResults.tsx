// Searches inside the schemas.
import { api } from '@schemalog/api';
import { useGet } from '../../api/queries';
import { FIRST_PAGES, Pager, usePaging } from '../../components/Pager';
import { Result, Results } from '../../components/Results';
import { links } from '../../navigation/links';
import { useParameters } from '../../navigation/location';
import { count } from '../../words';
import { hitKey, HitResult, HitVersion } from './HitVersion';

const HAS_WORD = /[\p{L}\p{N}]/u;

function useScope(place: 'fields' | 'words') {
  const latestOnly = useParameters().text('latest') === 'true';
  return { ...usePaging(place), latestOnly, deleted: true, sort: 'subject,-version' };
}

function Footer({
  found,
  place,
}: {
  found?: { total: number; unindexed: number };
  place: 'fields' | 'words';
}) {
  return (
    <>
      <Pager total={found?.total} place={place} />
      {found && found.unindexed > 0 && (
        <p className="pager muted">
          Not searched: {count(found.unindexed, 'version')} that cannot be parsed.
        </p>
      )}
    </>
  );
}

export function ScopeChoice() {
  const { text, set } = useParameters();
  return (
    <label className="beside">
      <input
        type="checkbox"
        checked={text('latest') === 'true'}
        onChange={({ target }) => set({ latest: target.checked || undefined, ...FIRST_PAGES })}
      />
      Find fields and words in latest versions only
    </label>
  );
}

export function FieldResults({ text }: { text: string }) {
  const query = useGet(
    api.search.fields,
    { query: { ...useScope('fields'), name: text } },
    { keepPrevious: true },
  );
  return (
    <Results
      title="Fields"
      query={query}
      none="No field has exactly this name."
      footer={<Footer found={query.data} place="fields" />}
    >
      {({ hits }) =>
        hits.map((hit) => {
          const {
            subject,
            version,
            fields: [field],
          } = hit;
          return (
            <Result
              key={hitKey(hit)}
              to={links.subject(subject, { tab: 'fields', version, field: field?.name })}
              name={field?.location ?? subject}
              detail={[subject, field?.doc].filter(Boolean).join(' · ')}
            >
              <code>{field?.type}</code>
              <HitVersion hit={hit} />
            </Result>
          );
        })
      }
    </Results>
  );
}

export function WordResults({ text }: { text: string }) {
  const enabled = HAS_WORD.test(text);
  const query = useGet(
    api.search.words,
    { query: { ...useScope('words'), q: text } },
    { keepPrevious: true, enabled },
  );
  if (!enabled) return null;
  return (
    <Results
      title="Mentioned in"
      query={query}
      none="No name, doc or tag has these words."
      footer={<Footer found={query.data} place="words" />}
    >
      {({ hits }) => hits.map((hit) => <HitResult key={hitKey(hit)} hit={hit} />)}
    </Results>
  );
}
