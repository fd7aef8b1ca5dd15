import type { INodeProperties } from 'n8n-workflow';
import { limitFields, shownFor } from './operation';

/** What a filter may be, where its name does not say. */
const EXAMPLES: Record<string, string> = {
	authz_decision: 'deny',
	authz_reasons: 'rule.large-refund',
	event: 'verify',
	outcome: 'refused',
	refusal_code: 'rule_denied',
	validation_decision: 'failed',
	validation_reasons: 'field.amount',
};

const FILTERS = {
	acting_user: 'User',
	agent_session_id: 'Session ID',
	authz_decision: 'Authorization Decision',
	authz_reasons: 'Authorization Reason',
	call_id: 'Call ID',
	event: 'Event',
	execution_id: 'Execution ID',
	input_hash: 'Input Hash',
	outcome: 'Outcome',
	output_hash: 'Output Hash',
	policy_version: 'Policy Version',
	refusal_code: 'Refusal Code',
	tenant_id: 'Tenant',
	tool_name: 'Tool',
	tool_version: 'Tool Version',
	trace_id: 'Trace ID',
	validation_decision: 'Validation Decision',
	validation_reasons: 'Validation Reason',
	workflow_id: 'Workflow ID',
};

const timeFilters: INodeProperties[] = [
	{
		displayName: 'From',
		name: 'from',
		type: 'dateTime',
		default: '',
		description: 'Rows from this time on',
	},
	{
		displayName: 'To',
		name: 'to',
		type: 'dateTime',
		default: '',
		description: 'Rows before this time',
	},
];

const fieldFilters = Object.entries(FILTERS).map(([name, displayName]): INodeProperties => ({
	displayName,
	name,
	type: 'string',
	default: '',
	placeholder: EXAMPLES[name] && `e.g. ${EXAMPLES[name]}`,
}));

function filters(options: INodeProperties[], ...operations: string[]): INodeProperties {
	return {
		displayName: 'Filters',
		name: 'filters',
		type: 'collection',
		placeholder: 'Add Filter',
		default: {},
		options: options.toSorted((a, b) => a.displayName.localeCompare(b.displayName)),
		displayOptions: shownFor('audit', ...operations),
	};
}

export const auditFields: INodeProperties[] = [
	{
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		default: 'getAll',
		options: [
			{
				name: 'Apply Retention',
				value: 'applyRetention',
				action: 'Remove old audit rows',
				description: 'Remove old rows, and leave a chain that still verifies',
			},
			{
				name: 'Export',
				value: 'export',
				action: 'Export the audit log',
				description: 'Write rows to a file',
			},
			{
				name: 'Get Head',
				value: 'getHead',
				action: 'Get the head of the audit log',
				description: 'Keep it elsewhere, so that a shortened log shows',
			},
			{ name: 'Get Many', value: 'getAll', action: 'Get many audit rows' },
			{ name: 'Get Timeline', value: 'getTimeline', action: 'Get the timeline of a trace' },
			{
				name: 'Get Top Refusals',
				value: 'getTopRefusals',
				action: 'Get the top refusals',
				description: 'The fields and rules that refuse most',
			},
			{
				name: 'Record Failure',
				value: 'recordFailure',
				action: 'Record a failed execution',
				description: 'After an Error Trigger: log the failure, and mark its running calls unknown',
			},
			{
				name: 'Verify',
				value: 'verify',
				action: 'Verify the audit log',
				description: 'Check that no row was edited, removed or moved',
			},
		],
		displayOptions: shownFor('audit'),
	},
	{
		displayName: 'Trace ID',
		name: 'traceId',
		type: 'string',
		required: true,
		default: '',
		displayOptions: shownFor('audit', 'getTimeline'),
	},
	{
		displayName: 'Keep (Days)',
		name: 'keepDays',
		type: 'number',
		typeOptions: { minValue: 1 },
		default: 400,
		description: 'Older rows are removed for good',
		displayOptions: shownFor('audit', 'applyRetention'),
	},
	{
		displayName: 'Expected Head',
		name: 'expectedHead',
		type: 'json',
		default: '',
		description:
			'A head from an earlier Get Head or Verify. Without one, rows cut from the end do not show.',
		displayOptions: shownFor('audit', 'verify'),
	},
	{
		displayName: 'Format',
		name: 'format',
		type: 'options',
		default: 'jsonl',
		options: [
			{ name: 'CSV', value: 'csv', description: 'Safe to open in a spreadsheet' },
			{ name: 'JSON Lines', value: 'jsonl' },
		],
		displayOptions: shownFor('audit', 'export'),
	},
	...limitFields(shownFor('audit', 'getAll', 'getTopRefusals')),
	filters([...timeFilters, ...fieldFilters], 'getAll', 'export'),
	filters(timeFilters, 'getTopRefusals'),
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		options: [
			{
				displayName: 'Continue After',
				name: 'cursor',
				type: 'number',
				default: 0,
				description: 'The "seq" of the last row of the page before',
			},
			{
				displayName: 'Oldest First',
				name: 'oldestFirst',
				type: 'boolean',
				default: false,
				description: 'Whether to start with the oldest row',
			},
		],
		displayOptions: shownFor('audit', 'getAll'),
	},
];
