// What the source's feed says goes into the mirror's own record, and decides how far a promotion jumps.
import type { MirrorChanges, MirrorPosition } from '@schemalog/client';

export class FeedError extends Error {}

type Fields = Readonly<Record<string, unknown>>;

const fieldsOf = (value: unknown) => (value ?? {}) as Fields;
const isText = (value: unknown) => typeof value === 'string';
const isCount = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;

function requireAll(verdicts: Readonly<Record<string, boolean>>): void {
  const name = Object.keys(verdicts).find((each) => !verdicts[each]);
  if (name) throw new FeedError(`Its feed gave an answer whose "${name}" is missing or malformed.`);
}

export function positionOf(answer: unknown): MirrorPosition {
  const { cursor, registry, reach, idJump } = fieldsOf(answer);
  requireAll({
    cursor: isText(cursor),
    registry: isText(registry),
    reach: isCount(reach),
    idJump: isCount(idJump),
  });
  return answer as MirrorPosition;
}

export function pageOf(answer: unknown): MirrorChanges {
  positionOf(answer);
  const { records, event, more, waitedMs } = fieldsOf(answer);
  const isRecord = ({ key, value }: Fields) => isText(key) && (value === null || isText(value));
  requireAll({
    records: records === null || (Array.isArray(records) && records.map(fieldsOf).every(isRecord)),
    event: event === undefined || (isCount(fieldsOf(event).sequence) && isText(fieldsOf(event).digest)),
    more: typeof more === 'boolean',
    waitedMs: isCount(waitedMs),
  });
  return answer as MirrorChanges;
}
