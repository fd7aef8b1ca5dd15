#!/usr/bin/env node
import { messageOf } from '../core';
import { EXIT } from './command';
import { run } from './run';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
	if (error.code === 'EPIPE') process.exit(EXIT.pipeClosed);
	process.stderr.write(`tool-guard: The output cannot be written: ${messageOf(error)}\n`);
	process.exit(EXIT.error);
});
// With nobody reading the diagnostics, the results and the exit code still count.
process.stderr.on('error', () => {});

const { stdin, stdout, stderr, env } = process;
run(process.argv.slice(2), { stdin, stdout, stderr, env }).then(
	(code) => (process.exitCode = code),
	(error: unknown) => {
		// Node's own exit code for a crash is 1, which here would read as a refusal.
		stderr.write(`tool-guard: ${(error as Error).stack}\n`);
		process.exitCode = EXIT.error;
	},
);
