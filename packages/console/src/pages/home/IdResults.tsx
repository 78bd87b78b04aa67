import { api } from '@schemalog/api';
import { useGet } from '../../api/queries';
import { Pager, usePaging } from '../../components/Pager';
import { Results } from '../../components/Results';
import { hitKey, HitResult } from './HitVersion';

const ID = /^(?:id:? *)?(\d{1,10}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;

function Holders({ id }: { id: string }) {
  const query = useGet(api.search.ids, { query: { id, deleted: true, ...usePaging('ids') } });
  return (
    <Results
      title={`Schema id ${id}`}
      query={query}
      none="No schema has this id."
      footer={<Pager total={query.data?.total} place="ids" />}
    >
      {({ hits }) => hits.map((hit) => <HitResult key={hitKey(hit)} hit={hit} />)}
    </Results>
  );
}

/** Shows only for a text that is an id or a guid. */
export function IdResults({ text }: { text: string }) {
  const id = ID.exec(text)?.[1];
  return id && <Holders key={id} id={id} />;
}
