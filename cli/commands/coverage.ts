import { coverage as rowsOf, coverageMarkdown, gapsOf } from '../../core/registry';
import { EXIT, type Command } from '../command';
import { givenRegistry, REGISTRY_OPTION } from '../registryInput';
import { print, printJson } from '../terminal';

export const coverage: Command = {
	name: 'coverage',
	usage: '--registry FILE [--json]',
	summary: 'Print which controls each tool has, lacks or has waived',
	details:
		'Prints a Markdown table. Exits with 1 if a tool lacks a control that its class calls for.',
	options: { registry: REGISTRY_OPTION, json: { help: 'Print the rows as JSON' } },
	maxFiles: 0,

	async run(invocation) {
		const { options, terminal } = invocation;
		const registry = await givenRegistry(invocation);
		const rows = rowsOf(registry);
		await (options.json ? printJson(terminal, rows) : print(terminal, coverageMarkdown(rows)));
		const hasGap = [...registry.tools.values()].some((tool) => gapsOf(tool).length > 0);
		return hasGap ? EXIT.failed : EXIT.passed;
	},
};
