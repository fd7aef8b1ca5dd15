import type { VNode } from 'preact';
import type { Json } from '../../core';
import { approvedBy, type Approval } from '../../core/operations';
import { Button, Field, Select } from '../components/forms';
import { Badge, Callout, Card, Pager, Row, Time, type Tone } from '../components/parts';
import { Text } from '../components/Text';
import { personInWords } from '../names';
import { timeLeft } from '../wording';
import { CallLink } from './CallLink';
import { ActionForm, Frame, link, ReasonField, typedIn, type Framed } from './Frame';
import { people, Person, valuesLine } from './parts';
import { codeInWords } from './words';

export interface OpenRequest {
	approval: Approval;
	/** Without what the tool keeps out of the log. */
	args: Json;
	standing: 'pending' | 'held' | 'stuck';
}

const STANDINGS: Record<OpenRequest['standing'], [string, Tone]> = {
	pending: ['Waiting', 'info'],
	held: ['Approved, Held by a Stop', 'warn'],
	stuck: ['Approved, Not Gone Through', 'warn'],
};

export function whoIsAwaited(approval: Approval): string[] {
	if (approval.delivery === 'inChat') return ['the user, in their chat'];
	if (approval.approvers.length === 0) return ['whoever has the link'];
	return approval.approvers.filter((person) => !approvedBy(approval).includes(person));
}

function Reassign({ approval, framed }: { approval: Approval; framed: Framed }): VNode {
	const form = { framed, fields: { action: 'reassign', id: approval.id } };
	const typed = typedIn(form);
	const awaited = approval.approvers.length > 1 ? whoIsAwaited(approval) : [];
	const options = awaited.map((person): [string, string] => [person, personInWords(person)]);
	return (
		<details open={typed !== undefined}>
			<summary>Ask someone else</summary>
			<ActionForm {...form}>
				<Field
					name="to"
					label="Who should decide?"
					hint="Their address."
					value={typed?.to}
					required
					exact
				/>
				{options.length > 0 && (
					<Select name="from" label="In place of" value={typed?.from} options={options} />
				)}
				<ReasonField {...form} label="Why?" />
				<Button>Reassign</Button>
			</ActionForm>
		</details>
	);
}

function Cancel({ approval, framed }: { approval: Approval; framed: Framed }): VNode {
	const form = { framed, fields: { action: 'revoke', id: approval.id } };
	return (
		<details open={typedIn(form) !== undefined}>
			<summary>Call it off</summary>
			<ActionForm {...form}>
				<ReasonField {...form} label="Why should it not run?" />
				<Button kind="reject">Do not run it</Button>
			</ActionForm>
		</details>
	);
}

function Request({ approval, args, standing, framed }: OpenRequest & { framed: Framed }): VNode {
	const { call, quorum, expiresAt, untold, outcome, delivery } = approval;
	const [words, tone] = STANDINGS[standing];
	const approvers = approvedBy(approval);
	return (
		<Card>
			<header>
				<h2>
					<CallLink call={call} /> <Badge tone={tone}>{words}</Badge>{' '}
					{call.testRun && <Badge tone="plain">Test</Badge>}
				</h2>
				<p>
					<Text value={valuesLine(args)} />
				</p>
				<dl>
					<Row label="For">
						<Person name={call.caller.user} />
					</Row>
					{standing === 'pending' && (
						<Row label="Waits for">
							<Text value={people(whoIsAwaited(approval))} />
						</Row>
					)}
					{approvers.length > 0 && (
						<Row label="Approved by">
							<Text
								value={
									people(approvers) + (quorum > 1 ? ` (${approvers.length} of ${quorum})` : '')
								}
							/>
						</Row>
					)}
					{standing === 'stuck' && (
						<Row label="Why not">
							{outcome?.refusal ? codeInWords(outcome.refusal.code) : 'No workflow has taken it up'}
						</Row>
					)}
					<Row label="Until">
						<Time at={expiresAt} brief />{' '}
						<span class="muted whole">{timeLeft(expiresAt - framed.now)}</span>
					</Row>
				</dl>
				{standing === 'pending' && Boolean(untold?.length) && (
					<Callout tone="warn">
						<Text value={`It has not been sent to ${people(untold!)} yet.`} />
					</Callout>
				)}
			</header>
			{framed.operator.mayAct && (
				<footer>
					{standing === 'pending' && delivery !== 'inChat' && (
						<Reassign approval={approval} framed={framed} />
					)}
					<Cancel approval={approval} framed={framed} />
				</footer>
			)}
		</Card>
	);
}

export function WaitingPage({
	requests,
	next,
	...framed
}: Framed & { requests: OpenRequest[]; next?: string }): VNode {
	return (
		<Frame {...framed} title="Waiting" section="waiting">
			<p class="muted">
				Calls that wait for an approver, or are approved and have not run. None runs after its time
				is up.
			</p>
			{requests.length === 0 && <p class="empty">No call is waiting.</p>}
			{requests.map((request) => (
				<Request {...request} framed={framed} />
			))}
			{next && <Pager next={link({ page: 'waiting', after: next })} />}
		</Frame>
	);
}
