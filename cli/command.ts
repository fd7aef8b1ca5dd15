import type { Terminal } from './terminal';

export const EXIT = {
	passed: 0,
	failed: 1,
	error: 2,
	/** What a shell reports for any program whose reader has gone. The rest was not checked. */
	pipeClosed: 141,
} as const;

export interface Option {
	/** What to call its value in the help. An option without one is a switch. */
	value?: string;
	help: string;
}

export interface Invocation {
	/** A switch that is on has the value "true". */
	options: Partial<Record<string, string>>;
	files: string[];
	terminal: Terminal;
}

export interface Command {
	name: string;
	usage: string;
	summary: string;
	details: string;
	options: Record<string, Option>;
	maxFiles: number;
	/** Gives the exit code. */
	run(invocation: Invocation): Promise<number>;
}
