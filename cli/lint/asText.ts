import type { FileFinding } from './lintFile';

const ORDER = ['error', 'warning', 'info'];

/** One file's findings for a person: under their workflow or tool, the gravest first. */
export function asText(file: string, findings: FileFinding[]): string {
	const groups = new Map<string, string[]>();
	const rank = ({ severity }: FileFinding): number => ORDER.indexOf(severity);
	for (const found of findings.toSorted((a, b) => rank(a) - rank(b))) {
		const tool = 'tool' in found && found.tool;
		const heading = [file, found.workflow, tool].filter(Boolean).join(' > ');
		if (!groups.has(heading)) groups.set(heading, []);
		groups.get(heading)!.push(`  ${found.severity.padEnd(7)}  ${found.message}  (${found.rule})\n`);
	}
	return [...groups].map(([heading, lines]) => `${heading}\n${lines.join('')}\n`).join('');
}
