import { lintFile } from './lintFile';
import type { Workflow } from './readWorkflows';

const SHOWN = 5;

function refuseErrors({ name, nodes, connections, settings }: Workflow): void {
	const findings = lintFile('The workflow', JSON.stringify({ name, nodes, connections, settings }));
	const errors = findings.filter(({ severity, waived }) => severity === 'error' && !waived);
	if (errors.length === 0) return;
	throw new Error(
		[
			...errors.slice(0, SHOWN).map(({ message, rule }) => `${message} (${rule})`),
			...(errors.length > SHOWN ? [`There are ${errors.length - SHOWN} more.`] : []),
			'To accept one, write "tool-guard: allow RULE: reason" in the Notes of its node.',
		].join(' '),
	);
}

/** For n8n's EXTERNAL_HOOK_FILES. An error stops the publishing. */
export const workflow = { activate: [refuseErrors] };
