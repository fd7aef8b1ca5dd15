import { ConfigurationError } from '../../core';
import { protect as protectWorkflow } from '../../n8n';
import { lintWiring } from '../../workflowLint/lintWiring';
import { severityOf } from '../../workflowLint/severity';
import { EXIT, type Command } from '../command';
import { readText } from '../files';
import { readExport } from '../lint/readWorkflows';
import { print, warn } from '../terminal';

export const protect: Command = {
	name: 'protect',
	usage: 'WORKFLOW',
	summary: 'Put Guard Tools between every agent or MCP server and its tools',
	details: `Prints the exported workflow, guarded, to import into n8n. Remarks go to standard error.
The exit code is 1 if a tool is left unguarded.`,
	options: { watch: { help: 'Only log what would be stopped, and let every call through' } },
	maxFiles: 1,

	async run({ files: [file], options, terminal }) {
		if (!file) throw new ConfigurationError('Name the exported workflow, or "-".');
		const exported = readExport(file, await readText(file, terminal));
		if (!exported) {
			throw new ConfigurationError(
				`${file} is not an exported workflow`,
				"In the editor, choose Download from the workflow's menu.",
			);
		}
		let code: number = EXIT.passed;
		for (const original of exported.workflows) {
			const { workflow, done, remarks } = protectWorkflow(original, { watch: !!options.watch });
			Object.assign(original, workflow);
			const left = lintWiring(workflow).filter(({ waived }) => !waived);
			const unguarded = left.filter(({ rule }) => rule === 'unguarded-tool');
			if (unguarded.length > 0) code = EXIT.failed;
			const lines = [
				...(done.length > 0
					? done
					: ['Nothing was changed: there is no tool to put behind a guard.']),
				...remarks,
				...unguarded.map(({ node }) => `"${node}" is not guarded.`),
				...(left.some(
					(found) => found.rule === 'unguarded-effect' && severityOf(workflow, found) !== 'info',
				)
					? ['A model\'s output also reaches other nodes that act. "tool-guard lint" names them.']
					: []),
			];
			const prefix = exported.workflows.length > 1 ? `${original.name ?? 'Unnamed'}: ` : '';
			for (const line of lines) warn(terminal, prefix + line);
		}
		await print(terminal, `${JSON.stringify(exported.whole, null, 2)}\n`);
		return code;
	},
};
