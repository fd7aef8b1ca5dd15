import { isDeepStrictEqual } from 'node:util';
import type { VNode } from 'preact';
import { DEFAULT_TENANT, type AuditRow, type Json } from '../../core';
import { describeCall, flatFields, needsChecking, type CallSummary } from '../../core/operations';
import { Button } from '../components/forms';
import { Callout, Card, Row, Section, Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose, Text } from '../components/Text';
import { Value } from '../components/Value';
import { pathInWords, personInWords } from '../names';
import { OutcomeBadge, why } from './CallsPage';
import { ActionForm, Frame, link, ReasonField, type Framed } from './Frame';
import { Fields, people, toolInWords } from './parts';
import { reasonInWords, stepInWords } from './words';

function Step({ row, wasApproved }: { row: AuditRow; wasApproved: boolean }): VNode {
	const { message, error, approver, approvers, to, by, reason, notes = [] } = row.details;
	const reasons = [...row.validation_reasons, ...row.authz_reasons, ...(notes as string[])];
	const named = [to ?? approvers ?? []].flat() as string[];
	const person = approver ?? by;
	const isHeld = wasApproved && row.refusal_code === 'stopped';
	return (
		<>
			<strong>{isHeld ? 'Held by a stop' : stepInWords(row)}</strong>
			{named.length > 0 && <Text value={`: ${people(named)}`} />}
			{person && [
				named.length > 0 ? ', by ' : ' by ',
				<Text value={personInWords(String(person))} />,
			]}
			{(isHeld ? [] : [message, error, reason]).filter(Boolean).map((text) => (
				<blockquote>
					<Prose value={String(text)} />
				</blockquote>
			))}
			{reasons
				.map(reasonInWords)
				.filter(Boolean)
				.map((text) => (
					<div class="muted">
						<Text value={text} />
					</div>
				))}
		</>
	);
}

function Changes({ proposed, edited }: CallSummary): VNode {
	const [before, after] = [proposed, edited].map((args) => new Map(flatFields(args)));
	const paths = [...new Set([...before.keys(), ...after.keys()])];
	return (
		<dl>
			{paths
				.filter((path) => !isDeepStrictEqual(before.get(path), after.get(path)))
				.map((path) => (
					<Row label={<Text value={pathInWords(path)} />}>
						from <Value value={before.get(path)} /> to <Value value={after.get(path)} />
					</Row>
				))}
		</dl>
	);
}

function About({ call, editorUrl, framed }: Story & { framed: Framed }): VNode {
	const { user, tenant, environment, erased } = call;
	const [workflow, execution] = [call.workflowId, call.executionId].map(encodeURIComponent);
	// MCP Server Trigger answers a call before its execution has an ID.
	const hasId = /^\d+$/.test(execution);
	return (
		<dl>
			<Row label="When">
				<Time at={call.at} brief />
			</Row>
			<Row label="For">
				<Text value={personInWords(user) || 'nobody'} />
				{user && !erased && (
					<div class="links">
						<a href={link({ page: 'calls', user })}>Their calls</a>
						{framed.operator.mayAct && [
							<a href={link({ page: 'stops', user })}>Stop them</a>,
							<a href={link({ page: 'erase', user })}>Erase them</a>,
						]}
					</div>
				)}
			</Row>
			{tenant && tenant !== DEFAULT_TENANT && (
				<Row label="Tenant">
					<Text value={tenant} />
				</Row>
			)}
			{environment && (
				<Row label="Environment">
					<Text value={environment} />
				</Row>
			)}
			<Row label="In n8n">
				<a href={`${editorUrl}workflow/${workflow}/executions/${hasId ? execution : ''}`}>
					{hasId ? `Execution ${execution}` : "The workflow's executions"}
				</a>
			</Row>
		</dl>
	);
}

interface Story {
	call: CallSummary;
	/** Where n8n's editor is, ending in a slash. */
	editorUrl: string;
}

export function CallStoryPage({ call, editorUrl, ...framed }: Framed & Story): VNode {
	const { facts, result } = describeCall(call);
	const rows = [...call.borrowed, ...call.rows].sort((a, b) => a.seq - b.seq);
	const approvedAt = call.rows.find(({ outcome }) => outcome === 'approved')?.seq ?? Infinity;
	const columns: Array<Column<AuditRow>> = [
		{ title: 'Time', cell: ({ timestamp }) => <Time at={Date.parse(timestamp)} brief /> },
		{ title: 'Step', cell: (row) => <Step row={row} wasApproved={row.seq > approvedAt} /> },
	];
	const part = (title: string, value: Json): VNode | false =>
		value !== null && (
			<Section title={title}>
				<Fields value={value} />
			</Section>
		);
	const checking = { framed, fields: { action: 'checked', id: call.id } };
	return (
		<Frame {...framed} title={toolInWords(call.tool)} section="calls">
			{call.outcome === 'unknown' && call.key && (
				<Callout tone="warn">
					Nobody knows whether it took effect. <a href={link({ page: 'unknown' })}>Resolve it</a>
				</Callout>
			)}
			{call.erased && <Callout tone="plain">What this user sent and got has been erased.</Callout>}
			<Card>
				<header>
					<h2>
						<OutcomeBadge call={call} stops={framed.stops} />
					</h2>
					<p class="muted">
						<Text value={why(call)} />
					</p>
					<About call={call} editorUrl={editorUrl} framed={framed} />
				</header>
				{call.asked && (
					<Section title="The message that led to it">
						<blockquote>
							<Prose value={call.asked} />
						</blockquote>
					</Section>
				)}
				{part('What was proposed', call.proposed)}
				{call.edited !== undefined && (
					<Section title="What an approver changed">
						<Changes {...call} />
					</Section>
				)}
				{part('What the approver was shown', facts)}
				{part('The result', result)}
				{needsChecking(call) && framed.operator.mayAct && (
					<footer>
						<ActionForm {...checking}>
							<p>Look it up in the service, and put right what is wrong there.</p>
							<ReasonField {...checking} label="What did you find?" />
							<Button>Mark as checked</Button>
						</ActionForm>
					</footer>
				)}
			</Card>
			<h2>Each step</h2>
			<Table caption="Each step" columns={columns} rows={rows} empty="" />
		</Frame>
	);
}
