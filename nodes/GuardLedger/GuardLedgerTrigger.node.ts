import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IPollFunctions,
} from 'n8n-workflow';
import { quietField, STORE_CREDENTIAL, storeField } from '../shared/fields/store';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { offerEvents, takeEvents } from './pollLog';

export class GuardLedgerTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Guard Ledger Trigger',
		name: 'guardLedgerTrigger',
		icon: { light: 'file:../icons/guardLedger.svg', dark: 'file:../icons/guardLedger.dark.svg' },
		group: ['trigger'],
		version: 1,
		description:
			'Start the workflow when a guarded call needs a person, or on every row of the log',
		defaults: { name: 'Guard Ledger Trigger' },
		subtitle: '={{ $parameter.events.join(", ") }}',
		polling: true,
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: STORE_CREDENTIAL,
		properties: [
			{
				displayName: 'Events',
				name: 'events',
				type: 'multiOptions',
				noDataExpression: true,
				required: true,
				default: ['unknown', 'unconfirmed', 'brokenChain'],
				options: [
					{ name: 'Approval About to Expire', value: 'expiring' },
					{ name: 'Audit Log Damaged', value: 'brokenChain' },
					{ name: 'Burst of Refusals', value: 'burst' },
					{
						name: 'Effect Not Confirmed',
						value: 'unconfirmed',
						description: 'A call ran, and failed a check',
					},
					{ name: 'Every Row', value: 'row', description: 'For shipping the log elsewhere' },
					{ name: 'Limit Reached', value: 'limit' },
					{
						name: 'Outcome Unknown',
						value: 'unknown',
						description: 'Nobody knows whether a call took effect',
					},
				],
			},
			storeField,
			quietField,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [
					{
						displayName: 'Burst: Refusals',
						name: 'burstRefusals',
						type: 'number',
						typeOptions: { minValue: 1, maxValue: 10_000 },
						default: 10,
					},
					{
						displayName: 'Burst: Within (Minutes)',
						name: 'burstMinutes',
						type: 'number',
						typeOptions: { minValue: 1 },
						default: 5,
					},
					{
						displayName: 'Expires Within (Minutes)',
						name: 'expiringMinutes',
						type: 'number',
						typeOptions: { minValue: 1 },
						default: 30,
					},
					{
						displayName: "Only This Workflow's Calls",
						name: 'ownCalls',
						type: 'boolean',
						default: false,
						description: 'Whether to leave out the rows of other workflows',
					},
				],
			},
		],
	};

	methods = { credentialTest: { testToolGuard } };

	async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
		return await offerEvents(this);
	}

	/** It runs in the execution that a poll started, so only now are the events safely handed over. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, () => takeEvents(this));
	}
}
