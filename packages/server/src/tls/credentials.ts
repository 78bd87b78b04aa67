import { stat } from 'node:fs/promises';
import type { ConnectionOptions } from 'node:tls';
import type { TlsSettings } from '../settings';
import { loadMaterial, type Material } from './material';

export type ClientTls = Pick<ConnectionOptions, 'secureContext' | 'checkServerIdentity'>;

/** Follows links, so that it notices the swap by which Kubernetes updates a secret. */
export function stampOf(path: string): Promise<string> {
  return stat(path).then(
    ({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs].join(),
    () => 'missing',
  );
}

/** The last good reading of one key store and trust store. */
export class Credentials {
  material: Material;
  /** Why the files as they are now were not taken. */
  reloadFailure: string | undefined;
  private readonly paths: string[];
  private readonly observers: ((material: Material) => void)[] = [];
  private stamp: string | undefined;

  constructor(readonly settings: TlsSettings) {
    this.paths = [settings.keyStore?.path, settings.trustStore?.path].filter((path) => path !== undefined);
    this.material = loadMaterial(settings);
  }

  /** Options for `tls.connect` that stay current. */
  forClient(): ClientTls {
    const current = () => this.material.context;
    return {
      get secureContext() {
        return current();
      },
      ...(!this.settings.checksHostName && { checkServerIdentity: () => undefined }),
    };
  }

  /** While the observer runs, `material` is still the earlier one. */
  onRenewal(observer: (material: Material) => void): void {
    this.observers.push(observer);
  }

  /** Resolves with whether different certificates are now in use. */
  async refresh(): Promise<boolean> {
    // Taken before reading, so that a write during the read is seen next time.
    const stamp = (await Promise.all(this.paths.map(stampOf))).join();
    if (stamp === this.stamp) return false;
    this.stamp = stamp;
    try {
      const renewed = this.adopt(loadMaterial(this.settings));
      this.reloadFailure = undefined;
      return renewed;
    } catch (error) {
      this.reloadFailure = (error as Error).message;
      return false;
    }
  }

  private adopt(next: Material): boolean {
    if (JSON.stringify(next.options) === JSON.stringify(this.material.options)) return false;
    if ((next.expiresAtMs.keystore ?? Infinity) < Date.now()) {
      throw new Error(`${this.settings.keyStore?.setting} now holds a certificate that has expired.`);
    }
    for (const observer of this.observers) observer(next);
    this.material = next;
    return true;
  }
}
