// A verdict in words: as structured findings, and as the entries of Confluent's `messages`.
import type { CheckResult } from '@schemalog/api';
import type { SchemaType } from '@schemalog/formats';
import { wholeSlice } from '@schemalog/formats/excerpt';
import { faultOf } from '../analysis/analyzer';
import type { ReportedFinding } from '../analysis/compare';
import type { Failure } from '../failures';
import { failures, quote } from '../failures';
import type { CompatibilityLevel } from '../model/config';
import type { Verdict } from './compatibility';

const MAX_OLD_SCHEMA_CHARS = 10_240;
const HARMLESS = 'No retained record or known reader is affected.';

export function upgradeOrder(level: CompatibilityLevel): CheckResult['upgradeOrder'] {
  if (level.startsWith('BACKWARD')) {
    return { first: 'consumers', advice: 'Upgrade all consumers first, then the producers.' };
  }
  if (level.startsWith('FORWARD')) {
    const advice = 'Upgrade all producers first, and the consumers once they have read the older data.';
    return { first: 'producers', advice };
  }
  if (level.startsWith('FULL'))
    return { first: 'either', advice: 'Upgrade producers and consumers in any order.' };
  return { first: 'together', advice: 'Nothing is checked: upgrade producers and consumers together.' };
}

function whoBreaks({ direction, version }: ReportedFinding): string | undefined {
  if (direction === 'backward')
    return `consumers on the new schema, reading data written with version ${version}`;
  return direction && `consumers on version ${version}, reading data written with the new schema`;
}

function sentence(text: string): string {
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

function inWords(finding: ReportedFinding): string {
  const breaks = whoBreaks(finding);
  const fixes = finding.fixes.map((fix) => fix.text).join('; or ');
  return [finding.description, breaks && `This breaks ${breaks}`, `Fix: ${fixes}`]
    .flatMap((part) => (part ? sentence(part) : []))
    .join(' ');
}

/** Tools pick these entries apart with patterns, so each format keeps Confluent's own punctuation. */
function confluentEntry(finding: ReportedFinding, type: SchemaType | undefined): string {
  const text = inWords(finding);
  if (finding.type === undefined) return text;
  if (type === 'AVRO') {
    return `{errorType:'${finding.type}', description:'${text}', additionalInfo:'${finding.additionalInfo ?? ''}'}`;
  }
  return `{errorType:"${finding.type}", description:"${text}${type === 'JSON' ? "'" : '"'}}`;
}

export function confluentMessages(verdict: Verdict): string[] {
  if (verdict.compatible) return [];
  const refused = verdict.findings.length > 0 ? verdict.findings : verdict.warnings;
  const failing = refused.find((finding) => finding.direction !== undefined);
  const old = verdict.compared.find((row) => row.version === failing?.version);
  const messages = refused.map((finding) => confluentEntry(finding, old?.schema.type));
  if (refused === verdict.warnings)
    messages.push('These are warnings, which the policy of this subject refuses.');
  if (verdict.isHarmless) messages.push(HARMLESS);
  messages.push(`At level ${verdict.level}: ${upgradeOrder(verdict.level).advice}`);
  if (old) {
    messages.push(`{oldSchemaVersion: ${old.version}}`);
    messages.push(`{oldSchema: '${wholeSlice(old.schema.text, 0, MAX_OLD_SCHEMA_CHARS)}'}`);
  }
  messages.push(`{validateFields: '${verdict.validateFields}', compatibility: '${verdict.level}'}`);
  return messages;
}

export function incompatible(verdict: Verdict): Failure {
  const details = confluentMessages(verdict).join(', ');
  return failures.incompatible(
    `Schema being registered is incompatible with an earlier schema for subject "${quote(verdict.subject).slice(1, -1)}", details: [${details}]`,
  );
}

function structured(finding: ReportedFinding) {
  const { type = 'INCOMPATIBLE', path, location, position, description, version, direction, fixes } = finding;
  const breaks = whoBreaks(finding);
  return {
    type,
    path,
    location,
    position,
    description,
    version,
    direction,
    breaks,
    fixes,
    message: inWords(finding),
  };
}

export function explain(verdict: Verdict): CheckResult {
  return {
    subject: verdict.subject,
    compatible: verdict.compatible,
    level: verdict.level,
    comparedVersions: verdict.compared.map((row) => row.version),
    findings: verdict.findings.map(structured),
    warnings: verdict.warnings.map(structured),
    warningsRefused: verdict.refusesWarnings,
    impact: verdict.isHarmless ? HARMLESS : undefined,
    upgradeOrder: upgradeOrder(verdict.level),
  };
}

/** A schema's refusal in the form of a verdict, for an editor that marks both alike. */
export function explainInvalid(subject: string, level: CompatibilityLevel, failure: Failure): CheckResult {
  const { reason: description, position } = faultOf(failure);
  const finding = { type: 'INVALID_SCHEMA', path: '', location: '', fixes: [], description, position };
  return {
    subject,
    compatible: false,
    level,
    comparedVersions: [],
    findings: [{ ...structured(finding), message: failure.message }],
    warnings: [],
    warningsRefused: false,
    upgradeOrder: upgradeOrder(level),
  };
}
