import { parseArgs } from 'node:util';
import { ConfigurationError, didYouMean, messageOf } from '../core';
import { version } from '../package.json';
import { EXIT, type Command, type Invocation } from './command';
import { auditVerify } from './commands/auditVerify';
import { check } from './commands/check';
import { coverage } from './commands/coverage';
import { doctor } from './commands/doctor';
import { lint } from './commands/lint';
import { protect } from './commands/protect';
import { storeMove } from './commands/storeMove';
import { validate } from './commands/validate';
import { commandHelp, overview } from './help';
import { explain, print, warn, type Terminal } from './terminal';

const COMMANDS = [protect, validate, check, lint, coverage, auditVerify, storeMove, doctor];

function parse(command: Command, args: string[]): Omit<Invocation, 'terminal'> {
	const usage = `Usage: tool-guard ${command.name} ${command.usage}`;
	const types = Object.entries(command.options).map(
		([name, { value }]) => [name, { type: value ? 'string' : 'boolean' }] as const,
	);
	let parsed;
	try {
		parsed = parseArgs({
			args,
			options: Object.fromEntries(types),
			allowPositionals: true,
			tokens: true,
		});
	} catch (error) {
		throw new ConfigurationError(messageOf(error).split(/\.\s/)[0], usage);
	}
	const options: Invocation['options'] = {};
	for (const token of parsed.tokens) {
		if (token.kind !== 'option') continue;
		if (token.name in options) throw new ConfigurationError(`--${token.name} is given twice`);
		if (token.value?.trim() === '') throw new ConfigurationError(`--${token.name} is empty`);
		options[token.name] = token.value ?? 'true';
	}
	if (parsed.positionals.length > command.maxFiles) {
		throw new ConfigurationError('There are too many arguments', usage);
	}
	return { options, files: parsed.positionals };
}

async function dispatch(given: string[], terminal: Terminal): Promise<number> {
	const args = given[0] === 'help' ? [...given.slice(1), '--help'] : given;
	const command = COMMANDS.find(({ name }) => name.split(' ').every((word, i) => args[i] === word));
	if (args.includes('--help') || args.includes('-h')) {
		await print(terminal, command ? commandHelp(command) : overview(COMMANDS));
		return EXIT.passed;
	}
	if (args[0] === '--version' || args[0] === '-v') {
		await print(terminal, `${version}\n`);
		return EXIT.passed;
	}
	if (!command) {
		const names = COMMANDS.map(({ name }) => name);
		const problem = args.length > 0 ? 'There is no such command.' : 'Name a command.';
		throw new ConfigurationError(
			`${problem}${didYouMean(args[0] ?? '', names)}\n\n${overview(COMMANDS).trimEnd()}`,
		);
	}
	const rest = args.slice(command.name.split(' ').length);
	return await command.run({ ...parse(command, rest), terminal });
}

/** Gives the exit code. */
export async function run(args: string[], terminal: Terminal): Promise<number> {
	try {
		return await dispatch(args, terminal);
	} catch (error) {
		warn(terminal, explain(error));
		return EXIT.error;
	}
}
