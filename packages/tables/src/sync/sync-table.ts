import { setTimeout as sleep } from 'node:timers/promises';
import { fullName } from '@schemalog/catalog';
import { ErrorCode, isRetriable, KafkaError, TopicReader, TopicWriter } from '@schemalog/kafka';
import { StoreError } from '@schemalog/warehouse';
import { withClient } from '../connection';
import { TableError } from '../errors';
import { fileFailure } from '../folders';
import { isPassing, UnknownOutcome } from '../iceberg/commit';
import { IcebergTable } from '../iceberg/table';
import { topicOf } from '../read/topic-rows';
import { isIceberg } from '../stored-table';
import type { SyncOptions, SyncStatus } from './options';
import { Outdated, Session } from './session';

const DEFAULT_COMMIT_INTERVAL_MS = 60_000;
const DEFAULT_LATENESS_MS = 300_000;
/** In a row, and only with `once`. */
const MAX_FAILURES = 3;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 30_000;

function mayPass(error: unknown): boolean {
  if (error instanceof KafkaError) return isRetriable(error) || error.code === ErrorCode.offsetOutOfRange;
  return error instanceof StoreError
    ? error.fault === 'unavailable'
    : error instanceof UnknownOutcome || isPassing(error);
}

export function syncTable(name: string, given: SyncOptions): Promise<SyncStatus> {
  const {
    commitIntervalMs = DEFAULT_COMMIT_INTERVAL_MS,
    latenessMs = DEFAULT_LATENESS_MS,
    deadLetterTopic,
    signal,
  } = given;
  const options = { ...given, commitIntervalMs, latenessMs };
  return withClient(options, async (client, files) => {
    if (!(commitIntervalMs >= 0 && latenessMs >= 0 && latenessMs <= Date.now()))
      throw new TableError('The commit interval and the lateness must be durations.');
    const described = await client.catalog.getTable(name);
    if (!isIceberg(described)) {
      throw new TableError(
        `${fullName(described)} is not an Iceberg table. Make one with CREATE TABLE … FROM SUBJECT … STORED BY ICEBERG.`,
      );
    }
    const table = await IcebergTable.load(client, files, described);
    const { topic, connection } = topicOf(described, options.kafka);
    if (deadLetterTopic === topic) throw new TableError(`The dead-letter topic cannot be ${topic} itself.`);
    const status: SyncStatus = {
      rows: 0,
      commits: 0,
      deadLetters: 0,
      lost: 0,
      leftOut: 0,
      failures: 0,
      lag: 0,
      currentAsOf: undefined,
    };

    const reported = new Set<string>();

    for (let failures = 0, hasConnected = false; !signal?.aborted;) {
      const { commits, currentAsOf } = status;
      let reader, deadLetterWriter;
      try {
        reader = await TopicReader.open(connection, topic);
        deadLetterWriter =
          deadLetterTopic === undefined ? undefined : await TopicWriter.open(connection, deadLetterTopic);
        hasConnected = true;
        await new Session({
          client,
          described,
          table,
          topic,
          reader,
          deadLetterWriter,
          status,
          reported,
          options,
        }).run();
        break;
      } catch (error) {
        const isOutdated = error instanceof Outdated;
        failures =
          isOutdated || status.commits > commits || status.currentAsOf !== currentAsOf ? 1 : failures + 1;
        // What fails at the very start is more likely a wrong name than an outage.
        const isOver = !hasConnected || (options.once && failures >= MAX_FAILURES);
        if (!isOutdated && (isOver || !mayPass(error))) throw fileFailure('write', table.label, error);
        status.failures++;
        options.onStatus?.(status);
        options.onWarning?.(`${(error as Error).message} Going on from the table's last commit.`);
      } finally {
        reader?.close();
        deadLetterWriter?.close();
      }
      const pauseMs = Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS * 2 ** (failures - 1));
      await sleep(pauseMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
    }
    return status;
  });
}
