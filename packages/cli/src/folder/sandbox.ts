import type {
  Config,
  Draft,
  Mode,
  Policy,
  SchemaInput,
  SchemaVersion,
  SubjectUsage,
} from '@schemalog/client';
import {
  createState,
  defaultRegistryOptions,
  impactOn,
  LocalAnalyzer,
  setPolicy,
  updateMetadata,
} from '@schemalog/core';
import type { EffectiveConfig, JudgingExtension, Plan, Registry, RegistryState } from '@schemalog/core';
import type { LevelBefore } from './waived-level';

type MetadataPatch = Parameters<typeof updateMetadata>[2];

/** A registry in memory. It runs the server's own decisions, so a plan can be tried without writing anywhere. */
export class Sandbox implements Registry {
  readonly analyzer = new LocalAnalyzer();
  readonly options = defaultRegistryOptions;
  readonly clock = Date.now;
  readonly state: RegistryState;
  /** What the registry knows of each subject's records and readers. */
  readonly usage = new Map<string, SubjectUsage>();
  /** Subjects whose config here is a copy of the one that they inherit. */
  readonly inheritors = new Set<string>();
  /** Subjects that a killed run left at level NONE. Their config here is as it will be once that is mended. */
  readonly leftAtNone = new Map<string, { before: LevelBefore; config: Config }>();
  /** The open drafts of subjects that require review. */
  readonly drafts = new Map<string, (Draft & SchemaInput)[]>();
  /** False for a registry that has only Confluent's routes. */
  governs = true;
  private readonly withdrawals = new Map<string, string>();

  constructor(state?: RegistryState) {
    const copied: JudgingExtension = {
      withdrawal: (_state, { subject, version }) => this.withdrawals.get(`${version}:${subject}`),
      impact: (registry, proposal) => {
        const usage = this.usage.get(proposal.subject);
        return usage && impactOn(registry, proposal, usage);
      },
    };
    this.state = state ?? createState({}, [copied]);
  }

  commit<Reply>({ records, reply }: Plan<Reply>): Reply {
    for (const record of records) this.state.apply({ ...record, offset: -1, timestamp: 0 });
    return reply;
  }

  hasOwnConfig(subject: string): boolean {
    return this.state.configs.has(subject) && !this.inheritors.has(subject);
  }

  putVersion(stored: SchemaVersion, deleted: boolean): void {
    const { subject, version } = stored;
    this.put({ keytype: 'SCHEMA', subject, version, magic: 1 }, { ...stored, deleted });
  }

  /** `state` is disabled or archived. */
  withdraw(subject: string, version: number, state: string): void {
    this.withdrawals.set(`${version}:${subject}`, state);
  }

  putConfig(subject: string, config: Config | EffectiveConfig): void {
    this.put({ keytype: 'CONFIG', subject, magic: 0 }, config);
  }

  putMode(subject: string, mode: Mode): void {
    this.put({ keytype: 'MODE', subject, magic: 0 }, { mode });
  }

  putPolicy(subject: string, policy: Policy): void {
    this.commit(setPolicy(this.state, subject, policy));
  }

  putMetadata(subject: string, patch: MetadataPatch): void {
    this.commit(updateMetadata(this, subject, patch, { actor: 'check', at: 0 }));
  }

  private put(key: object, value: object): void {
    const bytes = (data: object) => Buffer.from(JSON.stringify(data));
    this.commit({ records: [{ key: bytes(key), value: bytes(value) }], reply: undefined });
  }
}
