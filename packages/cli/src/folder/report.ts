import { cut } from '@schemalog/formats/excerpt';
import type { Terminal } from '../command';
import { count, printLines, printResult, table } from '../io/output';
import { annotation, describeProblem, withoutWorkflowCommands } from '../schemas/problems';
import type { Difference } from './drift';
import { MANIFEST } from './manifest';
import { changesOf, type Step } from './step';

const MAX_SHOWN_CHARS = 400;

export interface ReportOptions {
  readonly json?: boolean;
  /** Undefined leaves it to the environment. */
  readonly github?: boolean;
}

export function stepView(step: Step) {
  const { entry, status, version, id, draft, level, references, remark, problems, unmanaged = [] } = step;
  const { file, schemaType } = entry.file;
  const drift = { changes: changesOf(step), unmanaged };
  return {
    file,
    subject: entry.subject,
    schemaType,
    status,
    version,
    id,
    draft,
    level,
    references,
    remark,
    problems,
    ...drift,
  };
}

export function warningCount(steps: readonly Step[]): number {
  return steps.flatMap(({ problems }) => problems).filter(({ severity }) => severity === 'warning').length;
}

function summary(steps: readonly Step[]): string {
  const tally = new Map<string, number>();
  for (const { status } of steps) tally.set(status, (tally.get(status) ?? 0) + 1);
  const parts = [...tally].map(([status, amount]) => `${amount.toLocaleString('en-US')} ${status}`);
  const settings = steps.flatMap(({ writes = [] }) =>
    writes.flatMap(({ differences }) => differences),
  ).length;
  const warnings = warningCount(steps);
  const files = new Set(steps.flatMap(({ status, entry }) => (status === 'removed' ? [] : entry.file.file)))
    .size;
  const totals = [
    parts.join(', '),
    settings && `${count(settings, 'setting')} to change`,
    warnings && count(warnings, 'warning'),
  ];
  return `${count(files, 'file')}: ${totals.filter(Boolean).join('; ')}.`;
}

function outcome({ status, version, level, remark }: Step): string {
  const result =
    status === 'incompatible' ? `at level ${level}` : status !== 'refused' && version && `version ${version}`;
  return [result, remark].filter(Boolean).join(', ');
}

function shown(value: unknown): string {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? 'none');
  return cut(text, MAX_SHOWN_CHARS);
}

function describeChange({ setting, from, to }: Difference): string {
  return `${setting}: ${shown(from)} → ${shown(to)}`;
}

function driftRows(step: Step): string[][] {
  const { subject } = step.entry;
  return [
    ...changesOf(step).map((change) => ['set', subject, describeChange(change)]),
    ...(step.unmanaged ?? []).map(({ setting, from }) => [
      'drift',
      subject,
      `${setting}: ${shown(from)} is not in ${MANIFEST}, and stays`,
    ]),
  ];
}

/** One row an entry in the order of registration, then the settings, then every problem, then the totals. */
export function describePlan(steps: readonly Step[]): string[] {
  const rows = steps.map((step) => [step.status, step.entry.subject, step.entry.file.file, outcome(step)]);
  const drift = table(steps.flatMap(driftRows));
  const problems = steps.flatMap(({ entry, problems }) =>
    problems.flatMap((found) => ['', ...describeProblem(entry.file.file, found)]),
  );
  const lines = [
    ...table(rows),
    ...(drift.length > 0 ? [''] : []),
    ...drift,
    ...problems,
    '',
    summary(steps),
  ];
  return lines.map(withoutWorkflowCommands);
}

export function printPlan(
  terminal: Terminal,
  options: ReportOptions,
  steps: readonly Step[],
  verdict: object,
): void {
  printResult(terminal, options, { ...verdict, files: steps.map(stepView) }, describePlan(steps));
  if (!(options.github ?? terminal.env.GITHUB_ACTIONS === 'true')) return;
  const annotations = steps.flatMap(({ entry, problems }) =>
    problems.map((found) => annotation(entry.file.file, found)),
  );
  // The runner reads both streams, and JSON must stay alone on its own.
  printLines(options.json ? terminal.stderr : terminal.stdout, annotations);
}
