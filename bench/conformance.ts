/** Prints the figures in docs/contracts.md. With --verbose, it names every miss too. */
import {
	DRAFTS,
	hasData,
	runAirline,
	runBfcl,
	runGithub,
	runSuite,
} from '../test/core/schema/corpora';

const verbose = process.argv.includes('--verbose');

function printSuite(title: string, folder: string): void {
	const rows = Object.keys(DRAFTS).map((draft) => {
		const { total, right, ...misses } = runSuite(draft, { folder });
		const kinds = Object.entries(misses);
		for (const [kind, names] of verbose ? kinds : []) {
			for (const name of new Set(names)) console.log(`${draft} ${kind} ${name}`);
		}
		const counts = Object.fromEntries(kinds.map(([kind, names]) => [kind, names.length]));
		return { draft, total, right, percent: Number(((100 * right) / total).toFixed(1)), ...counts };
	});
	console.log(title);
	console.table(rows);
}

if (hasData) {
	printSuite('JSON Schema Test Suite, required tests', '');
	printSuite('JSON Schema Test Suite, optional format tests', 'optional/format');
	console.log('GitHub MCP server', runGithub());
	console.log('Airline', runAirline());
	console.log('BFCL', runBfcl());
} else {
	console.log('Skipped: ../shared/data is missing.');
}
