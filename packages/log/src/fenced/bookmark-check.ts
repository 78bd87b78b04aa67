import type { Partition } from '@schemalog/kafka';
import type { Bookmark, Gap, Resumption } from '../log';

export interface Misfit {
  readonly reason: string;
  /** The log once had what the bookmark covers. */
  readonly lost: boolean;
}

/** What the partition's identity and end say against a bookmark. Rejects if Kafka cannot be asked. */
export async function misfitOf(
  { bookmark, sameAddress }: Resumption,
  partition: Partition,
): Promise<Misfit | undefined> {
  let endOffset = await partition.endOffset();
  if (partition.clusterId !== bookmark.clusterId)
    return { reason: 'it is on another cluster', lost: sameAddress };
  if (endOffset < bookmark.position) {
    // A deposed partition leader lacks offsets too.
    await partition.confirmLeader();
    endOffset = await partition.endOffset();
  }
  if (partition.topicId && bookmark.topicId && partition.topicId !== bookmark.topicId)
    return { reason: `its id has changed from ${bookmark.topicId} to ${partition.topicId}`, lost: true };
  return endOffset < bookmark.position ? { reason: `it ends at offset ${endOffset}`, lost: true } : undefined;
}

export function gapBehind({ clusterId, topicId = '', position, watermark }: Bookmark): Gap {
  return {
    cause: 'truncated',
    evidence: `${clusterId}/${topicId} snapshot`,
    message: `The topic was truncated or recreated after a node had saved a snapshot of it at offset ${position}.`,
    watermark,
    fromBookmark: true,
  };
}
