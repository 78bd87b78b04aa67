import type { Plan } from '../plan';
import type { RegistryState } from '../state/registry-state';

/** Adds a step's records to the plan, and lets the following steps see their effect. */
export type AddStep = <Reply>(step: Plan<Reply>) => Reply;

/** Composes decisions into one plan. If any step refuses, none of them is written. */
export function inSteps<Reply>(state: RegistryState, steps: (add: AddStep) => Reply): Plan<Reply> {
  return state.tentatively((apply) => {
    const taken: Plan<unknown>[] = [];
    const reply = steps((step) => {
      apply(step.records);
      // The steps share one event, but what a step has to tell besides its own is kept.
      taken.push({ ...step, change: undefined });
      return step.reply;
    });
    return { ...joined(taken), reply, earlierChanges: placeChanges(taken) };
  });
}

function joined(steps: readonly Plan<unknown>[]) {
  const records = steps.flatMap((step) => step.records);
  return steps.some((step) => step.isIndivisible) ? { records, isIndivisible: true } : { records };
}

function placeChanges(steps: readonly Plan<unknown>[]) {
  let count = 0;
  return steps.flatMap(({ records, change, earlierChanges = [] }) => {
    const start = count;
    count += records.length;
    const own = change && records.length > 0 ? [{ change, after: records.length }] : [];
    return [...earlierChanges, ...own].map((each) => ({ ...each, after: start + each.after }));
  });
}

/** Joins plans that follow each other into one that keeps the event of each. */
export function joinPlans<Reply>(steps: readonly Plan<unknown>[], reply: Reply): Plan<Reply> {
  const changes = placeChanges(steps);
  const change = changes.pop()?.change;
  return { ...joined(steps), reply, change, earlierChanges: changes };
}

/** As `inSteps`, where each step is an event of its own. */
export function inReportedSteps<Reply>(state: RegistryState, steps: (add: AddStep) => Reply): Plan<Reply> {
  const taken: Plan<unknown>[] = [];
  const { reply } = inSteps(state, (add) =>
    steps((step) => {
      taken.push(step);
      return add(step);
    }),
  );
  return joinPlans(taken, reply);
}
