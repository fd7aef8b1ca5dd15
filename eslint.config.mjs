import { configWithoutCloudSupport } from '@n8n/node-cli/eslint';

const off = (files, ...rules) => ({
	files,
	rules: Object.fromEntries(rules.map((rule) => [rule, 'off'])),
});
const n8n = (rule) => `@n8n/community-nodes/${rule}`;
const tooling = ['{bench,demo,scripts,test}/**'];

export default [
	// n8n Cloud forbids the file system and libraries, and the stores need both.
	...configWithoutCloudSupport,
	// n8n's configuration covers TypeScript only. The few plain scripts get the same rules.
	...configWithoutCloudSupport
		.filter((config) => config.files?.includes('**/*.ts'))
		.map((config) => ({ ...config, files: ['**/*.mjs'] })),
	{ files: ['**/*.mjs'], languageOptions: { ecmaVersion: 'latest' } },

	// The validator, the rule engine and the PostgreSQL client are libraries.
	off(['package.json'], n8n('no-runtime-dependencies')),
	// "prepare" builds the package when it is installed from a git URL.
	off(['package.json'], n8n('no-forbidden-lifecycle-scripts')),
	// n8n-core is the host's copy, and tells the embedded store where n8n's user folder is.
	off(['package.json'], n8n('valid-peer-dependencies')),
	// This code runs without n8n, so it has no node to build a NodeApiError from.
	off(['{cli,core,stores}/**', ...tooling], n8n('require-node-api-error')),
	// Never shipped: it starts n8n and databases, and holds the stand-ins' sample keys.
	off(tooling, n8n('no-dangerous-functions'), n8n('no-hardcoded-secrets')),
	// These are terminal programs.
	off(['{bench,demo,scripts}/**'], 'no-console'),
];
