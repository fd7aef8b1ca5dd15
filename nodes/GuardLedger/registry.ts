import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { coverage, coverageMarkdown } from '../../core/registry';
import { readRegistry, registryFields } from '../shared/fields/registry';
import { asItems, shownFor, type Operations } from './operation';

export const coverageFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getCoverage',
		options: [
			{
				name: 'Get Coverage',
				value: 'getCoverage',
				action: 'Get the coverage table',
				description: 'Which checks each tool has, lacks or has waived',
			},
		],
		displayOptions: shownFor('registry'),
	},
	...registryFields({ resource: ['registry'] }),
];

export const registryOperations: Operations = {
	async getCoverage({ context, guard, read }) {
		if (read('registrySource') === 'credential' && !guard.credential) {
			throw new ConfigurationError(
				'No credential is picked',
				'Set Store to "From Credential", and pick the credential that holds the registry.',
			);
		}
		const tools = coverage((await readRegistry(context, guard)).registry);
		const cells = tools.flatMap(({ controls }) => Object.values(controls));
		const gaps = cells.filter(({ status }) => status === 'gap').length;
		return asItems({ gaps, tools, markdown: coverageMarkdown(tools) });
	},
};
