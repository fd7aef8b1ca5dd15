import { buildArgv, runCLI } from 'jest';

/** Runs Jest with the given arguments, and ends with one line of totals whatever happens. */
async function main(): Promise<void> {
	const { results } = await runCLI(await buildArgv(process.argv.slice(2)), [process.cwd()]);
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
