import type { Command } from './command';

function table(rows: string[][]): string {
	const width = Math.max(...rows.map(([label]) => label.length));
	return rows.map(([label, text]) => `  ${label.padEnd(width)}  ${text}`).join('\n');
}

export function overview(commands: Command[]): string {
	return `Usage: tool-guard COMMAND [OPTIONS]

${table(commands.map(({ name, summary }) => [name, summary]))}

${table([
	['--help', 'Describe a command, as in "tool-guard check --help"'],
	['--version', 'Print the version'],
])}

Exit 0: all passed. 1: something was refused or found. 2: bad registry, file, store or usage.
`;
}

export function commandHelp({ name, usage, summary, details, options }: Command): string {
	const rows = Object.entries(options).map(([option, { value = '', help }]) => [
		`--${option} ${value}`,
		help,
	]);
	return `Usage: tool-guard ${name} ${usage}\n\n${summary}.\n\n${details}\n\n${table(rows)}\n`;
}
