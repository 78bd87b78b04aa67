export { splitIntoBatches } from './batching';
export * from './clock';
export * from './election';
export * from './errors';
export { proveFence } from './fenced/fence-proof';
export { KafkaLog, type TopicLimits } from './fenced/kafka-log';
export { FileLog } from './file/file-log';
export { copyFileLog, hasFileLog } from './file/traces';
export type * from './log';
