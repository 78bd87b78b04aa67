import type { NodeProblem } from '@schemalog/node';
import type { TlsSettings } from '../settings';
import { Credentials } from './credentials';

export interface CertificateExpiry {
  /** A listener's name, `peers`, `kafka` or `oauth`. */
  readonly use: string;
  readonly store: string;
  readonly expiresAtMs: number;
}

/** Every key store and trust store that one process uses. */
export class Certificates {
  private readonly loaded = new Map<TlsSettings, Credentials>();
  private timer: NodeJS.Timeout | undefined;

  /** Reads the stores when first asked. Throws a `StartupError` if they cannot be used. */
  of(settings: TlsSettings): Credentials {
    const credentials = this.loaded.get(settings) ?? new Credentials(settings);
    this.loaded.set(settings, credentials);
    return credentials;
  }

  /** Keeps them up to date with their files. */
  watch(intervalMs: number, logger: { info(fields: object, message: string): void }): void {
    if (this.loaded.size === 0) return;
    const refresh = async (credentials: Credentials) => {
      if (await credentials.refresh())
        logger.info({ use: credentials.settings.use }, 'Reloaded certificates');
    };
    this.timer = setInterval(() => this.loaded.forEach((each) => void refresh(each)), intervalMs).unref();
  }

  stop(): void {
    clearInterval(this.timer);
  }

  expiries(): CertificateExpiry[] {
    return [...this.loaded].flatMap(([{ use }, { material }]) =>
      Object.entries<number | undefined>(material.expiresAtMs).flatMap(([store, expiresAtMs]) =>
        expiresAtMs === undefined ? [] : [{ use, store, expiresAtMs }],
      ),
    );
  }

  problems(): NodeProblem[] {
    const failures = new Set([...this.loaded.values()].flatMap(({ reloadFailure }) => reloadFailure ?? []));
    const expired = this.expiries().filter(({ expiresAtMs }) => expiresAtMs < Date.now());
    const problems: NodeProblem[] = [];
    if (failures.size > 0) {
      problems.push({
        kind: 'certificateReloadFailed',
        severity: 'warning',
        message: `${[...failures].join(' ')} The earlier certificates stay in use.`,
        fix: 'Replace the file before the node next restarts.',
      });
    }
    for (const [{ use, calledAs }, { material }] of this.loaded) {
      if (material.nameMismatch === undefined) continue;
      problems.push({
        kind: 'certificateNameMismatch',
        severity: 'error',
        message:
          `Other nodes call this one as ${calledAs}, and will refuse its certificate for ${use}, so they ` +
          `cannot forward writes to it. ${material.nameMismatch}`,
        fix: 'Add that name to the certificate, change host.name, or set ssl.endpoint.identification.algorithm to nothing on every node.',
      });
    }
    if (expired.length > 0) {
      problems.push({
        kind: 'certificateExpired',
        severity: 'error',
        message: expired
          .map(
            ({ use, store, expiresAtMs }) =>
              `The ${store} for ${use} expired at ${new Date(expiresAtMs).toISOString()}.`,
          )
          .join(' '),
        fix: 'Replace the file. It is read again without a restart.',
      });
    }
    return problems;
  }
}
