import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { getToolNames } from '../shared/fields/registry';
import { STORE_CREDENTIAL } from '../shared/fields/store';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { describeTools } from './describeTools';
import { properties } from './properties';
import { validate } from './validate';

export class ValidateToolCall implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Validate Tool Call',
		name: 'validateToolCall',
		icon: {
			light: 'file:../icons/validateToolCall.svg',
			dark: 'file:../icons/validateToolCall.dark.svg',
		},
		group: ['transform'],
		version: 1,
		description: 'Refuse a tool call that is not on your list or does not fit its schema',
		defaults: { name: 'Validate Tool Call' },
		// Policy Check's list of tools looks for this name, which n8n would swap for the action's.
		skipNameGeneration: true,
		subtitle:
			'={{ $parameter.operation === "describeTools" ? "describe tools" : "allowlist and schema" }}',
		inputs: [NodeConnectionTypes.Main],
		outputs: `={{ $parameter.operation === 'describeTools' ? [{ type: 'main' }] : [{ type: 'main', displayName: 'Refused' }, { type: 'main', displayName: 'Valid' }] }}`,
		credentials: STORE_CREDENTIAL,
		properties,
	};

	methods = { credentialTest: { testToolGuard }, loadOptions: { getToolNames } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const operation =
			this.getNodeParameter('operation', 0) === 'describeTools' ? describeTools : validate;
		return await withNodeErrors(this, () => operation(this));
	}
}
