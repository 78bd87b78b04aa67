import type { Infer } from './basics';
import { flag, integer, listOf, object, oneOf, request, text, time, within } from './basics';
import { MAX_ID_JUMP } from './vocabulary';

const syncedAt = time.optional().describe('The mirror holds all that its source had acknowledged by then.');

export const MirrorStatus = object({
  source: text.describe('Its URLs, without credentials.'),
  context: text.optional().describe('The context that takes the copy, unless the whole registry does.'),
  via: oneOf(['feed', 'polling']).optional(),
  state: oneOf(['copying', 'following', 'failing', 'paused', 'promoted']),
  syncedAt,
  lagMs: integer.describe('From syncedAt until now, or until the promotion.'),
  promotedAt: time.optional(),
});
export type MirrorStatus = Infer<typeof MirrorStatus>;

export const NewPromotion = request({
  reached: within(0, 2 ** 30)
    .optional()
    .describe('An id that the source is known to have issued. The jump starts there.'),
  count: within(1, MAX_ID_JUMP)
    .optional()
    .describe(
      'How many ids to skip. By default, three times schemalog.loss.id.jump, and a random number more.',
    ),
});
export type NewPromotion = Infer<typeof NewPromotion>;

export const Promotion = object({
  source: text,
  context: text.optional(),
  promotedAt: time,
  syncedAt,
  lagMs: integer.describe('What the source acknowledged in this time before the promotion may be missing.'),
  complete: flag.describe('Whether the first copy had finished.'),
  idsAbove: integer.describe('New ids start above this one.'),
  loss: text.optional().describe('The name of the loss that it has just recorded.'),
});
export type Promotion = Infer<typeof Promotion>;

export const MirrorPosition = object({
  cursor: text.describe("The next request's `after`."),
  registry: text.describe('Names the log.'),
  reach: integer.describe('The highest id that any context has reached or skipped.'),
  idJump: integer,
  compatibilityLevel: text.describe('The level that applies where none is set.'),
});
export type MirrorPosition = Infer<typeof MirrorPosition>;

export const MirrorChanges = MirrorPosition.extend({
  records: listOf(object({ key: text, value: text.nullable() }))
    .nullable()
    .describe('Null if this node cannot go on from the cursor, and the mirror needs a snapshot.'),
  event: object({ sequence: integer, digest: text }).optional().describe('The newest event at the cursor.'),
  more: flag,
  waitedMs: integer.describe(
    'Without `more`, the answer holds all that was acknowledged this long after the request.',
  ),
});
export type MirrorChanges = Infer<typeof MirrorChanges>;
