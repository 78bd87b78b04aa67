// The types that a write can give its event. A log may hold others, from another release.
const SETTING = ['updated', 'deleted'] as const;
const KEY = [...SETTING, 'purged'] as const;

const VERBS = {
  version: ['registered', 'deleted', 'purged', 'undeleted', 'described', 'enabled', 'disabled', 'archived'],
  subject: ['deleted', 'purged'],
  draft: [
    'submitted',
    'revised',
    'commented',
    'review_started',
    'rejected',
    'approved',
    'enabled',
    'archived',
    'deleted',
    'discarded',
  ],
  id: ['reused', 'rewound'],
  context: SETTING,
  config: SETTING,
  mode: SETTING,
  policy: SETTING,
  metadata: SETTING,
  association: SETTING,
  access: SETTING,
  kek: KEY,
  dek: KEY,
  serdes: ['added', 'deleted', 'mapped', 'unmapped'],
  file: ['uploaded', 'deleted'],
  reader: ['deleted'],
  observer: ['deleted'],
  loss: ['declared', 'acknowledged'],
  mirror: ['copied', 'promoted', 'resumed', 'demoted'],
  database: ['created', 'altered', 'dropped'],
  table: ['created', 'altered', 'dropped'],
  partition: ['added', 'altered', 'dropped'],
  set: ['completed', 'reopened'],
  rows: ['inserted'],
  write: ['split'],
  registry: ['updated'],
} as const;

type Noun = keyof typeof VERBS;

export type EventType = { [Each in Noun]: `${Each}.${(typeof VERBS)[Each][number]}` }[Noun];

/** Undefined for a type or a noun. For anything else, what may have been meant. */
export function eventFilterChoices(filter: string): string[] | undefined {
  const [noun, verbs] = Object.entries(VERBS).find(([each]) => each === filter.split('.')[0]) ?? [];
  const choices = verbs ? verbs.map((verb) => `${noun}.${verb}`) : Object.keys(VERBS);
  return filter === noun || choices.includes(filter) ? undefined : choices;
}
