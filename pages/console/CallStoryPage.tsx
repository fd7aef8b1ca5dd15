import type { VNode } from 'preact';
import { Value } from '../components/Value';
import type { AuditRow, Json } from '../../core';
import { describeCall, type CallSummary } from '../../core/operations';
import { Callout, Card, Row, Section, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose, Text } from '../components/Text';
import { OutcomeBadge } from './CallsPage';
import { Frame, link, type Framed } from './Frame';
import { reasonInWords, stepInWords } from './words';

function Step({ row }: { row: AuditRow }): VNode {
	const { message, error, approver, by, reason, notes = [] } = row.details;
	const reasons = [...row.validation_reasons, ...row.authz_reasons, ...(notes as string[])];
	const person = approver ?? by;
	return (
		<>
			<strong>{stepInWords(row)}</strong>
			{person && (
				<>
					{' '}
					by <Text value={String(person)} />
				</>
			)}
			{[message, error, reason].filter(Boolean).map((text) => (
				<blockquote>
					<Prose value={String(text)} />
				</blockquote>
			))}
			{reasons.map((text) => (
				<div class="muted">
					<Text value={reasonInWords(text)} />
				</div>
			))}
		</>
	);
}

interface Story {
	call: CallSummary;
	rows: AuditRow[];
	/** Where n8n's editor is, ending in a slash. */
	editorUrl: string;
}

export function CallStoryPage({ call, rows, editorUrl, ...framed }: Framed & Story): VNode {
	const { args, facts, result, erased } = describeCall(call, rows);
	const [workflow, execution] = [call.workflowId, call.executionId].map(encodeURIComponent);
	// MCP Server Trigger answers a call before its execution has an ID.
	const hasId = /^\d+$/.test(execution);
	const parts: Array<[string, Json]> = [
		['What was proposed', args],
		['What the approver was shown', facts],
		['The result', result],
	];
	const columns: Array<Column<AuditRow>> = [
		{ title: 'Time', cell: ({ timestamp }) => <Time at={Date.parse(timestamp)} /> },
		{ title: 'Step', cell: (row) => <Step row={row} /> },
	];
	return (
		<Frame {...framed} title={call.tool || 'A call that could not be read'} section="calls">
			{call.outcome === 'unknown' && call.key && (
				<Callout tone="warn">
					Nobody knows whether it took effect. <a href={link({ page: 'unknown' })}>Resolve it</a>
				</Callout>
			)}
			{erased && <Callout tone="plain">What this user sent and got has been erased.</Callout>}
			<Card>
				<header>
					<h2>
						<OutcomeBadge {...call} />
					</h2>
					<dl>
						<Row label="User">
							<a href={link({ page: 'calls', user: call.user })}>
								<Text value={call.user || 'none'} />
							</a>
						</Row>
						<Row label="Tenant">
							<Text value={call.tenant} />
						</Row>
						{call.environment && (
							<Row label="Environment">
								<Text value={call.environment} />
							</Row>
						)}
						<Row label="In n8n">
							<a href={`${editorUrl}workflow/${workflow}/executions/${hasId ? execution : ''}`}>
								{hasId ? `Execution ${execution}` : "The workflow's executions"}
							</a>
						</Row>
					</dl>
				</header>
				{parts.map(
					([title, value]) =>
						value !== null && (
							<Section title={title}>
								<Value value={value} />
							</Section>
						),
				)}
			</Card>
			<h2>Each step</h2>
			<Table
				caption="Each step"
				columns={columns}
				rows={rows}
				empty="Retention has removed this call's rows."
			/>
		</Frame>
	);
}
