import type { CatalogAct } from '@schemalog/catalog';
import type { Act, Plan, Registry } from '@schemalog/core';
import type { CatalogSettings } from '../services';
import type { Exception } from './exceptions';
import type { Session } from './session';
import type { Type } from './wire/types';

/** One call of Hive's service. */
export interface Method<Args = unknown, Result = unknown> {
  readonly takes: Type<Args>;
  /** Absent if it returns nothing. */
  readonly gives?: Type<Result>;
  /** In the order of their field ids, from 1. */
  readonly throws: readonly Exception[];
  run(args: Args, session: Session): Result | Promise<Result>;
}

export type Methods = Readonly<Record<string, Method>>;

export function method<Args, Result = void>(declared: {
  takes: Type<Args>;
  gives?: Type<Result>;
  throws: readonly Exception[];
  run: (args: NoInfer<Args>, session: Session) => NoInfer<Result> | Promise<NoInfer<Result>>;
}): Method {
  return declared;
}

/** One method under several names. */
export function each(names: readonly string[], shared: Method): Methods {
  return Object.fromEntries(names.map((name) => [name, shared]));
}

/** A method, and its twin that takes an environment context as one more argument. */
export function withOptionalContext(name: string, shared: Method): Methods {
  return each([name, `${name}_with_environment_context`], shared);
}

export interface OperationContext extends Act, CatalogAct {
  readonly settings: CatalogSettings;
}

/**
 * One write. Its input is all that a follower sends to the leader, so `decide` must trust none of it, and must
 * check the caller's rights itself. Its reply comes back as JSON.
 */
export interface Operation<Input = unknown, Reply = unknown> {
  /** Nodes of different releases must agree on it, and on the input's field ids. */
  readonly name: string;
  readonly input: Type<Input>;
  readonly withoutEvent?: boolean;
  decide(registry: Registry, input: Input, context: OperationContext): Plan<Reply>;
}

export function operation<Input, Reply>(
  name: string,
  input: Type<Input>,
  decide: Operation<NoInfer<Input>, Reply>['decide'],
): Operation<Input, Reply> {
  return { name, input, decide };
}

/** A method whose arguments are an operation's input, and which returns nothing. */
export function writing<Input>(write: Operation<Input>, throws: readonly Exception[]): Method {
  return method({
    takes: write.input,
    throws,
    async run(input, session) {
      await session.write(write, input);
    },
  });
}

export function withoutEvent<Input, Reply>(write: Operation<Input, Reply>): Operation<Input, Reply> {
  return { ...write, withoutEvent: true };
}
