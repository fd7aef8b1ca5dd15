module.exports = {
	testMatch: ['<rootDir>/test/**/*.test.ts'],
	modulePathIgnorePatterns: ['<rootDir>/dist'],
	transform: {
		'\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2023' }, module: { type: 'commonjs' } }],
	},
	// These two ship as ES modules only.
	transformIgnorePatterns: ['/node_modules/(?!canonicalize/|@marcbachmann/)'],
};
