// What is being written, which outlasts a reload, a stray click and an expired login.
import type { Draft, SchemaInput, SchemaReference, SchemaType } from '@schemalog/api';
import { useState } from 'react';
import { stored, WORK_PREFIX } from '../../storage';

export interface Work {
  readonly subject: string;
  readonly schema: string;
  readonly schemaType: SchemaType;
  readonly references: readonly SchemaReference[];
  readonly description: string;
  /** The latest version when the writing began, or 0. */
  readonly baseVersion: number;
  readonly baseId?: number;
  /** Of the draft that is being revised. */
  readonly revision?: number;
}

export interface Start {
  readonly work: Work;
  /** The subject's name is still to be chosen. */
  readonly isNew?: boolean;
  readonly reviewRequired?: boolean;
  readonly revised?: Draft & SchemaInput;
}

export const TEMPLATES: Record<SchemaType, string> = {
  AVRO: `{
  "type": "record",
  "name": "Event",
  "namespace": "example",
  "fields": [
    { "name": "id", "type": "string" }
  ]
}`,
  JSON: `{
  "title": "Event",
  "type": "object",
  "properties": {
    "id": { "type": "string" }
  },
  "additionalProperties": false
}`,
  PROTOBUF: `syntax = "proto3";
package example;

message Event {
  string id = 1;
}
`,
};

export function blankWork(subject: string, schemaType: SchemaType = 'AVRO'): Work {
  return {
    subject,
    schema: TEMPLATES[schemaType],
    schemaType,
    references: [],
    description: '',
    baseVersion: 0,
  };
}

/** Spaces around a typed name are a slip. Those of an existing subject are part of its name. */
export const subjectOf = ({ isNew }: Start, { subject }: Work) => (isNew ? subject.trim() : subject);

export function useWork({ work: first, isNew, revised }: Start) {
  const [kept] = useState(() =>
    stored('sessionStorage', `${WORK_PREFIX}${JSON.stringify([first.subject, isNew, revised?.draft])}`),
  );
  const [restored] = useState(() => JSON.parse(kept.get() ?? 'null') as Work | null);
  const [work, setWork] = useState(restored ?? first);
  return {
    work,
    isRestored: restored !== null,
    change: (changes: Partial<Work>) =>
      setWork((before) => {
        const after = { ...before, ...changes };
        kept.set(JSON.stringify(after));
        return after;
      }),
    forget: () => kept.set(undefined),
  };
}
