import { configWithoutCloudSupport } from '@n8n/node-cli/eslint';

const off = (files, ...rules) => ({
	files,
	rules: Object.fromEntries(rules.map((rule) => [rule, 'off'])),
});
const n8n = (rule) => `@n8n/community-nodes/${rule}`;
const tooling = ['{bench,demo,harness,scripts,test}/**'];

/** Each imports only those before it. */
const layers =
	`base text model proposal schema conversation session expression audit settings checks
	forms registry results state approvals claims identity limits reviewer turns steps host.ts chain.ts agent review operations`
		.split(/\s+/)
		.map((name) => `core/${name}`);
/** The same holds beside core/. */
const outside = ['n8n', 'stores', 'pages', 'workflowLint', 'credentials', 'nodes', 'cli'];
const entries = ['', 'registry/', 'agent/', 'review/', 'reviewer/', 'operations/'].map(
	(folder) => `./${folder}index.ts`,
);
const order = [...layers, ...outside];
const zones = [
	...order.slice(0, -1).map((target, i) => ({ target, from: order.slice(i + 1) })),
	{
		target: layers,
		from: entries.map((entry) => `core/${entry}`),
		message: 'Import the file itself.',
	},
	{ target: outside, from: 'core', except: entries, message: 'Enter core/ by an index.ts.' },
	{
		target: ['credentials', 'cli', 'nodes/!(internals)/**'],
		from: 'nodes/internals',
		except: ['./index.ts'],
		message: "Reach n8n's internals by nodes/internals/index.ts.",
	},
	{ target: order, from: ['bench', 'demo', 'harness', 'scripts', 'test'] },
	{ target: 'harness', from: ['bench', 'demo', 'test'] },
];
const privateFields = `additionalData connectionInputData executeData instanceSettings
	nodeExecutionStack parentNode runExecutionData`.split(/\s+/);

export default [
	// n8n Cloud forbids the file system and libraries, and the stores need both.
	...configWithoutCloudSupport,
	// n8n's configuration covers .ts files only. The pages and the few plain scripts get the same rules.
	...configWithoutCloudSupport
		.filter((config) => config.files?.includes('**/*.ts'))
		.map((config) => ({ ...config, files: ['**/*.{mjs,tsx}'] })),
	{ files: ['**/*.mjs'], languageOptions: { ecmaVersion: 'latest' } },
	{
		files: ['**/*.{ts,tsx}'],
		rules: { 'import-x/no-restricted-paths': ['error', { zones }] },
	},
	{
		files: ['core/**'],
		rules: { 'no-restricted-imports': ['error', { patterns: ['n8n-*', '@n8n/*'] }] },
	},
	{
		files: ['{credentials,nodes}/**'],
		ignores: ['nodes/internals/**'],
		rules: {
			'no-restricted-syntax': [
				'error',
				{
					selector: `Identifier[name=/^(${privateFields.join('|')})$/]`,
					message: 'This is private to n8n. Reach it in nodes/internals.',
				},
			],
		},
	},

	// The validator, the rule engine and the PostgreSQL client are libraries.
	off(['package.json'], n8n('no-runtime-dependencies')),
	// "prepare" builds the package when it is installed from a git URL.
	off(['package.json'], n8n('no-forbidden-lifecycle-scripts')),
	// n8n-core is the host's copy, and holds the rules for which files a node may read.
	off(['package.json'], n8n('valid-peer-dependencies')),
	// The project has no mailbox or site of its own to name.
	off(
		['package.json'],
		'n8n-nodes-base/community-package-json-author-email-missing',
		n8n('require-homepage'),
		n8n('valid-author'),
	),
	// This code runs without n8n, so it has no node to build a NodeApiError from.
	off(['{cli,core,n8n,pages,stores,workflowLint}/**', ...tooling], n8n('require-node-api-error')),
	// It runs n8n's command line, before n8n starts.
	off(['docker/**'], n8n('no-dangerous-functions')),
	// The core's errors become NodeOperationErrors in one place, withNodeErrors.
	off(
		['nodes/**'],
		n8n('require-node-api-error'),
		'n8n-nodes-base/node-execute-block-wrong-error-thrown',
	),
	// A model must never be able to call the nodes that guard it.
	off(['nodes/**'], n8n('node-usable-as-tool')),
	// Guard Tools is picked from an agent's list of tools, which n8n files under "AI".
	off(['nodes/GuardTools/*.json'], n8n('valid-node-categories')),
	// The nodes name the test through a shared constant, which this rule cannot follow.
	off(['credentials/**'], n8n('credential-test-required')),
	// Never shipped: it starts n8n and databases, and holds the stand-ins' sample keys.
	off(tooling, n8n('no-dangerous-functions'), n8n('no-hardcoded-secrets')),
	// tsc checks names, and n8n's configuration leaves that to it in .ts files only.
	off(['**/*.tsx'], 'no-undef'),
	// These are terminal programs.
	off(['{bench,demo,harness,scripts}/**'], 'no-console'),
];
