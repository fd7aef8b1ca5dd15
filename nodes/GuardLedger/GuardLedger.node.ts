import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeType,
	INodeTypeDescription,
	ISupplyDataFunctions,
	SupplyData,
} from 'n8n-workflow';
import { ConfigurationError, messageOf, StoreInDoubt } from '../../core';
import { sweep } from '../../core/operations';
import { openChosenStore, quietField, STORE_CREDENTIAL, storeField } from '../shared/fields/store';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { addressFields, addressOperations } from './allowedAddress';
import { approvalFields, approvalOperations } from './approval';
import { auditOperations } from './audit';
import { auditFields } from './auditFields';
import { callFields, callOperations } from './call';
import { caseFields, caseOperations } from './cases';
import { claimFields, claimOperations } from './claim';
import { asItems, asText, type Operations } from './operation';
import { pretendModel } from './pretendModel';
import { receiptFields, withReceipts } from './receipt';
import { coverageFields, registryOperations } from './registry';
import { selfCheckFields, selfCheckOperations } from './selfCheck';
import { stopFields, stopOperations } from './stopSwitch';
import { storeCareFields, storeCareOperations } from './storeCare';

const RESOURCES: Record<string, Operations> = {
	address: addressOperations,
	approval: approvalOperations,
	audit: auditOperations,
	case: caseOperations,
	call: callOperations,
	claim: claimOperations,
	registry: registryOperations,
	selfCheck: selfCheckOperations,
	stop: stopOperations,
	store: storeCareOperations,
};

export class GuardLedger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Guard Ledger',
		name: 'guardLedger',
		icon: { light: 'file:../icons/guardLedger.svg', dark: 'file:../icons/guardLedger.dark.svg' },
		group: ['transform'],
		version: 1,
		description: 'See what the agents did, resolve unknown calls, and stop or start tools',
		defaults: { name: 'Guard Ledger' },
		subtitle:
			'={{ $parameter.resource === "selfCheck" ? "self-check" : $parameter.operation.replace("getAll", "getMany").replace("settle", "resolve").replace(/[A-Z]/g, (letter) => " " + letter.toLowerCase()) + ": " + $parameter.resource.replace("claim", "run-once call") }}',
		inputs: "={{ $parameter.operation === 'pretendModel' ? [] : ['main'] }}",
		// Spelt out, the type would put this node in the editor's list of real models.
		outputs:
			"={{ $parameter.operation === 'pretendModel' ? ['ai_' + 'languageModel'] : ['main'] }}",
		credentials: STORE_CREDENTIAL,
		properties: [
			storeField,
			quietField,
			{
				displayName: 'Resource',
				name: 'resource',
				type: 'options',
				noDataExpression: true,
				default: 'audit',
				options: [
					{ name: 'Allowed Address', value: 'address' },
					{ name: 'Approval', value: 'approval' },
					{ name: 'Audit Log', value: 'audit' },
					{ name: 'Call', value: 'call' },
					{ name: 'Receipt', value: 'receipt' },
					{ name: 'Recorded Case', value: 'case' },
					{ name: 'Registry', value: 'registry' },
					{ name: 'Run-Once Call', value: 'claim' },
					{ name: 'Self-Check', value: 'selfCheck' },
					{ name: 'Stop Switch', value: 'stop' },
					{ name: 'Store', value: 'store' },
				],
			},
			...auditFields,
			...callFields,
			...receiptFields,
			...claimFields,
			...stopFields,
			...addressFields,
			...storeCareFields,
			...approvalFields,
			...caseFields,
			...coverageFields,
			...selfCheckFields,
		],
	};

	methods = { credentialTest: { testToolGuard } };

	async supplyData(this: ISupplyDataFunctions, index: number): Promise<SupplyData> {
		return await withNodeErrors(this, async () => pretendModel(this, index));
	}

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, async () => {
			const [resource, name] = [
				this.getNodeParameter('resource', 0),
				this.getNodeParameter('operation', 0),
			];
			if (resource === 'receipt') return [withReceipts(this)];
			const operation = RESOURCES[resource]?.[name];
			if (!operation) throw new ConfigurationError(`"${resource}" has no operation "${name}"`);
			const guard = await openChosenStore(this);
			// A store in doubt can still be read, which is how a person finds what it has forgotten.
			await sweep(guard).catch((error) =>
				error instanceof StoreInDoubt ? undefined : Promise.reject(error),
			);

			const output: INodeExecutionData[] = [];
			const failures: unknown[] = [];
			for (const index of this.getInputData().keys()) {
				const read = <Value>(parameter: string, fallback?: Value): Value =>
					this.getNodeParameter(parameter, index, fallback ?? '') as Value;
				const text = (parameter: string): string => asText(read(parameter));
				const items = await operation({ context: this, guard, index, read, text }).catch(
					(error) => {
						failures.push(error);
						return asItems({ error: messageOf(error) });
					},
				);
				for (const item of items) output.push({ ...item, pairedItem: { item: index } });
			}
			// Only now, so that one item which is refused does not hold up the others.
			if (failures.length > 0 && !this.continueOnFail()) throw failures[0];
			return [output];
		});
	}
}
