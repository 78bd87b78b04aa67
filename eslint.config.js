const js = require('@eslint/js');
const { defineConfig, globalIgnores } = require('eslint/config');
const reactHooks = require('eslint-plugin-react-hooks');
const globals = require('globals');
const ts = require('typescript-eslint');
const importCircles = require('./scripts/import-circles');

/** Which packages each package may import. */
const arrows = {
  formats: [],
  api: [],
  codecs: ['formats'],
  rules: ['formats', 'codecs'],
  core: ['api', 'formats', 'rules'],
  catalog: ['api', 'formats', 'core'],
  kafka: ['codecs'],
  log: ['kafka'],
  node: ['api', 'formats', 'core', 'kafka', 'log'],
  warehouse: ['catalog'],
  metastore: ['api', 'formats', 'core', 'catalog', 'log', 'node', 'warehouse'],
  mirror: ['codecs', 'core', 'node', 'client'],
  server: [
    'api',
    'formats',
    'codecs',
    'core',
    'catalog',
    'kafka',
    'log',
    'node',
    'mirror',
    'metastore',
    'gate',
  ],
  client: ['api', 'formats', 'codecs', 'rules'],
  tables: ['formats', 'codecs', 'catalog', 'client', 'kafka', 'warehouse'],
  gate: ['codecs', 'rules', 'client', 'kafka'],
  cli: [
    'api',
    'formats',
    'codecs',
    'core',
    'catalog',
    'kafka',
    'node',
    'mirror',
    'server',
    'client',
    'tables',
    'gate',
  ],
};
const withoutIo = ['api', 'formats', 'core', 'catalog'];

const style = [
  { selector: 'ReturnStatement > UnaryExpression[operator="void"]', message: 'Write it as a statement.' },
  {
    selector:
      ':matches(Program, ExportNamedDeclaration) > VariableDeclaration[kind="const"] > ' +
      'VariableDeclarator[id.name=/^[a-z]/][init.type="Literal"]',
    message: 'Name a constant in UPPER_SNAKE_CASE.',
  },
];

function importRules(name) {
  const patterns = [
    {
      group: ['@schemalog/*', ...arrows[name].map((allowed) => `!@schemalog/${allowed}`)],
      message: `${name} may import: ${arrows[name].join(', ') || 'no other package'}.`,
    },
    { regex: '^(\\.\\./)+[^.].*/(src|dist)(/|$)', message: 'Import another package by its name.' },
  ];
  if (name !== 'kafka')
    patterns.push({ regex: '^kafkajs', message: 'Only the kafka package imports kafkajs.' });
  if (withoutIo.includes(name)) {
    patterns.push({
      regex: '^(node:)?(fs|net|tls|https?|dgram|child_process|timers|worker_threads)(/|$)',
      message: `${name} does no I/O.`,
    });
  }
  return { files: [`packages/${name}/src/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const consoleRules = {
  files: ['packages/console/src/**/*.{ts,tsx}'],
  extends: [reactHooks.configs.flat.recommended],
  languageOptions: { globals: globals.browser },
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [{ group: ['@schemalog/*', '!@schemalog/api'], message: 'console may import: api.' }],
      },
    ],
  },
};

module.exports = defineConfig(
  globalIgnores(['**/dist/', 'coverage/', '.cache/', 'data/', 'packages/console/static/']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  { files: ['**/*.{ts,tsx}'], extends: [ts.configs.recommended] },
  {
    files: ['packages/*/src/**/*.{ts,tsx}', 'scripts/src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    plugins: { local: { rules: { 'import-circles': importCircles } } },
    rules: {
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      'local/import-circles': 'error',
      'no-restricted-syntax': ['error', ...style],
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  { files: ['**/test/**'], languageOptions: { globals: globals.jest } },
  Object.keys(arrows).map(importRules),
  consoleRules,
);
