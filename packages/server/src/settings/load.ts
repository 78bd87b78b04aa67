import { join, resolve } from 'node:path';
import { resolveEncoder } from './encoder';
import { gatherEntries, type Sources } from './entries';
import type { Environment } from './environment';
import { refuseIfAny } from './errors';
import { resolveEvents } from './events';
import { resolveAccess, resolveLogins } from './logins';
import { resolveMetastore } from './metastore';
import { resolveMirror } from './mirror';
import { resolveNetwork } from './network';
import { reviewEntries, type Findings } from './review';
import { DEK_REGISTRY_EXTENSION } from './security';
import type { MetricsSettings, PageLimits, Settings } from './settings';
import { resolveStorage } from './storage';
import { Values } from './values';

const KAFKA_DRAIN_MS = 2000;
const MAX_HEADERS_TIMEOUT_MS = 10_000;
const JAVA_CLASS = /^([a-z_]\w*\.)+[A-Z][\w$]*$/;

/** Reads and checks the settings. Throws a `SettingsError` if the server must not start with them. */
export function loadSettings(sources: Sources = {}): { settings: Settings; warnings: string[] } {
  const findings: Findings = { problems: [], warnings: [] };
  const entries = gatherEntries(sources, findings.warnings);
  reviewEntries(entries, findings);
  const values = new Values(entries, findings.problems);
  // Settings are compared with each other only once each is sound, so that one slip gives one message.
  refuseIfAny(findings.problems);
  const rest = assemble(values, sources.env ?? {}, findings);
  const settings = { ...rest, metastore: resolveMetastore(values, rest, findings) };
  refuseIfAny(findings.problems);
  return { settings, warnings: [...new Set(findings.warnings)] };
}

function assemble(values: Values, env: Environment, findings: Findings): Omit<Settings, 'metastore'> {
  const storage = resolveStorage(values, findings);
  const onKafka = storage.log.kind === 'kafka';
  const snapshotDirectory = values.get('schemalog.snapshot.dir');
  const extensions = values.get('resource.extension.class');
  const network = resolveNetwork(values, onKafka, findings);
  const logins = resolveLogins(values, { env, listeners: network.listeners, onKafka }, findings);
  const encoderSecrets = resolveEncoder(values, env, findings);
  return {
    ...storage,
    ...network,
    logins,
    cors: {
      origins: values.get('access.control.allow.origin'),
      methods: values.get('access.control.allow.methods').map((method) => method.toUpperCase()),
      headers: values.get('access.control.allow.headers'),
    },
    http: httpLimits(values),
    certificateCheckMs: values.get('schemalog.certificate.check.ms'),
    compression: values.get('compression.enable'),
    drainMs: values.get('schemalog.drain.ms') ?? (onKafka ? KAFKA_DRAIN_MS : 0),
    writeTimeoutMs: values.get('kafkastore.timeout.ms'),
    initTimeoutMs: values.get('kafkastore.init.timeout.ms'),
    shadow: values.get('schemalog.shadow'),
    snapshotDirectory: snapshotDirectory && resolve(snapshotDirectory),
    snapshotSecrets: [encoderSecrets.secret, ...logins.nodeSecrets, encoderSecrets.oldSecret].flatMap(
      (secret) => secret ?? [],
    ),
    idJump: values.get('schemalog.loss.id.jump'),
    encoderSecrets,
    ignoreRedpandaSeq: values.get('schemalog.ignore.redpanda.seq'),
    forwarding: {
      connectTimeoutMs: values.get('leader.connect.timeout.ms'),
      readTimeoutMs: values.get('leader.read.timeout.ms'),
      headers: values.get('inter.instance.headers.whitelist').map((name) => name.toLowerCase()),
    },
    registry: {
      compatibilityLevel: values.get('schema.compatibility.level'),
      modeMutability: values.get('mode.mutability'),
      validateFields: values.get('schema.validate.fields'),
      validateNewSchemas: values.get('schema.validate.new.schemas'),
    },
    extensions: {
      dekRegistry: extensions.some((name) => DEK_REGISTRY_EXTENSION.test(name)),
    },
    paging: {
      schemas: pageLimits(values, 'schema'),
      subjects: pageLimits(values, 'subject'),
      versions: pageLimits(values, 'subject.version'),
      contexts: pageLimits(values, 'context'),
    },
    limits: {
      maxBodyBytes: values.get('schemalog.max.body.bytes'),
      maxFileBytes: values.get('schemalog.max.file.bytes'),
      maxFilesTotalBytes: values.get('schemalog.max.files.total.bytes'),
      maxSchemaDepth: values.get('schemalog.max.schema.depth'),
      maxReferenceDepth: values.get('schemalog.max.reference.depth'),
      maxComparisonSteps: values.get('schemalog.max.comparison.steps'),
      analysisTimeoutMs: values.get('schemalog.analysis.timeout.ms'),
      cacheBytes: values.get('schemalog.cache.bytes'),
      writeQueueSize: values.get('schemalog.write.queue.size'),
    },
    access: resolveAccess(values, logins, findings),
    events: resolveEvents(values, findings),
    mirror: resolveMirror(values, findings),
    usage: usage(values, onKafka, findings),
    catalog: {
      warehouse: values.get('schemalog.warehouse.dir') ?? defaultWarehouse(storage.log),
      roots: values.get('schemalog.warehouse.roots'),
      trashMs: values.get('schemalog.warehouse.trash.ms'),
    },
    logLevel: values.get('schemalog.log.level'),
    metrics: metrics(values, findings),
  };
}

/** Nodes on Kafka share no folder that could be assumed. */
function defaultWarehouse(log: Settings['log']): string | undefined {
  return log.kind === 'file' ? join(log.directory, 'warehouse') : undefined;
}

function usage(values: Values, onKafka: boolean, { problems }: Findings): Settings['usage'] {
  const pattern = values.get('schemalog.usage.topics');
  if (pattern === undefined) return undefined;
  if (!onKafka) {
    problems.push(
      'schemalog.usage.topics needs a node on Kafka. Set kafkastore.bootstrap.servers, or run "schemalog observe".',
    );
  }
  const bytesPerSecond = values.get('schemalog.usage.bytes.per.second');
  return { pattern, bytesPerSecond, intervalMs: values.get('schemalog.usage.interval.ms') };
}

function httpLimits(values: Values): Settings['http'] {
  const requestTimeoutMs = values.get('schemalog.request.timeout.ms');
  const perSecond = values.get('schemalog.rate.per.second');
  return {
    maxBufferedBytes: values.get('schemalog.max.buffered.bytes'),
    maxHeaderBytes: values.get('max.request.header.size'),
    maxConnections: values.get('server.connection.limit'),
    requestTimeoutMs,
    headersTimeoutMs: Math.min(requestTimeoutMs, MAX_HEADERS_TIMEOUT_MS),
    rate: perSecond ? { perSecond, burst: values.get('schemalog.rate.burst') ?? perSecond } : undefined,
  };
}

function pageLimits(
  values: Values,
  listed: 'schema' | 'subject' | 'subject.version' | 'context',
): PageLimits {
  return {
    defaultLimit: values.get(`${listed}.search.default.limit`),
    maxLimit: values.get(`${listed}.search.max.limit`),
  };
}

function metrics(values: Values, { warnings }: Findings): MetricsSettings {
  const named = [...new Set(values.get('metric.reporters'))];
  for (const name of named.filter((reporter) => JAVA_CLASS.test(reporter))) {
    warnings.push(
      `metric.reporters names the Java class ${name}, which is skipped. Metrics are served at /metrics.`,
    );
  }
  return {
    reporters: named.filter((reporter) => !JAVA_CLASS.test(reporter)),
    reporterOptions: values.family('schemalog.reporter.'),
    statsd: {
      host: values.get('schemalog.statsd.host'),
      port: values.get('schemalog.statsd.port'),
      prefix: values.get('schemalog.statsd.prefix'),
      tags: values.get('schemalog.statsd.tags'),
      intervalMs: values.get('schemalog.statsd.interval.ms'),
    },
  };
}
