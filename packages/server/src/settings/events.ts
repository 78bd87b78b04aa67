import { createSecretKey, type KeyObject } from 'node:crypto';
import { eventFilterChoices } from '@schemalog/core';
import type { EventSettings, Webhook } from '@schemalog/node';
import type { Findings } from './review';
import { splitList } from './value-types';
import type { Values } from './values';

const FAMILY = 'schemalog.webhook.';
const MEMBER = /^([\w-]{1,64})\.(url|secret|types|subjects)$/;
const SECRET = /^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/;
const MIN_SECRET_BYTES = 24;

function parseUrl(text = ''): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

function parseSecrets(text = ''): KeyObject[] | undefined {
  const secrets = splitList(text).map((secret) => Buffer.from(SECRET.exec(secret)?.[1] ?? '', 'base64'));
  const areSound = secrets.length > 0 && secrets.every(({ length }) => length >= MIN_SECRET_BYTES);
  return areSound ? secrets.map((secret) => createSecretKey(secret)) : undefined;
}

/** No message quotes a value. */
function readWebhook(name: string, members: ReadonlyMap<string, string>, problems: string[]): Webhook[] {
  const url = parseUrl(members.get(`${name}.url`));
  const secrets = parseSecrets(members.get(`${name}.secret`));
  if (!url) problems.push(`${FAMILY}${name}.url must be set to an http:// or https:// URL.`);
  if (!secrets) {
    problems.push(
      `${FAMILY}${name}.secret must be set to whsec_ and at least ${MIN_SECRET_BYTES} random bytes in base64. ` +
        'Make one with: echo "whsec_$(openssl rand -base64 32)"',
    );
  }
  const list = (member: string) => splitList(members.get(`${name}.${member}`) ?? '');
  // The cursor would pass the events that were meant, and nothing would count them as lost.
  const choices = list('types').map(eventFilterChoices).find(Boolean);
  if (choices)
    problems.push(`${FAMILY}${name}.types has an entry that no event matches. Use ${choices.join(', ')}.`);
  return url && secrets
    ? [{ name, url, secrets, types: list('types'), subjectPrefixes: list('subjects') }]
    : [];
}

export function resolveEvents(values: Values, { problems }: Findings): EventSettings {
  const members = values.family(FAMILY);
  const names = new Set<string>();
  for (const member of members.keys()) {
    const name = MEMBER.exec(member)?.[1];
    if (name !== undefined) names.add(name);
    // A misspelt filter would send the receiver more than it was meant to see.
    else problems.push(`${FAMILY}${member} is unknown. Use ${FAMILY}NAME.url, .secret, .types or .subjects.`);
  }
  return {
    retention: {
      count: values.get('schemalog.events.retention.count'),
      ageMs: values.get('schemalog.events.retention.ms'),
      webhooks: [...names],
      backlogCount: values.get('schemalog.webhooks.backlog.count'),
    },
    maxWaiters: values.get('schemalog.events.max.waiters'),
    webhooks: [...names].flatMap((name) => readWebhook(name, members, problems)),
    webhookTimeoutMs: values.get('schemalog.webhooks.timeout.ms'),
    webhookMaxBackoffMs: values.get('schemalog.webhooks.max.backoff.ms'),
  };
}
