import type { Control } from '../checks/check';
import { CHECKS } from '../checks/list';
import type { ToolClass } from '../model/toolKind';
import type { Registry, Tool } from './types';

/** In the order in which they run. */
const SPECS: Record<string, Control<Tool>> = {
	identity: { title: 'Identity', neededBy: [1, 2, 3, 4, 5, 6], isOn: () => true },
	...Object.fromEntries(CHECKS.flatMap(({ key, coverage }) => (coverage ? [[key, coverage]] : []))),
	output: {
		title: 'Output schema',
		neededBy: [1, 2, 3, 4, 5, 6],
		isOn: ({ output }) => output !== undefined,
	},
	effect: { title: 'Effect diff', neededBy: [4, 5, 6], isOn: ({ effect }) => effect !== undefined },
	tenantConsistency: {
		title: 'Tenant consistency',
		neededBy: [5, 6],
		isOn: ({ result }) => result.tenantFields.length > 0,
	},
	sanitizer: {
		title: 'Sanitizer',
		neededBy: [3, 4, 5, 6],
		isOn: ({ result }) => result.sanitize !== 'off',
	},
	resultAttestation: {
		title: 'Result attestation',
		neededBy: [6],
		isOn: (tool) => tool.attestation !== undefined,
	},
};

export const CONTROLS = Object.keys(SPECS);

export interface ControlStatus {
	status: 'enforced' | 'gap' | 'waived' | 'not_needed';
	reason?: string;
}

export interface CoverageRow {
	tool: string;
	class: ToolClass;
	controls: Record<string, ControlStatus>;
}

function statusOf(tool: Tool, control: string): ControlStatus {
	const { isOn, neededBy } = SPECS[control];
	if (isOn(tool)) return { status: 'enforced' };
	if (!neededBy.includes(tool.class)) return { status: 'not_needed' };
	const reason = tool.waive[control];
	return reason ? { status: 'waived', reason } : { status: 'gap' };
}

/** The controls that a tool's class calls for, and that it neither has nor waives. */
export function gapsOf(tool: Tool): string[] {
	return CONTROLS.filter((control) => statusOf(tool, control).status === 'gap');
}

export function coverage(registry: Registry): CoverageRow[] {
	return [...registry.tools.values()].map((tool) => ({
		tool: tool.name,
		class: tool.class,
		controls: Object.fromEntries(CONTROLS.map((control) => [control, statusOf(tool, control)])),
	}));
}

const CELLS = { enforced: 'enforced', gap: '**gap**', waived: 'waived', not_needed: 'not needed' };

/** An underscore inside a word is no markup, and tool names are full of them. */
function escapeMarkdown(text: string): string {
	return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<>|~&]|\b_|_\b/g, '\\$&');
}

export function coverageMarkdown(rows: CoverageRow[]): string {
	const header = ['Tool', 'Class', ...CONTROLS.map((control) => SPECS[control].title)];
	const body = rows.map((row) => [
		escapeMarkdown(row.tool),
		row.class,
		...CONTROLS.map((control) => CELLS[row.controls[control].status]),
	]);
	const waivers = rows.flatMap(({ tool, controls }) =>
		CONTROLS.filter((control) => controls[control].reason).map(
			(control) => `- ${escapeMarkdown(`${tool}, ${control}: ${controls[control].reason}`)}`,
		),
	);
	const table = [header, header.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`);
	return [...table, ...(waivers.length > 0 ? ['', 'Waived:', '', ...waivers] : []), ''].join('\n');
}
