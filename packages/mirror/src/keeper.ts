import { setTimeout as sleep } from 'node:timers/promises';
import { RegistryError, type TlsOptions } from '@schemalog/client';
import type { Mirror, RegistryState, Trouble } from '@schemalog/core';
import { activeMirror, mirrorOf, MirrorPaused, openRestore } from '@schemalog/core';
import type { NodeServices } from '@schemalog/node';
import { wholeSlice } from '@schemalog/codecs';
import { Poller } from './poller';
import { Session, Superseded, type SessionParts } from './session';
import type { MirrorSettings } from './settings';
import { Source } from './source';

/** How soon a node notices that it leads, or that somebody has acted on a pause. */
const CHECK_MS = 100;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 5_000;
/** Each try of a paused mirror reads the whole source. */
const MAX_PAUSE_MS = 30_000;
/** A source that restarts is no problem yet. */
const QUIET_FAILURE_MS = 3_000;
/** Within the time that a forwarded write may take. */
const CATCH_UP_MS = 2_000;
const MAX_MESSAGE_CHARS = 1_000;

/** Keeps this registry equal to its source, for as long as this node leads. */
export class MirrorKeeper {
  private readonly parts: SessionParts;
  private readonly stopping = new AbortController();
  private session: Session | undefined;
  private failures = 0;
  private failingSince: number | undefined;
  private isWanted = false;

  constructor(
    private readonly services: NodeServices,
    private readonly settings: MirrorSettings,
    { tls, newState }: { tls: TlsOptions | undefined; newState: () => RegistryState },
  ) {
    const source = new Source(settings, tls);
    const poller = new Poller(source.api, services.registryOptions.compatibilityLevel);
    this.parts = { services, settings, source, poller, newState };
  }

  start(): void {
    void this.run();
  }

  /** Does not wait for the source. The next leader goes on from the last write. */
  stop(): void {
    this.stopping.abort();
    this.parts.source.close();
  }

  /** Gives a source that still answers a moment to hand over its last writes. */
  async catchUp(): Promise<void> {
    const now = Date.now();
    const isBehind = () => (this.services.health.mirrorSyncedAt ?? 0) < now;
    this.isWanted = true;
    while (this.due() && !this.due()?.trouble && isBehind() && Date.now() - now < CATCH_UP_MS)
      await sleep(CHECK_MS / 5);
  }

  /** The mirror, if it is this node's turn to run it. */
  private due(): Mirror | undefined {
    const { node } = this.services;
    const mirror = activeMirror(node.state, this.settings, Date.now());
    const mayRun = mirror?.context === this.settings.context && !openRestore(node.state);
    return mayRun && node.status().role === 'leader' ? mirror : undefined;
  }

  private async run(): Promise<void> {
    while (!this.stopping.signal.aborted) {
      const mirror = this.due();
      if (!mirror) {
        this.session = undefined;
        await this.pause(this.services.node.status().role === 'leader' ? 10 * CHECK_MS : 2 * CHECK_MS);
        continue;
      }
      if (this.session?.logged.turn !== mirror.turn) this.session = new Session(this.parts, mirror);
      await this.attempt(this.session);
    }
  }

  private async attempt(session: Session): Promise<void> {
    const startedAt = Date.now();
    try {
      // From this record on, every node refuses writes, whatever its settings.
      if (mirrorOf(this.services.node.state)?.promotedAt !== undefined || session.logged.turn === 0)
        await session.write({});
      this.isWanted = false;
      const waitMs = await session.step();
      [this.failures, this.failingSince] = [0, undefined];
      await this.pauseUnless(waitMs, () => this.isWanted);
    } catch (error) {
      this.session = undefined;
      if (this.stopping.signal.aborted) return;
      if (error instanceof Superseded) return this.pause(CHECK_MS);
      this.failingSince ??= startedAt;
      await this.recover(session, error);
    }
  }

  private async recover(session: Session, error: unknown): Promise<void> {
    const backoffMs = FIRST_RETRY_MS * 2 ** this.failures++;
    if (error instanceof MirrorPaused) {
      // Clients may delete during a clash, so only a new copy can follow it.
      await this.report(session, error.trouble, { cursor: undefined, consent: undefined });
      const { revision } = this.services.node.state;
      return this.pauseUnless(
        Math.min(MAX_PAUSE_MS, 4 * backoffMs),
        () => this.services.node.state.revision !== revision,
      );
    }
    const message = `The mirror cannot follow its source. ${(error as Error).message}`;
    if (Date.now() - (this.failingSince ?? 0) >= QUIET_FAILURE_MS)
      await this.report(session, { kind: 'mirrorFailing', message });
    else
      this.services.logger.warn({ reason: (error as Error).message }, 'The mirror will try its source again');
    const askedMs = error instanceof RegistryError ? (error.retryAfterMs ?? 0) : 0;
    return this.pauseUnless(Math.max(askedMs, Math.min(MAX_RETRY_MS, backoffMs)), () => false);
  }

  /** In the log, so that every node lists it. */
  private async report(session: Session, found: Trouble, change: Partial<Mirror> = {}): Promise<void> {
    const trouble = { ...found, message: wholeSlice(found.message, 0, MAX_MESSAGE_CHARS) };
    try {
      await session.rest({ ...change, trouble });
    } catch (error) {
      if (!(error instanceof Superseded))
        this.services.logger.error(
          { reason: (error as Error).message, trouble },
          "The mirror's problem could not be recorded",
        );
    }
  }

  private async pauseUnless(durationMs: number, isOver: () => boolean): Promise<void> {
    const deadline = performance.now() + durationMs;
    while (performance.now() < deadline && !isOver() && !this.stopping.signal.aborted)
      await this.pause(Math.min(CHECK_MS, deadline - performance.now()));
  }

  private pause(durationMs: number): Promise<void> {
    return sleep(durationMs, undefined, { signal: this.stopping.signal }).catch(() => undefined);
  }
}
