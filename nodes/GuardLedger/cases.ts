import { Readable } from 'node:stream';
import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { CaseExport } from '../../core/operations';
import { filtersOf, shownFor, type Operations } from './operation';

export const caseFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'export',
		options: [
			{
				name: 'Export',
				value: 'export',
				action: 'Export recorded cases',
				description: 'The recorded calls and their registry, as files to try new rules on',
			},
		],
		displayOptions: shownFor('case'),
	},
	{
		displayName: 'Filters',
		name: 'filters',
		type: 'collection',
		placeholder: 'Add Filter',
		default: {},
		options: [
			{ displayName: 'Tenant', name: 'tenant', type: 'string', default: '' },
			{ displayName: 'Workflow ID', name: 'workflow', type: 'string', default: '' },
		],
		displayOptions: shownFor('case'),
	},
];

export const caseOperations: Operations = {
	async export(request) {
		const { helpers } = request.context;
		const cases = new CaseExport(request.guard.store, filtersOf(request));
		const lines = Readable.from(cases.lines(), { objectMode: false });
		const data = await helpers.prepareBinaryData(lines, 'cases.jsonl', 'application/x-ndjson');
		if (cases.count === 0) {
			throw new ConfigurationError(
				'No recorded case was found',
				'Turn on Watch Only, or Options > Record Cases, where the calls come in. Cases are kept for 7 days.',
			);
		}
		const text = Buffer.from(await cases.registry());
		const registry = await helpers.prepareBinaryData(text, 'tools.yaml', 'application/yaml');
		return [{ json: { cases: cases.count }, binary: { data, registry } }];
	},
};
