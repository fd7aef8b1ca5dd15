const common = {
	modulePathIgnorePatterns: ['<rootDir>/dist'],
	transform: {
		'\\.(m?js|tsx?)$': [
			'@swc/jest',
			{
				jsc: {
					target: 'es2023',
					transform: { react: { runtime: 'automatic', importSource: 'preact' } },
				},
				module: { type: 'commonjs' },
			},
		],
	},
	// These ship as ES modules only.
	transformIgnorePatterns: [
		'/node_modules/(?!preact/|canonicalize/|@marcbachmann/|@hyperjump/|parse5/|entities/|css-what/|fast-check/|pure-rand/)',
	],
};

module.exports = {
	// Generous, because real n8n and real databases share the machine with the tests.
	testTimeout: 300_000,
	// Many tests wait for n8n or a clock, so more files run at once than there are cores.
	maxWorkers: 4,
	testSequencer: '<rootDir>/test/support/slowestFirst.js',
	projects: [
		{
			...common,
			displayName: 'unit',
			testMatch: ['<rootDir>/test/**/*.test.ts'],
			testPathIgnorePatterns: ['<rootDir>/test/n8n/'],
		},
		{
			...common,
			displayName: 'n8n',
			testMatch: ['<rootDir>/test/n8n/**/*.test.ts'],
			// Jest runs these only when a test of this project is selected.
			globalSetup: '<rootDir>/test/support/globalSetup.ts',
			globalTeardown: '<rootDir>/test/support/globalTeardown.ts',
		},
	],
};
