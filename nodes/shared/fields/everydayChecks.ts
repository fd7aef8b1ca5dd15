import type { INodeParameters, INodeProperties } from 'n8n-workflow';
import {
	EVERYDAY_CHECKS,
	toList,
	type CheckMode,
	type CheckModes,
	type EverydayCheck,
} from '../../../core';
import { foldName } from '../../../core/agent';

interface Row {
	check?: EverydayCheck | 'all';
	mode?: CheckMode;
	tools?: string;
}

export const everydayChecksField: INodeProperties = {
	displayName: 'Everyday Checks',
	name: 'everydayChecks',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true },
	placeholder: 'Turn Off or Watch a Check',
	default: {},
	description:
		'All four are on unless you say otherwise here. A later row overrules an earlier one.',
	options: [
		{
			displayName: 'Exception',
			name: 'exception',
			values: [
				{
					displayName: 'Check',
					name: 'check',
					type: 'options',
					noDataExpression: true,
					default: 'all',
					options: [
						{ name: 'All Four', value: 'all' },
						{
							name: 'Invented',
							value: 'invented',
							description: 'An ID, address or link that the model was never shown',
						},
						{
							name: 'Loop',
							value: 'loop',
							description: 'The same call again and again, or a flood of writes',
						},
						{
							name: 'Planted',
							value: 'planted',
							description: "A destination that only a stranger's text named",
						},
						{
							name: 'Unfilled',
							value: 'unfilled',
							description: 'A blank, or a leftover such as [Your Name]',
						},
					],
				},
				{
					displayName: 'Is',
					name: 'mode',
					type: 'options',
					noDataExpression: true,
					default: 'watch',
					options: [
						{ name: 'Off', value: 'off' },
						{ name: 'On', value: 'on' },
						{
							name: 'Only Watched',
							value: 'watch',
							description: 'The log says what it would have done',
						},
					],
				},
				{
					displayName: 'For Tools',
					name: 'tools',
					type: 'string',
					noDataExpression: true,
					default: '',
					placeholder: 'e.g. Save Template',
					description: 'Names, parted by commas. If empty, all.',
				},
			],
		},
	],
};

function rowsOf({ options }: INodeParameters): Row[] {
	return (
		(options as { everydayChecks?: { exception?: Row[] } } | undefined)?.everydayChecks
			?.exception ?? []
	);
}

/** `names` are those that one tool goes by: its own, and its node's. */
export function checkModes(parameters: INodeParameters, names: string[]): CheckModes {
	const modes: CheckModes = {};
	for (const { check = 'all', mode = 'watch', tools } of rowsOf(parameters)) {
		const named = toList(tools).map(foldName);
		if (named.length > 0 && !names.some((name) => named.includes(foldName(name)))) continue;
		for (const key of check === 'all' ? EVERYDAY_CHECKS : [check]) modes[key] = mode;
	}
	return modes;
}

export function unknownToolHints(parameters: INodeParameters, names: string[]): string[] {
	const known = names.map(foldName);
	return rowsOf(parameters)
		.flatMap(({ tools }) => toList(tools))
		.filter((name) => !known.includes(foldName(name)))
		.map(
			(name) => `Everyday Checks names "${name}", and there is no such tool. The checks stay on.`,
		);
}
