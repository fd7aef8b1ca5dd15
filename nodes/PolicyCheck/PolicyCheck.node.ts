import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { ConfigurationError, type Answer, type Host } from '../../core';
import { policyAdditions } from '../../core/registry';
import { workflowGraph } from '../internals';
import { arrivals, throughGate } from '../shared/admitInput';
import { lookupReader, namedValuesField, refreshCallerField } from '../shared/fields/facts';
import { moreField, onRequest } from '../shared/fields/more';
import { policyFields, RARE_POLICY_FIELDS, readPolicyForm } from '../shared/fields/policy';
import { reviewerOptions } from '../shared/fields/reviewer';
import { laterStoreFields, STORE_CREDENTIAL } from '../shared/fields/store';
import { openGate } from '../shared/openGate';
import { routeAnswers } from '../shared/routeAnswers';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { addReviewerField, INPUTS, reviewerOf } from './reviewer';
import {
	entryParametersField,
	getArgumentNames,
	getToolNames,
	previousParametersField,
} from './toolNames';

const NEEDS_APPROVAL = 2;
const REVIEWS_AT_ONCE = 4;

function outputOf(answer: Answer): number {
	if (answer.status !== 'passed') return 0;
	return answer.call.stage === 'allowed' ? 1 : NEEDS_APPROVAL;
}

function someoneIsAsked(context: IExecuteFunctions): boolean {
	const { name } = context.getNode();
	return Boolean(workflowGraph(context).connections[name]?.main?.[NEEDS_APPROVAL]?.length);
}

function checkSomeoneIsAsked(context: IExecuteFunctions): void {
	if (someoneIsAsked(context)) return;
	throw new ConfigurationError(
		'A call needs approval, and nothing is connected to Needs Approval',
		'Connect an Approval Gate there. Or, if nobody need be asked, set Ask a Person to "Only When a Rule Says So" on the tool.',
	);
}

export class PolicyCheck implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Policy Check',
		name: 'policyCheck',
		icon: { light: 'file:../icons/policyCheck.svg', dark: 'file:../icons/policyCheck.dark.svg' },
		group: ['transform'],
		version: 1,
		description: 'Allow a tool call, deny it or ask a person, by who asks and by your rules',
		defaults: { name: 'Policy Check' },
		subtitle: 'identity, rules and limits',
		inputs: INPUTS,
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Refused', 'Allowed', 'Needs Approval'],
		credentials: STORE_CREDENTIAL,
		properties: [
			namedValuesField({
				displayName: 'Facts',
				name: 'facts',
				placeholder: 'Add Fact',
				description: 'Records from your own lookups. Rules read one named "order" as facts.order.',
			}),
			...policyFields.filter(({ name }) => !RARE_POLICY_FIELDS.includes(name)),
			addReviewerField,
			moreField,
			...policyFields.filter(({ name }) => RARE_POLICY_FIELDS.includes(name)).flatMap(onRequest),
			entryParametersField,
			previousParametersField,
			...laterStoreFields,
			{
				displayName: 'Options',
				name: 'options',
				type: 'collection',
				placeholder: 'Add Option',
				default: {},
				options: [refreshCallerField, ...reviewerOptions],
			},
		],
	};

	methods = { credentialTest: { testToolGuard }, loadOptions: { getToolNames, getArgumentNames } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, async () => {
			const guard = await openGate(this);
			const additions = policyAdditions(readPolicyForm(this));
			const lookedUp = lookupReader(this);
			const arrived = await arrivals(this, (index) => lookedUp(index).facts);
			const canAsk = someoneIsAsked(this);
			const host: Host = {
				additions,
				canAsk: () => canAsk,
				reviewer: reviewerOf(this, (index) => arrived[index].from[0], canAsk),
				callsAtOnce: REVIEWS_AT_ONCE,
				facts: ({ call, index }) => ({ call, ...lookedUp(arrived[index].from[0]) }),
			};
			const routed = await throughGate(guard, host, arrived, 'policy');
			if (routed.some(({ answer }) => outputOf(answer) === NEEDS_APPROVAL))
				checkSomeoneIsAsked(this);
			return await routeAnswers(this, guard, routed, {
				count: 3,
				of: outputOf,
			});
		});
	}
}
