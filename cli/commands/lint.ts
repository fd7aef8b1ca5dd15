import { ConfigurationError, didYouMean, toWords } from '../../core';
import { SCHEMA_RULES } from '../../core/registry';
import { WIRING_RULES } from '../../workflowLint/finding';
import { EXIT, type Command } from '../command';
import { readText } from '../files';
import { BAD_REGISTRY, lintFile } from '../lint/lintFile';
import { explain, printJson, warn } from '../terminal';

const RULES: string[] = [...WIRING_RULES, ...SCHEMA_RULES, 'warning'];

function ignoredRules(given: string | undefined): string[] {
	const ignored = toWords(given?.toLowerCase());
	const unknown = ignored.find((rule) => !RULES.includes(rule));
	if (unknown === undefined) return ignored;
	throw new ConfigurationError(`There is no rule "${unknown}".${didYouMean(unknown, RULES)}`);
}

export const lint: Command = {
	name: 'lint',
	usage: 'FILE...',
	summary: 'Find loose schemas in registries, and miswiring in exported workflows',
	details: `Prints one JSON line for each finding, with "file", "rule" and "message".
To accept a finding on one node, write "tool-guard: allow RULE: reason" in that node's Notes.`,
	options: { ignore: { value: 'RULES', help: 'Rules to leave out, parted by commas' } },
	maxFiles: Infinity,

	async run({ files, options, terminal }) {
		if (files.length === 0) throw new ConfigurationError('Name the files to lint, or "-".');
		const ignored = ignoredRules(options.ignore);
		let code: number = EXIT.passed;
		for (const file of files) {
			try {
				for (const found of lintFile(file, await readText(file, terminal))) {
					if (ignored.includes(found.rule)) continue;
					if (found.waived) {
						warn(terminal, `${file}: ${found.rule} is waived: ${found.waived}`);
						continue;
					}
					code = Math.max(code, found.rule === BAD_REGISTRY ? EXIT.error : EXIT.failed);
					await printJson(terminal, { file, ...found });
				}
			} catch (error) {
				warn(terminal, explain(error));
				code = EXIT.error;
			}
		}
		return code;
	},
};
