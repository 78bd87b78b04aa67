// Lists that come by offset, while writes shift their entries.
import { RegistryError } from '../errors';

const MAX_STEPS_BACK = 100;

export interface Page<T> {
  readonly items: readonly T[];
  /** Without it only a page with nothing new marks the end, because a server may cap pages at any size. */
  readonly total?: number;
}

/**
 * Gives each entry that stays in the list once. Each page starts with the last entry of the one before, so a
 * shift shows. `identify` gives as much of an entry as tells it from the others, which is kept to the end.
 */
export async function* eachPage<T>(
  fetchPage: (offset: number) => Promise<Page<T>>,
  identify: (item: T) => unknown = (item) => item,
): AsyncGenerator<T[]> {
  const given: unknown[] = [];
  const keyOf = (item: T) => JSON.stringify(identify(item));
  /** Only a list that has shifted needs them. */
  let keys: Set<string> | undefined;
  let [offset, pageSize, stepsBack] = [0, 0, 0];
  let previous: { offset: number; first: string } | undefined;
  for (;;) {
    const { items, total = Infinity } = await fetchPage(offset);
    const first = items[0] === undefined ? '' : keyOf(items[0]);
    // Pages of one entry cannot overlap.
    const overlaps = pageSize > 1;
    if (!keys && overlaps && first !== JSON.stringify(given.at(-1)))
      keys = new Set(given.map((each) => JSON.stringify(each)));
    if (keys && offset > 0 && !keys.has(first)) {
      if (++stepsBack > MAX_STEPS_BACK) throw new RegistryError('The list keeps changing. Try again.');
      [offset, previous] = [Math.max(0, offset - Math.max(1, pageSize >> 1)), undefined];
      continue;
    }
    // Old registries ignore the offset, and send the whole list again.
    if (first === previous?.first && offset !== previous.offset && items.length >= pageSize) return;
    const known = keys;
    const fresh = known ? items.filter((item) => !known.has(keyOf(item))) : items.slice(overlaps ? 1 : 0);
    for (const item of fresh) {
      given.push(identify(item));
      known?.add(keyOf(item));
    }
    if (fresh.length > 0) yield fresh;
    pageSize = Math.max(pageSize, items.length);
    const step = items.length - (pageSize > 1 ? 1 : 0);
    if (step <= 0 || offset + items.length >= total) return;
    previous = { offset, first };
    offset += step;
  }
}
