import { DRAFTS, hasData, runAirline, runBfcl, runGithub, runSuite } from './corpora';

(hasData ? describe : describe.skip)('third-party data', () => {
	const drafts = Object.keys(DRAFTS);

	it("accepts no invalid instance of the JSON Schema Test Suite, and gives 92% the suite's answer", () => {
		const results = drafts.map((draft) => runSuite(draft));
		const sum = (key) => results.reduce((total, result) => total + result[key], 0);
		expect(results.flatMap((result) => result.invalidAccepted)).toEqual([]);
		expect(results.flatMap((result) => result.validRefused).join()).not.toMatch('too complex');
		expect(sum('right') / sum('total')).toBeGreaterThanOrEqual(0.92);
	});

	it.each(drafts)('accepts no invalid instance of any optional format in %s', (draft) => {
		const { total, right, invalidAccepted } = runSuite(draft, { folder: 'optional/format' });
		expect(invalidAccepted).toEqual([]);
		expect(right / total).toBeGreaterThan(0.99);
	});

	it.each(drafts)('accepts no invalid instance of %s when strict either', (draft) => {
		expect(runSuite(draft, { strict: true }).invalidAccepted).toEqual([]);
	});

	it("loads GitHub's tools", () => expect(runGithub()).toEqual({ tools: 59, working: 59 }));

	it("loads the airline's tools and accepts every recorded call", () => {
		expect(runAirline()).toEqual({ tools: 14, working: 14, calls: 577, refused: [] });
	});

	it("loads BFCL's tools, and differs from plain Ajv only on one undeclared argument", () => {
		expect(runBfcl()).toMatchObject({
			tools: 2193,
			working: 2193,
			answers: 656,
			disputed: [expect.stringContaining('journey_start_time is not a known field')],
		});
	});
});
