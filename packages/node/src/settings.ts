// What a node needs to know. The server reads it from its properties.
import type { KeyObject } from 'node:crypto';
import type { EncoderSecrets, Grantees, MirrorScope, Retention } from '@schemalog/core';

/** How the other nodes reach this one. */
export interface Advertised {
  readonly identity: {
    readonly scheme: 'http' | 'https';
    readonly host: string;
    readonly port: number;
    /** Never true in shadow mode. */
    readonly eligible: boolean;
  };
  readonly url: string;
}

export interface FileLogSettings {
  readonly kind: 'file';
  /** Absolute. */
  readonly directory: string;
}

export interface KafkaLogSettings {
  readonly kind: 'kafka';
  /** Each is `host:port`. */
  readonly brokers: readonly string[];
  readonly topic: string;
  readonly dekTopic: string;
  readonly encoderTopic: string;
  readonly replicationFactor: number;
  readonly topicConfig: ReadonlyMap<string, string>;
  readonly skipValidation: boolean;
  readonly soleWriter: boolean;
}

export interface GroupElectionSettings {
  readonly kind: 'kafka';
  readonly groupId: string;
  readonly sticky: boolean;
  readonly sessionTimeoutMs: number;
  readonly heartbeatIntervalMs: number;
  readonly rebalanceTimeoutMs?: number;
}

export interface ZooKeeperElectionSettings {
  readonly kind: 'zookeeper';
  /** Comma-separated servers, with no chroot. */
  readonly connectionString: string;
  readonly namespace: string;
  readonly sessionTimeoutMs: number;
}

/** There is none on the file log or in shadow mode. */
export type ElectionSettings = GroupElectionSettings | ZooKeeperElectionSettings | { readonly kind: 'none' };

export interface Webhook {
  readonly name: string;
  /** It may hold a token, so it is never shown. */
  readonly url: URL;
  /** Several while one replaces another. A `KeyObject` cannot be printed by mistake. */
  readonly secrets: readonly KeyObject[];
  /** Any if empty. */
  readonly types: readonly string[];
  /** Any if empty. */
  readonly subjectPrefixes: readonly string[];
}

export interface EventSettings {
  readonly retention: Retention;
  readonly maxWaiters: number;
  readonly webhooks: readonly Webhook[];
  readonly webhookTimeoutMs: number;
  readonly webhookMaxBackoffMs: number;
}

export interface AnalysisLimits {
  readonly maxSchemaDepth: number;
  readonly maxComparisonSteps: number;
  readonly analysisTimeoutMs: number;
  readonly cacheBytes: number;
}

export interface NodeSettings {
  readonly advertised: Advertised;
  readonly log: FileLogSettings | KafkaLogSettings;
  readonly election: ElectionSettings;
  readonly initTimeoutMs: number;
  /** Absolute. A file log has no use for it. */
  readonly snapshotDirectory?: string;
  /** The first encrypts a snapshot, and any decrypts one. */
  readonly snapshotSecrets: readonly KeyObject[];
  readonly shadow: boolean;
  readonly encoderSecrets: EncoderSecrets;
  /** Which of Confluent's extensions `resource.extension.class` names. */
  readonly extensions: { readonly dekRegistry: boolean };
  /** Set if access rules are on. */
  readonly access?: { readonly admins: Grantees };
  readonly events: EventSettings;
  readonly mirror?: MirrorScope;
}
