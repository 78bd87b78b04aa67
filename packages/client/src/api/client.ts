import type { SchemaType } from '@schemalog/formats';
import { contextName, contextOf } from '../contexts';
import { orUndefined, RegistryError } from '../errors';
import type { Request } from '../http/transport';
import type { ClientOptions } from '../options';
import type { AccessApi } from './access';
import { AssociationsApi } from './associations';
import type { CatalogApi } from './catalog';
import type { EventsApi } from './events';
import type { GovernanceApi } from './governance';
import type * as Own from './groups';
import { KeysApi } from './keys';
import type { MirrorApi } from './mirror';
import type { SchemalogApi } from './schemalog';
import type { SearchApi } from './search';
import type { SerDesApi } from './serdes';
import { path, schemaBody, Session } from './session';
import type * as Api from './types';
import type { UsageApi } from './usage';

const DEFAULT_PAGE_SIZE = 1000;

/** Fills in what registries leave out: the type of an Avro schema, and an empty list of references. */
function completed<T extends Api.Schema>(answer: T): T {
  if (typeof answer?.schema !== 'string') throw new RegistryError("The registry's answer holds no schema.");
  return { ...answer, schemaType: answer.schemaType ?? 'AVRO', references: answer.references ?? [] };
}

/** A client for Schemalog, Confluent Schema Registry and others with that API. Fails with `RegistryError`. */
export class RegistryClient {
  readonly associations: AssociationsApi;
  /** The DEK registry. */
  readonly keys: KeysApi;
  private readonly session: Session;
  private loadedGroups: Own.Groups | undefined;

  constructor(options: ClientOptions | string) {
    this.session = new Session(typeof options === 'string' ? { url: options } : options);
    this.associations = new AssociationsApi(this.session);
    this.keys = new KeysApi(this.session);
  }

  /** This and the groups below are the routes under `/api/v1`. Other registries answer them with code 404. */
  get schemalog(): SchemalogApi {
    return this.groups.schemalog;
  }

  get governance(): GovernanceApi {
    return this.groups.governance;
  }

  get serdes(): SerDesApi {
    return this.groups.serdes;
  }

  get search(): SearchApi {
    return this.groups.search;
  }

  get usage(): UsageApi {
    return this.groups.usage;
  }

  get events(): EventsApi {
    return this.groups.events;
  }

  get catalog(): CatalogApi {
    return this.groups.catalog;
  }

  get access(): AccessApi {
    return this.groups.access;
  }

  get mirror(): MirrorApi {
    return this.groups.mirror;
  }

  /** Without credentials. */
  get urls(): string[] {
    return this.session.transport.urls;
  }

  get context(): string {
    return this.session.context;
  }

  get latestTtlMs(): number {
    return this.session.limits.latestTtlMs;
  }

  /** Cached for good: an id never changes its meaning. */
  async getSchemaById(id: number, options: Api.IdScope & Api.ViewOptions = {}): Promise<Api.Schema> {
    const query = { ...options, subject: this.session.scope(options.subject) };
    return this.cached(path`/schemas/ids/${id}`, query, Infinity, this.session.limits.missTtlMs);
  }

  async getSchemaByGuid(guid: string, options: Pick<Api.ViewOptions, 'format'> = {}): Promise<Api.Schema> {
    return this.cached(path`/schemas/guids/${guid}`, options, Infinity, this.session.limits.missTtlMs);
  }

  /** Cached for `latestTtlMs`, numbered versions too: a permanent delete frees the number. */
  async getVersion(
    subject: string,
    version: Api.VersionSelector = 'latest',
    options: Api.Visibility & Api.ViewOptions = {},
  ): Promise<Api.SchemaVersion> {
    return this.cached(this.versionPath(subject, version), options, this.latestTtlMs, 0);
  }

  /** The newest version whose metadata has all these properties. */
  async getVersionWithMetadata(
    subject: string,
    properties: Readonly<Record<string, string>>,
    options: Api.Visibility & Pick<Api.ViewOptions, 'format'> = {},
  ): Promise<Api.SchemaVersion> {
    const query = { ...options, key: Object.keys(properties), value: Object.values(properties) };
    return this.cached(`${this.subjectPath(subject)}/metadata`, query, this.latestTtlMs, 0);
  }

  /** The version of the subject that holds this schema. */
  async lookup(
    subject: string,
    schema: Api.SchemaInput,
    options: Api.Visibility & Pick<Api.ViewOptions, 'format'> & { readonly normalize?: boolean } = {},
  ): Promise<Api.SchemaVersion> {
    return completed(
      await this.session.ask<Api.SchemaVersion>(this.subjectPath(subject), schemaBody(schema), options),
    );
  }

  async register(
    subject: string,
    schema: Api.SchemaInput,
    { normalize, ...extras }: Api.RegisterOptions = {},
  ): Promise<Api.Registered> {
    const plain = Object.values(extras).every((value) => value === undefined);
    // Inherited metadata can make even a plain repeat a new version, so look before repeating.
    const recover = async () => {
      const found = await orUndefined(this.lookup(subject, schema, { normalize }));
      return found && contextOf(found.subject) === contextOf(this.session.qualify(subject))
        ? found
        : undefined;
    };
    return this.session.write<Api.Registered>({
      method: 'POST',
      path: `${this.subjectPath(subject)}/versions`,
      query: { normalize },
      body: { ...schemaBody(schema), ...extras },
      repeatable: plain || (extras.id !== undefined && (extras.version ?? 0) > 0),
      recover: plain ? recover : undefined,
    });
  }

  /** Registers a new version with the inline tags changed. */
  async editTags(subject: string, version: Api.VersionSelector, edit: Api.TagEdit): Promise<Api.Registered> {
    return this.session.write({
      method: 'POST',
      path: `${this.versionPath(subject, version)}/tags`,
      body: edit,
    });
  }

  /** A schema that does not parse counts as incompatible, with the reason in `messages`. */
  async testCompatibility(
    subject: string,
    schema: Api.SchemaInput,
    { version, normalize }: Api.CheckOptions = {},
  ): Promise<Api.Compatibility> {
    const target =
      version === undefined ? `${this.subjectPath(subject)}/versions` : this.versionPath(subject, version);
    const answer = await this.session.ask<{ is_compatible: boolean; messages?: string[] }>(
      `/compatibility${target}`,
      schemaBody(schema),
      { normalize, verbose: true },
    );
    return { compatible: answer.is_compatible, messages: answer.messages ?? [] };
  }

  /** Of all contexts, unless the client has one or the prefix names one. */
  async listSubjects(filter: Api.SubjectFilter = {}): Promise<string[]> {
    return this.session.list('/subjects', {
      ...filter,
      subjectPrefix: this.session.scope(filter.subjectPrefix),
    });
  }

  async listVersions(
    subject: string,
    options: Api.Visibility & { readonly deletedOnly?: boolean; readonly deletedAsNegative?: boolean } = {},
  ): Promise<number[]> {
    return this.session.list(`${this.subjectPath(subject)}/versions`, options);
  }

  /** Every version in one context, or in all with the prefix `:*:`, fetched a page at a time. */
  async *listSchemas(filter: Api.SchemaFilter = {}): AsyncGenerator<Api.SchemaVersion> {
    const { pageSize: limit = DEFAULT_PAGE_SIZE, subjectPrefix, ...rest } = filter;
    const query = { ...rest, limit, subjectPrefix: this.session.scope(subjectPrefix) };
    const identify = ({ subject, version }: Api.SchemaVersion) => [subject, version];
    for await (const page of this.session.pages('/schemas', query, identify)) yield* page.map(completed);
  }

  /** The ids of the schemas that refer to this version. */
  async listReferrers(
    subject: string,
    version: Api.VersionSelector,
    options: Api.Visibility = {},
  ): Promise<number[]> {
    return this.session.list(`${this.versionPath(subject, version)}/referencedby`, options);
  }

  async listSubjectsOfId(id: number, options: Api.IdScope & Api.Visibility = {}): Promise<string[]> {
    const query = { ...options, subject: this.session.scope(options.subject) };
    return this.session.list(path`/schemas/ids/${id}/subjects`, query);
  }

  async listVersionsOfId(
    id: number,
    options: Api.IdScope & Api.Visibility = {},
  ): Promise<Api.SubjectVersion[]> {
    const query = { ...options, subject: this.session.scope(options.subject) };
    return this.session.list(path`/schemas/ids/${id}/versions`, query);
  }

  async listIdsOfGuid(guid: string): Promise<{ context: string; id: number }[]> {
    return this.session.get(path`/schemas/guids/${guid}/ids`);
  }

  async listSchemaTypes(): Promise<SchemaType[]> {
    return this.session.get('/schemas/types');
  }

  async listContexts(options: { readonly contextPrefix?: string } = {}): Promise<string[]> {
    return this.session.list('/contexts', options);
  }

  /** A permanent delete needs a soft delete first. Returns the versions deleted. */
  async deleteSubject(subject: string, options: Api.DeleteOptions = {}): Promise<number[]> {
    return this.session.write({ method: 'DELETE', path: this.subjectPath(subject), query: options });
  }

  async deleteVersion(
    subject: string,
    version: Api.VersionSelector,
    options: Api.DeleteOptions = {},
  ): Promise<number> {
    return this.session.write({ method: 'DELETE', path: this.versionPath(subject, version), query: options });
  }

  async deleteContext(context: string): Promise<void> {
    await this.session.write({
      method: 'DELETE',
      path: path`/contexts/${contextName(context)}`,
      repeatable: true,
    });
  }

  /** Without a subject, config and mode are those of the client's context. */
  async getConfig(
    subject?: string,
    options: { readonly defaultToGlobal?: boolean } = {},
  ): Promise<Api.Config> {
    return this.session.get(this.scopePath('config', subject), options);
  }

  async setConfig(subject: string | undefined, patch: Api.ConfigPatch): Promise<Api.Config> {
    // This one route has another name for the level.
    const { compatibilityLevel: level, ...others } = patch;
    const { compatibility, ...stored } = await this.session.write<
      Api.Config & { compatibility?: Api.CompatibilityLevel }
    >({ method: 'PUT', path: this.scopePath('config', subject), body: { ...others, compatibility: level } });
    return compatibility ? { ...stored, compatibilityLevel: compatibility } : stored;
  }

  /** Returns what it was. */
  async deleteConfig(subject?: string): Promise<Api.Config> {
    return this.session.write({ method: 'DELETE', path: this.scopePath('config', subject) });
  }

  async getMode(subject?: string, options: { readonly defaultToGlobal?: boolean } = {}): Promise<Api.Mode> {
    return (await this.session.get<{ mode: Api.Mode }>(this.scopePath('mode', subject), options)).mode;
  }

  async setMode(
    subject: string | undefined,
    mode: Api.Mode,
    options: { readonly force?: boolean } = {},
  ): Promise<void> {
    await this.session.write({
      method: 'PUT',
      path: this.scopePath('mode', subject),
      query: options,
      body: { mode },
    });
  }

  /** Returns what it was. */
  async deleteMode(
    subject?: string,
    options: { readonly recursive?: boolean } = {},
  ): Promise<Api.Mode | undefined> {
    const request = { method: 'DELETE', path: this.scopePath('mode', subject), query: options } as const;
    return (await this.session.write<{ mode?: Api.Mode }>(request)).mode;
  }

  async getServerVersion(): Promise<{ version: string; commitId: string }> {
    return this.session.get('/v1/metadata/version');
  }

  async getClusterIds(): Promise<Record<'kafka-cluster' | 'schema-registry-cluster', string>> {
    const answer = await this.session.get<{ scope: { clusters: Record<string, string> } }>('/v1/metadata/id');
    return answer.scope.clusters;
  }

  /** Any other route, with the same failover, retries and credentials. */
  async request<T>(request: Request<T>): Promise<T> {
    return request.method === 'GET' ? this.session.transport.send(request) : this.session.write(request);
  }

  /** Ends calls in flight. A process can exit without it. */
  close(): void {
    this.session.transport.close();
  }

  get closed(): boolean {
    return this.session.transport.closed;
  }

  private get groups(): Own.Groups {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- serializers need none of it
    return (this.loadedGroups ??= (require('./groups') as typeof Own).groupsOf(this.session));
  }

  private cached<T extends Api.Schema>(
    target: string,
    query: object,
    hitMs: number,
    missMs: number,
  ): Promise<T> {
    return this.session.cache.get(target + JSON.stringify(query), { hitMs, missMs }, async () =>
      completed(await this.session.get<T>(target, query)),
    );
  }

  private subjectPath(subject: string): string {
    return path`/subjects/${this.session.qualify(subject)}`;
  }

  private versionPath(subject: string, version: Api.VersionSelector): string {
    return this.subjectPath(subject) + path`/versions/${version}`;
  }

  private scopePath(kind: 'config' | 'mode', subject: string | undefined): string {
    const scope = subject === undefined ? this.session.scope(subject) : this.session.qualify(subject);
    return scope === undefined ? `/${kind}` : path`/${kind}/${scope}`;
  }
}
