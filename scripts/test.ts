import { buildArgv, runCLI } from 'jest';
import { missingPrograms } from '../harness/programs';

/** Runs Jest with the given arguments, and ends with one line of totals whatever happens. */
async function main(): Promise<void> {
	const argv = await buildArgv(process.argv.slice(2));
	const missing = argv._.length === 0 ? await missingPrograms() : [];
	if (missing.length > 0) {
		console.error(
			`The tests need these on the PATH: ${missing.join(', ')}. On Debian, .ci/run gets Chromium and promtool. With micromamba on the PATH, the tests fetch the others.`,
		);
		return finish('0 passed, 1 failed', false);
	}
	const { results } = await runCLI(argv, [process.cwd()]);
	const failed = results.numFailedTests + results.numRuntimeErrorTestSuites;
	const skipped = results.numPendingTests + results.numTodoTests;
	if (skipped) console.log(`${skipped} skipped`);
	finish(`${results.numPassedTests} passed, ${failed} failed`, results.success);
}

function finish(line: string, success: boolean): void {
	process.stdout.write(`${line}\n`, () => process.exit(success ? 0 : 1));
}

main().catch((error: unknown) => {
	console.error(error);
	finish('0 passed, 1 failed', false);
});
