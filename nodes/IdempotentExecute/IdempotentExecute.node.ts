import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { namedValuesField, refreshCallerField } from '../shared/fields/facts';
import { laterStoreFields, STORE_CREDENTIAL } from '../shared/fields/store';
import { guardRunStart } from '../shared/guardRunStart';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { DEFAULT_WAIT_SECONDS, MAX_WAIT_SECONDS } from './claimInput';
import { runNextNodes } from './runNextNodes';
import { runSubWorkflow } from './runSubWorkflow';

guardRunStart();

const subWorkflow = { show: { '/mode': ['subWorkflow'] } };

export class IdempotentExecute implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Idempotent Execute',
		name: 'idempotentExecute',
		icon: {
			light: 'file:../icons/idempotentExecute.svg',
			dark: 'file:../icons/idempotentExecute.dark.svg',
		},
		group: ['transform'],
		version: 1,
		description: 'Check a tool call one last time, and run it at most once',
		defaults: { name: 'Idempotent Execute' },
		subtitle:
			'={{ $parameter.mode === "subWorkflow" ? "run a sub-workflow once" : "run the next nodes once" }}',
		inputs: [NodeConnectionTypes.Main],
		outputs: `={{ ($parameter.mode === 'subWorkflow' ? ['Refused', 'Not Confirmed', 'Confirmed'] : ['Refused', 'Run', 'Duplicate']).map((displayName) => ({ type: 'main', displayName })) }}`,
		credentials: STORE_CREDENTIAL,
		properties: [
			{
				displayName: 'Run',
				name: 'mode',
				type: 'options',
				noDataExpression: true,
				default: 'nextNodes',
				options: [
					{
						name: 'The Next Nodes',
						value: 'nextNodes',
						description: 'Put the side effect after Run, and Verify Result after it',
					},
					{
						name: 'A Sub-Workflow',
						value: 'subWorkflow',
						description: 'This node runs it and checks its result',
					},
				],
			},
			{
				displayName:
					'Connect your side effect to Run, and Verify Result after it. The checked arguments are in {{ $json.toolCall.args }}. Items on the other outputs must not be acted on.',
				name: 'nextNodesNotice',
				type: 'notice',
				default: '',
				displayOptions: { show: { mode: ['nextNodes'] } },
			},
			{
				displayName: 'Workflow',
				name: 'workflow',
				type: 'workflowSelector',
				default: '',
				required: true,
				description:
					'Gets one item with toolCall. Its last node gives the result. It must not wait.',
				displayOptions: subWorkflow,
			},
			namedValuesField({
				displayName: 'Facts',
				name: 'facts',
				placeholder: 'Add Fact',
				description:
					'The facts as they are now. A call that waited for approval needs them from a second lookup.',
			}),
			...laterStoreFields,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					refreshCallerField,
					{
						displayName: 'State After Workflow',
						name: 'stateWorkflow',
						type: 'workflowSelector',
						default: '',
						description:
							'For tools that declare an effect. It runs after the call, and gives one item whose fields are named like the facts.',
						displayOptions: subWorkflow,
					},
					{
						displayName: 'Wait for Running Duplicate (Seconds)',
						name: 'waitSeconds',
						type: 'number',
						typeOptions: { minValue: 0, maxValue: MAX_WAIT_SECONDS },
						default: DEFAULT_WAIT_SECONDS,
						description: 'How long a second delivery waits for the result of the first',
					},
				],
			},
		],
	};

	methods = { credentialTest: { testToolGuard } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const run = this.getNodeParameter('mode', 0) === 'subWorkflow' ? runSubWorkflow : runNextNodes;
		return await withNodeErrors(this, () => run(this));
	}
}
