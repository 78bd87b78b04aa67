// A subject's level and mode, each either its own or inherited.
import type { SubjectSettings, SubjectSettingsPatch } from '@schemalog/api';
import { inheritLevel, setMode, updateConfig } from '../../decisions/configure';
import { joinPlans } from '../../decisions/steps';
import { type CompatibilityLevel } from '../../model/config';
import { contextOf, joinSubject } from '../../model/subject';
import type { EncodedRecord, Plan } from '../../plan';
import { effectiveConfig, effectiveMode, levelAbove } from '../../queries/scopes';
import type { Registry } from '../../registry';
import { describeRecords } from '../events/describe';
import { requireSubjectName } from './metadata';

export function settingsOf(registry: Registry, subject: string): SubjectSettings {
  const { state } = registry;
  const config = state.configs.get(subject);
  return {
    subject,
    level: {
      value: effectiveConfig(registry, subject).compatibilityLevel,
      own: config?.compatibilityLevel !== undefined && !config.inheritsLevel,
      inherited: levelAbove(registry, subject),
    },
    mode: {
      value: effectiveMode(state, subject),
      own: state.modes.has(subject),
      inherited: effectiveMode(state, joinSubject(contextOf(subject), '')),
    },
  };
}

function levelRecords(
  registry: Registry,
  subject: string,
  level: CompatibilityLevel | null,
): readonly EncodedRecord[] {
  return level
    ? updateConfig(registry.state, subject, { compatibilityLevel: level }).records
    : inheritLevel(registry, subject);
}

function changed<Setting extends { inherited: string }>(
  setting: Setting,
  given: string | null | undefined,
): Setting {
  return given === undefined
    ? setting
    : { ...setting, value: given ?? setting.inherited, own: given !== null };
}

export function updateSettings(
  registry: Registry,
  subject: string,
  { level, mode, force = false }: SubjectSettingsPatch,
): Plan<SubjectSettings> {
  requireSubjectName(subject);
  const before = settingsOf(registry, subject);
  // Each has an event, or the mode's would hide the change of level.
  const steps = [
    level === undefined ? [] : levelRecords(registry, subject, level),
    mode === undefined ? [] : setMode(registry, subject, mode ?? undefined, { force }),
  ].map((records) => ({ records, reply: null, change: describeRecords(registry.state, records) }));
  return joinPlans(steps, { subject, level: changed(before.level, level), mode: changed(before.mode, mode) });
}
