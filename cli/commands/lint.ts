import { ConfigurationError, didYouMean, toWords } from '../../core';
import { SCHEMA_RULES } from '../../core/registry';
import { WIRING_RULES } from '../../workflowLint/finding';
import { EXIT, type Command } from '../command';
import { readText } from '../files';
import { asText } from '../lint/asText';
import { BAD_REGISTRY, lintFile, type FileFinding } from '../lint/lintFile';
import { explain, print, printJson, warn } from '../terminal';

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
	details: `Prints text on a terminal, and otherwise one JSON line for each finding, with "file", "rule",
"severity" and "message".
To accept a finding on one node, write "tool-guard: allow RULE: reason" in that node's Notes.`,
	options: {
		ignore: { value: 'RULES', help: 'Rules to leave out, parted by commas' },
		all: {
			help: 'Also the findings of severity "info", such as an unguarded tool that only reads',
		},
	},
	maxFiles: Infinity,

	async run({ files, options, terminal }) {
		if (files.length === 0) throw new ConfigurationError('Name the files to lint, or "-".');
		const ignored = ignoredRules(options.ignore);
		let code: number = EXIT.passed;
		const forPerson = (terminal.stdout as { isTTY?: boolean }).isTTY === true;
		let minor = 0;
		for (const file of files) {
			try {
				const shown: FileFinding[] = [];
				for (const found of lintFile(file, await readText(file, terminal))) {
					if (ignored.includes(found.rule)) continue;
					if (found.waived) {
						warn(terminal, `${file}: ${found.rule} is waived: ${found.waived}`);
						continue;
					}
					if (found.severity === 'info' && !options.all) {
						minor++;
						continue;
					}
					code = Math.max(code, found.rule === BAD_REGISTRY ? EXIT.error : EXIT.failed);
					shown.push(found);
				}
				if (forPerson) await print(terminal, asText(file, shown));
				else for (const found of shown) await printJson(terminal, { file, ...found });
			} catch (error) {
				warn(terminal, explain(error));
				code = EXIT.error;
			}
		}
		if (forPerson && code === EXIT.passed) await print(terminal, 'Nothing to mend was found.\n');
		if (minor > 0) warn(terminal, `Minor findings left out: ${minor}. --all shows them.`);
		return code;
	},
};
