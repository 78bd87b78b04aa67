// The one definition of `schemalog.json`. It validates the file, and its JSON Schema is derived from it.
import { COMPATIBILITY_LEVELS, loadShapes, SCHEMA_TYPES, type Infer } from '@schemalog/api';

const { z, choice, flag, listOf, mapOf, request, text, texts, Metadata, RuleSet } = loadShapes();

const name = text.min(1);
const level = choice(COMPATIBILITY_LEVELS);
const ruleSet = z.union([name.describe('The path of a JSON file that holds the rule set.'), RuleSet]);

const Config = request({
  compatibilityLevel: level.optional(),
  compatibilityPolicy: choice(['STRICT', 'LENIENT']).nullish(),
  compatibilityGroup: name.nullish(),
  aliasForDeks: name.nullish(),
  normalize: flag.nullish(),
  validateFields: flag.nullish(),
  validateNewSchemas: flag.nullish(),
  validateRules: flag.nullish(),
  defaultMetadata: Metadata.nullish(),
  overrideMetadata: Metadata.nullish(),
  defaultRuleSet: ruleSet.nullish(),
  overrideRuleSet: ruleSet.nullish(),
});

const settings = {
  level: level.optional().describe('The compatibility level.'),
  config: Config.optional().describe("Fields of the subject's config. Null clears one."),
  metadata: Metadata.optional().describe("All of a version's metadata."),
  tags: mapOf(texts).optional().describe('Tags by the path of a field or record, or by a pattern with *.'),
  ruleSet: ruleSet.optional().describe("All of a version's rules."),
  owner: name.max(256).nullish(),
  group: name.max(256).nullish(),
  description: name.max(4_000).nullish(),
  review: flag.optional().describe('Whether new versions come only from approved drafts.'),
  evolve: flag.optional().describe('Whether the subject takes more than one version.'),
  warnings: choice(['allow', 'refuse']).optional().describe('For a compatible change that breaks data.'),
  aliases: listOf(name).optional().describe('Other names of the subject.'),
};

const Settings = request(settings);
export type WrittenSettings = Infer<typeof Settings>;

const subject = name.describe("A subject. It may use {path}, {dir}, {name} and the pattern's own {parts}.");

const Entry = request({
  subject: z.union([subject, listOf(subject).min(1)]).optional(),
  version: z
    .union([name, z.int().min(0)])
    .optional()
    .describe("Orders the files of one subject. By default, the pattern's {version}."),
  type: choice(SCHEMA_TYPES).optional().describe('For a file whose extension does not tell.'),
  record: name.optional().describe('The full name of one type of an .avdl or .avpr file.'),
  references: listOf(request({ name, file: name }))
    .optional()
    .describe('All that the file refers to, in place of what would be found.'),
  breaking: flag.optional().describe('This version may break with the files before it.'),
  ...settings,
});
export type WrittenEntry = Infer<typeof Entry>;

const Reader = request({
  application: name.max(200),
  subject: name,
  version: z.int32().min(1).optional().describe('The version in the registry that it reads with.'),
  file: name
    .optional()
    .describe('Or its reader schema, which is registered only if "subjects" has its path.'),
  references: mapOf(name)
    .optional()
    .describe('For each name that the file refers to, SUBJECT or SUBJECT@VERSION.'),
});
export type WrittenReader = Infer<typeof Reader>;

export const ManifestShape = request({
  $schema: text.optional(),
  include: listOf(name).optional().describe('Import roots, from this folder.'),
  exclude: listOf(name).optional().describe('Paths or patterns of files and directories to leave out.'),
  defaults: Settings.optional().describe('Settings of every subject.'),
  subjects: z
    .record(text, z.union([z.null(), subject, Entry, listOf(z.union([subject, Entry])).min(1)]))
    .optional()
    .describe('By path or pattern: a subject, an entry, several of those, or null to leave it out.'),
  readers: listOf(Reader)
    .optional()
    .describe('Applications that read subjects. Each apply renews them for 30 days.'),
});

export { RuleSet as RuleSetShape };
