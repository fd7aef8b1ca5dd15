import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { namedValuesField } from '../shared/fields/facts';
import { laterStoreFields, STORE_CREDENTIAL } from '../shared/fields/store';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { verify } from './verify';

export class VerifyResult implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Verify Result',
		name: 'verifyResult',
		icon: { light: 'file:../icons/verifyResult.svg', dark: 'file:../icons/verifyResult.dark.svg' },
		group: ['transform'],
		version: 1,
		description: 'Check what a tool really did, and clean its result for the model',
		defaults: { name: 'Verify Result' },
		subtitle: 'outcome, output and effect',
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Not Confirmed', 'Confirmed'],
		credentials: STORE_CREDENTIAL,
		properties: [
			{
				displayName:
					'Set On Error of the side-effect node to "Continue (using error output)", and connect both of its outputs here',
				name: 'errorsNotice',
				type: 'notice',
				default: '',
			},
			namedValuesField({
				displayName: 'State After',
				name: 'stateAfter',
				placeholder: 'Add State',
				description:
					'For tools that declare an effect: each record looked up again after the call, named like its fact',
			}),
			...laterStoreFields,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					{
						displayName: 'Result From Node',
						name: 'resultNode',
						type: 'string',
						noDataExpression: true,
						default: '',
						placeholder: 'e.g. Refund',
						description:
							'The name of the side-effect node, if a lookup sits between it and this node',
					},
				],
			},
		],
	};

	methods = { credentialTest: { testToolGuard } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, () => verify(this));
	}
}
