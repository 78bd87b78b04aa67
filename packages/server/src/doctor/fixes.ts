import { ErrorCode, KafkaError } from '@schemalog/kafka';
import { messageOf } from '@schemalog/log';
import type { NodeProblem, ProblemKind } from '@schemalog/node';
import { error, type Check, type Finding } from './finding';

export const CHECK_BROKERS =
  'Check that the brokers run, and that this host reaches their advertised.listeners.';

/** For the problems that a node reports without a fix of their own. */
export const fixes = {
  logUnreachable: CHECK_BROKERS,
  logTruncated:
    'Restart no node before schemalog backup has saved its schemas, which may survive only in its memory.',
  readerStuck: 'End the open transaction (kafka-transactions.sh find-hanging), or raise the fetch quota.',
  appendsFailing: 'Bring enough replicas back in sync, grant Write on the topic, or free disk space.',
  unreadableBatches: "Check the broker's disk, and register again what the lost records held.",
  foreignWriter: 'Unless a migration is under way, stop the other writer or take away its Write permission.',
  fenceBroken:
    'Move the topic to Apache Kafka. Or set schemalog.sole.writer=true on one node, never run two of it, and set leader.eligibility=false on the others.',
  diskFailed: 'Check the disk, then restart the node.',
  logReplaced: 'Back up this node, stop any other on its directory, restart it, and restore what is missing.',
  newerRecords: 'Upgrade this installation to the release that the other nodes run.',
  electionFailed: 'Give each node its own address, and access to the group or to ZooKeeper.',
  groupShared: 'Give each registry a schema.registry.group.id of its own.',
  claimFailed: 'Grant Write on the topic, and check that enough of its replicas are in sync.',
  snapshotFailed:
    'Make schemalog.snapshot.dir writable, or free space on its disk. If the last one is damaged, restart.',
  skippedKeys: 'Read the records at these offsets, and restore those keys from a backup.',
} satisfies Record<ProblemKind | 'skippedKeys', string>;

const fixByKind = new Map<string, string>(Object.entries(fixes));

const DENIALS: readonly (number | undefined)[] = [
  ErrorCode.topicAuthorizationFailed,
  ErrorCode.groupAuthorizationFailed,
  ErrorCode.clusterAuthorizationFailed,
];

export function fromProblem(
  check: Check,
  problem: Omit<NodeProblem, 'severity'> & Partial<NodeProblem>,
): Finding {
  const fix = problem.fix ?? fixByKind.get(problem.kind) ?? "Look for it in the node's log.";
  return { check, severity: 'error', ...problem, fix };
}

/** A refusal for want of a permission ends with the command that grants it, which is the fix. */
export function fromKafkaFailure(check: Check, failure: unknown, fix = CHECK_BROKERS): Finding {
  if (!(failure instanceof KafkaError && DENIALS.includes(failure.code))) {
    return error(check, 'kafkaFailed', messageOf(failure), fix);
  }
  const [message = '', grant = 'Grant it with kafka-acls.sh.'] = failure.message.split(' Grant it with: ');
  return error('permissions', 'permissionMissing', message, grant);
}
