import type { OpenTarget } from '../target';
import { leanHead, proxyProtocol } from './connections';
import { confluentApi, httpBytes, httpWithLogin, ownApi } from './http';
import { icebergApi, icebergCommit, icebergManifest, icebergMetadata } from './iceberg';
import { brokerAnswer, electionMember, gateFrame, recordBatch } from './kafka';
import { ddl, filter, hiveType, partitionName } from './languages';
import { jaasFile, keyStore, principalRules, storedPassword } from './logins';
import { metastore } from './metastore';
import { confluentKey, listedVersion, mirrorPage, ownRecord, snapshotFile } from './own-records';
import { exactJson, payload, pastedRecord, recordEnvelope } from './payloads';
import { encryptedPayload, ruleExpression } from './rules';
import { avroIdl, avroProtocol, bufWorkspace, folderManifest, yamlSchema } from './schema-files';
import { avroSkim, protobufDescriptor, schemaText } from './schemas';
import { backupFile, logFileFrame, logRecord, settingsFile } from './stored';
import { fileNote, pipedCsv, tableFile, timePattern } from './table-files';

export const targets: Record<string, OpenTarget> = {
  avro: schemaText('AVRO'),
  'json-schema': schemaText('JSON'),
  protobuf: schemaText('PROTOBUF'),
  'protobuf-descriptor': protobufDescriptor,
  'avro-skim': avroSkim,
  'avro-idl': avroIdl,
  'avro-protocol': avroProtocol,
  yaml: yamlSchema,
  'folder-manifest': folderManifest,
  'buf-workspace': bufWorkspace,
  cel: ruleExpression('CEL'),
  jsonata: ruleExpression('JSONATA'),
  'encrypted-payload': encryptedPayload,
  'avro-payload': payload('AVRO'),
  'json-payload': payload('JSON'),
  'protobuf-payload': payload('PROTOBUF'),
  'exact-json': exactJson,
  'record-envelope': recordEnvelope,
  'pasted-record': pastedRecord,
  'log-record': logRecord,
  'own-record': ownRecord,
  'confluent-key': confluentKey,
  'mirror-page': mirrorPage,
  'listed-version': listedVersion,
  snapshot: snapshotFile,
  'log-file-frame': logFileFrame,
  backup: backupFile,
  settings: settingsFile,
  'record-batch': recordBatch,
  'broker-answer': brokerAnswer,
  'gate-frame': gateFrame,
  'election-member': electionMember,
  'hive-type': hiveType,
  filter,
  'partition-name': partitionName,
  ddl,
  'text-file': tableFile('text'),
  'csv-file': tableFile('csv'),
  'json-file': tableFile('json'),
  'avro-file': tableFile('avro'),
  'parquet-file': tableFile('parquet'),
  rcfile: tableFile('rcfile'),
  'piped-csv': pipedCsv,
  'file-note': fileNote,
  'time-pattern': timePattern,
  'iceberg-metadata': icebergMetadata,
  'iceberg-commit': icebergCommit,
  'iceberg-manifest': icebergManifest,
  'key-store': keyStore,
  'stored-password': storedPassword,
  'jaas-file': jaasFile,
  'principal-rules': principalRules,
  'thrift-bytes': metastore('bytes'),
  'thrift-calls': metastore('text'),
  'http-bytes': httpBytes,
  'lean-head': leanHead,
  'proxy-protocol': proxyProtocol,
  'http-with-login': httpWithLogin,
  'confluent-api': confluentApi,
  'own-api': ownApi,
  'iceberg-api': icebergApi,
};
