import type { SearchHit } from '@schemalog/api';
import { Result } from '../../components/Results';
import { links } from '../../navigation/links';

export const hitKey = ({ subject, version }: SearchHit) => `${version} ${subject}`;

export function HitVersion({ hit: { version, deleted } }: { hit: SearchHit }) {
  return (
    <>
      {deleted && 'not live'}
      <span className="version">v{version}</span>
    </>
  );
}

export function HitResult({ hit }: { hit: SearchHit }) {
  return (
    <Result to={links.subject(hit.subject, { version: hit.version })} name={hit.subject}>
      <HitVersion hit={hit} />
    </Result>
  );
}
