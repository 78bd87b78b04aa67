// What a folder's `schemalog.json`, and the options, say of each file.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { RuleSet, SchemaType } from '@schemalog/client';
import { entryOf, type Position } from '@schemalog/formats';
import type { Pair } from '../../io/arguments';
import { usageError } from '../../io/output';
import type { JsonFile, KeyPath } from './json-file';
import type * as JsonFiles from './json-file';
import { fill, isPattern, partsOfPath, partsUsedBy, Pattern, PatternMap, tidyPath } from './pattern';
import { defined, mergeSettings, settingsOf, type Settings } from './settings';
import type * as Shapes from './shape';

export const MANIFEST = 'schemalog.json';

/** One subject that a file goes to. */
export interface Placement extends Pick<Shapes.WrittenEntry, 'type' | 'record' | 'references' | 'breaking'> {
  /** Undefined leaves it to the file's path. */
  readonly subject?: string;
  /** Orders the files of one subject. It is no version number of a registry. */
  readonly version?: string;
  readonly settings: Settings;
  /** Its config was written for this very file or subject, so the subject must have it as its own. */
  readonly ownsConfig?: boolean;
  /** The places in the manifest that speak of it, the weakest first. */
  readonly sources: readonly KeyPath[];
}

interface Rule {
  /** As written in the manifest. Absent for an option. */
  readonly key?: string;
  readonly placements: readonly Placement[];
}

type WrittenRule = string | Shapes.WrittenEntry;

const naming = (subject: string): Placement => ({ subject, settings: {}, sources: [] });

/** A layer that names subjects replaces the earlier names, and keeps what was said of them. */
function layered(earlier: readonly Placement[], layer: readonly Placement[]): Placement[] {
  return layer.flatMap((added) => {
    const namesake = earlier.find(({ subject }) => subject === added.subject);
    return (added.subject === undefined ? earlier : [namesake ?? earlier[0]!]).map((base) => ({
      ...base,
      ...added,
      settings: mergeSettings(base.settings, added.settings),
      sources: [...base.sources, ...added.sources],
    }));
  });
}

export class Manifest {
  /** Import roots, from the folder. */
  readonly include: readonly string[] = [];
  readonly readers: readonly Shapes.WrittenReader[] = [];
  private readonly source?: JsonFile;
  private readonly defaults: Placement = { settings: {}, sources: [] };
  private readonly byPath = new Map<string, Rule[]>();
  private readonly byPattern = new PatternMap<Rule>();
  private readonly excludedPaths = new Set<string>();
  private readonly excludedPatterns: Pattern[] = [];
  private readonly placements = new Map<string, readonly Placement[]>();
  private readonly ruleFiles = new Map<string, RuleSet>();

  /** `--subject` options win over the folder's file, which need not exist. */
  constructor(
    private readonly directory: string,
    given: readonly Pair[] = [],
  ) {
    if (existsSync(join(directory, MANIFEST))) {
      this.source = openJson(join(directory, MANIFEST));
      const {
        include = [],
        exclude = [],
        defaults = {},
        subjects = {},
        readers = [],
      } = this.source.read(shapes().ManifestShape);
      this.include = include.map(tidyPath);
      this.defaults = { settings: this.settingsAt(['defaults'], defaults), sources: [['defaults']] };
      this.readers = readers;
      readers.forEach((reader, at) => this.addReader(['readers', at], reader));
      exclude.forEach((path, at) => this.exclude(['exclude', at], path));
      for (const [key, value] of Object.entries(subjects)) {
        if (value === null) this.exclude(['subjects', key], key);
        else this.addRule(key, value);
      }
    }
    const named = new Map<string, Placement[]>();
    for (const [path, subject] of given)
      named.set(tidyPath(path), [...(named.get(tidyPath(path)) ?? []), naming(subject)]);
    for (const [path, placements] of named) this.addExactRule(path, { placements });
  }

  /** For a file or a directory. A file that is named by its path stays in. */
  leavesOut(path: string): boolean {
    if (this.byPath.has(path)) return false;
    return (
      path === MANIFEST ||
      this.excludedPaths.has(path) ||
      this.ruleFiles.has(path) ||
      this.excludedPatterns.some((pattern) => pattern.match(path))
    );
  }

  /** Whether the file is a schema whatever its extension: it is named by its path, or is given a type. */
  claims(path: string): boolean {
    return this.byPath.has(path) || this.typeOf(path) !== undefined;
  }

  typeOf(path: string): SchemaType | undefined {
    return this.placementsOf(path)[0]!.type;
  }

  versionOf(path: string): string | undefined {
    return this.placementsOf(path)[0]!.version;
  }

  /** At least one. The defaults come first, then each pattern that matches in the order written, then the path. */
  placementsOf(path: string): readonly Placement[] {
    return entryOf(this.placements, path, () => this.layersOf(path).reduce(layered, [this.defaults]));
  }

  /** For a type of the file that no `record` picks. */
  unnamedPlacementOf(path: string): Placement {
    const layers = this.layersOf(path).filter((layer) => layer.every(({ record }) => record === undefined));
    return layers.reduce(layered, [this.defaults])[0]!;
  }

  /** Where the key that decides for a placement is written. */
  locate({ sources }: Placement, key: KeyPath): { file: string; position: Position } | undefined {
    const { source } = this;
    const position = sources.map((place) => source?.positionOf([...place, ...key])).findLast(Boolean);
    return source && position && { file: source.file, position };
  }

  requireRecords(files: readonly { path: string; name?: string }[]): void {
    const held = new Set(files.map(({ path, name }) => `${name} ${path}`));
    for (const { path } of files) {
      const { record } =
        this.placementsOf(path).find((each) => each.record && !held.has(`${each.record} ${path}`)) ?? {};
      if (record)
        throw this.source!.error(
          ['subjects', path],
          `${path} gives no schema named ${record}. Give "record" the full name of one of its types.`,
        );
    }
  }

  /** A path or pattern that fits no file is a slip, by which its file would get another subject or no rules. */
  requireAllUsed(paths: readonly string[]): void {
    const known = new Set(paths);
    const stray = (name: string, { key }: Rule) => {
      const message = `${name} matches no schema file within ${this.directory}. Correct it or remove it`;
      const full = `${message}; a file with no extension also needs a "type".`;
      return key === undefined ? usageError(`${message}.`) : this.source!.error(['subjects', key], full);
    };
    for (const [path, [rule]] of this.byPath) if (!known.has(path)) throw stray(path, rule!);
    const used = new Set(paths.flatMap((path) => this.byPattern.matching(path).map(({ value }) => value)));
    for (const rule of this.byPattern.values) if (!used.has(rule)) throw stray(rule.key!, rule);
  }

  private layersOf(path: string): (readonly Placement[])[] {
    const matching = this.byPattern.matching(path).map(({ value: { placements }, named }) => {
      const parts = new Map([...partsOfPath(path), ...named]);
      return placements.map(({ subject, version = named.get('version'), ...others }) =>
        defined({
          ...others,
          subject: subject && fill(subject, parts),
          version: version && fill(version, parts),
        }),
      );
    });
    return [...matching, ...(this.byPath.get(path) ?? []).map(({ placements }) => placements)];
  }

  private exclude(place: KeyPath, path: string): void {
    this.excludedPaths.add(tidyPath(path));
    if (isPattern(path)) this.excludedPatterns.push(this.patternAt(place, path));
  }

  private addReader(place: KeyPath, { version, file }: Shapes.WrittenReader): void {
    if (file === undefined) return;
    if (version !== undefined) throw this.source!.error(place, 'Give a "version" or a "file", not both.');
    if (!existsSync(join(this.directory, file)))
      throw this.source!.error(place, `There is no file ${file}. Give its path from this folder.`);
    this.excludedPaths.add(tidyPath(file));
  }

  private addExactRule(path: string, rule: Rule): void {
    this.byPath.set(path, [...(this.byPath.get(path) ?? []), rule]);
  }

  private addRule(key: string, value: WrittenRule | readonly WrittenRule[]): void {
    const place = ['subjects', key];
    const isExact = !isPattern(key) || existsSync(join(this.directory, tidyPath(key)));
    const placements = [value].flat().flatMap((entry, at): Placement[] => {
      if (typeof entry === 'string') return [naming(entry)];
      const { subject, version, type, record, references, breaking, ...written } = entry;
      const settings = this.settingsAt(place, written);
      const isSpecific = isExact || (subject !== undefined && partsUsedBy(String(subject)).length === 0);
      const ownsConfig = (isSpecific && settings.config !== undefined) || undefined;
      const common = {
        version: version?.toString(),
        type,
        record,
        references,
        breaking,
        settings,
        ownsConfig,
        sources: [Array.isArray(value) ? [...place, at] : place],
      };
      return [subject].flat().map((name) => defined({ ...common, subject: name }));
    });
    if (placements.length > 1 && placements.some(({ subject }) => subject === undefined))
      throw this.source!.error(place, 'Give each entry of the list a "subject".');
    if (isExact) return this.addExactRule(tidyPath(key), { key, placements });

    const pattern = this.patternAt(place, key);
    const known = [...new Set([...pattern.names, ...partsOfPath('').keys()])];
    const unknown = placements
      .flatMap(({ subject = '', version = '' }) => partsUsedBy(`${subject} ${version}`))
      .find((part) => !known.includes(part));
    if (unknown)
      throw this.source!.error(
        place,
        `{${unknown}} is no part of this pattern. Use {${known.join('}, {')}}.`,
      );
    this.byPattern.add(pattern, { key, placements });
  }

  private patternAt(place: KeyPath, glob: string): Pattern {
    try {
      return new Pattern(tidyPath(glob));
    } catch (error) {
      if (error instanceof RangeError) throw this.source!.error(place, error.message);
      throw this.source!.error(
        place,
        `${glob} is no valid pattern. Write a range from low to high, like [0-9].`,
      );
    }
  }

  private settingsAt(place: KeyPath, written: Shapes.WrittenSettings): Settings {
    const { level, config } = written;
    if (level && config?.compatibilityLevel && level !== config.compatibilityLevel)
      throw this.source!.error(place, '"level" and "config.compatibilityLevel" differ. Keep one of them.');
    return settingsOf(written, (given) => {
      const path = tidyPath(given);
      const file = posix.isAbsolute(path) ? path : join(this.directory, path);
      if (!existsSync(file))
        throw this.source!.error(place, `There is no rule set at ${file}. Give its path from this folder.`);
      const ruleSet = this.ruleFiles.get(path) ?? openJson(file).read(shapes().RuleSetShape);
      this.ruleFiles.set(path, ruleSet);
      return ruleSet;
    });
  }
}

/* eslint-disable @typescript-eslint/no-require-imports -- a folder without a manifest need not load zod */
const shapes = () => require('./shape') as typeof Shapes;
const openJson = (file: string) => new (require('./json-file') as typeof JsonFiles).JsonFile(file);
