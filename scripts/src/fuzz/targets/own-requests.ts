// Good requests to our own API, in an order in which each finds what it needs.
const record = (...names: string[]) => ({
  schema: JSON.stringify({
    type: 'record',
    name: 'Order',
    fields: names.map((name) => ({ name, type: 'string', default: '' })),
  }),
});

const SUBJECT = '/api/v1/subjects/orders';
const DATABASE = '/api/v1/catalog/databases/shop';
const TABLE = `${DATABASE}/tables/sales`;
const table = {
  name: 'sales',
  columns: [{ name: 'id', type: 'struct<a:int>', comment: 'Why' }],
  partitionKeys: [{ name: 'day', type: 'date' }],
  storage: {
    location: '/data/sales',
    serde: { parameters: { a: 'b' } },
    bucketCount: 2,
    bucketColumns: ['id'],
  },
  format: 'parquet',
};

const report = {
  observer: 'watch',
  cluster: 'main',
  status: { pattern: 'orders*', intervalMs: 60_000 },
  topics: [
    {
      topic: 'orders',
      state: 'complete',
      compacted: false,
      partitions: [[0, 5, 5]],
      contents: [{ name: 'value:1', spans: [[0, 0, 4, 5, 1000]] }],
      groups: [{ name: 'billing', offsets: [2] }],
    },
  ],
  forgotten: ['old'],
};

const requests: [method: string, path: string, body?: unknown][] = [
  ['POST', '/subjects/orders/versions', record('id')],
  ['POST', '/subjects/orders/versions', record('id', 'note')],
  ['POST', `${SUBJECT}/check?normalize=true`, record('note')],
  ['GET', `${SUBJECT}/diff?from=1&to=latest`],
  ['PUT', `${SUBJECT}/policy`, { warnings: 'allow' }],
  ['POST', '/api/v1/fingerprints', record('id')],
  ['GET', '/api/v1/fingerprints/0123456789abcdef'],
  ['GET', `${SUBJECT}/versions/1/fingerprint`],
  ['PUT', `${SUBJECT}/metadata`, { type: 'AVRO', owner: 'shop', evolve: true, compatibility: 'backward' }],
  ['GET', '/api/v1/subjects?owner=shop&offset=0&limit=5'],
  ['PUT', `${SUBJECT}/versions/1/description`, { description: 'The first' }],
  ['POST', `${SUBJECT}/versions/1/state`, { state: 'disabled', reason: 'Old' }],
  ['POST', `${SUBJECT}/versions/1/state`, { state: 'enabled' }],
  ['POST', `${SUBJECT}/drafts`, { ...record('id', 'email'), description: 'Adds an address' }],
  ['PUT', `${SUBJECT}/drafts/1`, record('id', 'phone')],
  ['POST', `${SUBJECT}/drafts/1/state`, { state: 'start_review' }],
  ['GET', '/api/v1/drafts?state=start_review'],
  ['POST', `${SUBJECT}/drafts/1/comments`, { text: 'Why a phone?' }],
  ['PUT', `${SUBJECT}/readers/billing`, { version: 1, ttlSeconds: 600, alongside: true }],
  ['PUT', `${SUBJECT}/readers/mail`, { schema: record('id') }],
  ['POST', '/api/v1/usage/observations', report],
  ['GET', `${SUBJECT}/usage`],
  ['GET', '/api/v1/usage/topics'],
  ['POST', '/api/v1/serdes', { name: 'plain', serializerClass: 'a.B', deserializerClass: 'a.C' }],
  ['PUT', `${SUBJECT}/versions/1/serdes`, { name: 'plain' }],
  ['POST', '/api/v1/files', 'PK'],
  ['GET', '/api/v1/search/names?q=ord+ers&limit=5'],
  ['GET', '/api/v1/search/ids?id=1'],
  ['GET', '/api/v1/search/fields?name=id&type=string&sort=-ts,subject&limit=5'],
  ['GET', '/api/v1/search/words?q=order+note&latestOnly=true'],
  ['POST', '/api/v1/search/schemas?match=text', record('id')],
  ['GET', '/api/v1/search/dependents?subject=orders&version=1'],
  ['GET', '/api/v1/events?after=0&limit=5&subject=orders'],
  ['POST', '/api/v1/catalog/databases', { name: 'shop', parameters: { a: 'b' } }],
  ['POST', `${DATABASE}/tables?ifNotExists=true`, table],
  ['POST', `${DATABASE}/tables`, { name: 'cast', schema: { subject: 'orders', version: 1, follow: false } }],
  ['POST', `${TABLE}/partitions`, { partitions: [{ values: ['2026-01-01'], format: 'text' }] }],
  ['GET', `${TABLE}/partitions?filter=day>'2025-01-01'&limit=5`],
  ['PUT', `${TABLE}/partition?value=2026-01-01`, { values: ['2026-01-01'], parameters: { a: 'b' } }],
  ['PUT', `${TABLE}?cascade=true`, { ...table, columns: [{ name: 'id', type: 'string' }] }],
  ['POST', `${TABLE}/marks`, { spec: { day: '2026-01-01' } }],
  ['GET', '/api/v1/catalog/tables?name=sal&column=id'],
  ['POST', `${TABLE}/partitions/drop`, { filter: 'day is not null' }],
  ['DELETE', `${DATABASE}?cascade=true`],
  [
    'PUT',
    '/api/v1/access/rules/shop',
    { users: ['ci'], groups: ['shop'], actions: ['read'], subjects: ['orders*'] },
  ],
  ['GET', '/api/v1/access/me?subject=orders'],
  ['GET', '/api/v1/status'],
  ['DELETE', `${SUBJECT}/drafts/1`],
  ['DELETE', `${SUBJECT}/metadata`],
];

export const ownRequests = requests.map(([method, path, body]) => ({ method, path, body }));

/** A draft's id is random, so in the requests `1` stands for the one that an answer last named. */
export class LatestDraft {
  private id = '1';

  into(path: string): string {
    return path.replace('/drafts/1', `/drafts/${this.id}`);
  }

  learnFrom(answer: string): void {
    this.id = /"draft":"([\w-]+)"/.exec(answer)?.[1] ?? this.id;
  }
}
