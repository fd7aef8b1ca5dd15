import type { ComponentChildren, VNode } from 'preact';
import { DEFAULT_TENANT, isObject, valueAt, type Json, type Vote } from '../core';
import type { RequestView } from '../core/review';
import { Badge, Callout, Card, Row, Section, Time } from './components/parts';
import { Prose, Text } from './components/Text';
import { Value, ValueRows } from './components/Value';
import { nameInWords, pathInWords, personInWords } from './names';
import { explanationOf, relatedWarnings, stateAt, statusOf } from './status';
import { counted, timeLeft } from './wording';

export const VERDICTS: Record<Vote['verdict'], string> = {
	approve: 'approved',
	reject: 'rejected',
	edit: 'changed the values',
};

const IDENTITIES: Record<Vote['identifiedBy'], string> = {
	link: 'Identified by personal link',
	header: 'Identified by single sign-on',
	typed: 'Name as typed, not verified',
	chat: 'In their own chat',
	slack: 'Identified by Slack',
	telegram: 'Identified by Telegram',
};

interface Shown {
	request: RequestView;
	now: number;
}

export function Badges({ request, now }: Shown): VNode {
	const [label, tone] = statusOf(request, now);
	return (
		<p class="badges">
			<Badge tone={tone}>{label}</Badge>{' '}
			{request.subject === 'result' && <Badge tone="plain">Held result</Badge>}{' '}
			{request.testRun && <Badge tone="info">Test run</Badge>}
		</p>
	);
}

function Standing({ request, now }: Shown): VNode {
	const { expiresAt, approvals, quorum, stillNeeds = [], reopened, problem } = request;
	const state = stateAt(request, now);
	const why = explanationOf(request);
	return (
		<>
			{state === 'pending' && (
				<p class="muted">
					<strong>{timeLeft(expiresAt - now)}</strong>, until <Time at={expiresAt} /> · {approvals}{' '}
					of {counted(Math.max(quorum, approvals + Math.min(stillNeeds.length, 1)), 'approval')}
				</p>
			)}
			{state === 'pending' &&
				stillNeeds.map((people) => (
					<p class="muted">
						Still needs <Text value={people.join(' or ')} />
					</p>
				))}
			{relatedWarnings(request).map((warning) => (
				<Callout tone="warn">
					<Text value={warning} />
				</Callout>
			))}
			{request.testRun && (
				<Callout tone="info">
					This comes from a test run in the editor. Its effects can still be real.
				</Callout>
			)}
			{state === 'expired' && (
				<Callout tone="plain">
					This request expired at <Time at={expiresAt} />.
				</Callout>
			)}
			{why && (
				<Callout tone="plain">
					<Text value={why} />
				</Callout>
			)}
			{reopened && (
				<Callout tone="info">
					Reopened by <Text value={reopened.by} /> at <Time at={reopened.at} />, so it can be asked
					again: <Prose value={reopened.reason} />
				</Callout>
			)}
			{problem && (
				<Callout tone="bad">
					<Text value={problem} />
				</Callout>
			)}
		</>
	);
}

function Votes({ title, votes }: { title: string; votes: Vote[] }): VNode | null {
	if (votes.length === 0) return null;
	const lastEdit = votes.findLastIndex(({ verdict }) => verdict === 'edit');
	return (
		<Section title={title}>
			<ol class="votes">
				{votes.map(({ approver, verdict, at, identifiedBy, reason }, i) => (
					<li>
						<p>
							<strong>
								<Text value={approver} />
							</strong>{' '}
							{VERDICTS[verdict]}
							{verdict === 'approve' && i < lastEdit && (
								<>
									{' '}
									<Badge tone="plain">Set aside by a later change</Badge>
								</>
							)}
						</p>
						<p class="muted">
							<Time at={at} /> · {IDENTITIES[identifiedBy]}
						</p>
						{reason && (
							<blockquote>
								<Prose value={reason} />
							</blockquote>
						)}
					</li>
				))}
			</ol>
		</Section>
	);
}

function changedRows(before: Json | undefined, after: Json | undefined, path: string[]): VNode[] {
	if ((isObject(before) && isObject(after)) || (Array.isArray(before) && Array.isArray(after))) {
		return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
			changedRows(valueAt(before, [key]), valueAt(after, [key]), [...path, key]),
		);
	}
	if (before === after) return [];
	return [
		<Row label={<Text value={pathInWords(path.join('.'))} />}>
			<dl class="pair">
				<Row label="Asked">
					<Value value={before} />
				</Row>
				<Row label="Changed to">
					<Value value={after} />
				</Row>
			</dl>
		</Row>,
	];
}

/** For a list: what an approver has changed, in a few words. */
export function Changes({ request }: Pick<Shown, 'request'>): VNode {
	return (
		<div class="callout warn">
			<strong>Changed by an approver</strong>
			<dl class="changes">{changedRows(request.proposedArguments, request.arguments, [])}</dl>
		</div>
	);
}

function Subject({ request, now }: Shown): VNode {
	const { arguments: args, proposedArguments, subject, result } = request;
	const values = Object.keys(args).length ? (
		<Value value={args} />
	) : (
		<p class="muted">This call has no values.</p>
	);
	if (subject === 'result') {
		return (
			<>
				<Section title="The result that was held">
					<Value value={result} />
				</Section>
				<Section title="The call that already ran">{values}</Section>
			</>
		);
	}
	const changes = proposedArguments ? changedRows(proposedArguments, args, []) : [];
	const past = changes.length > 0 ? 'The call, as changed' : 'What was asked';
	// While a raise is to be confirmed, these are not the values that Approve would run.
	const runsAsShown = stateAt(request, now) === 'pending' && !request.raise;
	return (
		<>
			<Section title={runsAsShown ? 'What will happen if you approve' : past}>{values}</Section>
			{changes.length > 0 && (
				<Section title="Changed by an approver">
					<dl>{changes}</dl>
				</Section>
			)}
		</>
	);
}

function Requester({ request }: Pick<Shown, 'request'>): VNode {
	const { user, tenant, agent, chain } = request.requester;
	const rows = {
		User: personInWords(user),
		Tenant: tenant === DEFAULT_TENANT ? '' : tenant,
		Agent: agent,
		'Delegated through': chain.join(' → '),
	};
	return (
		<Section title="Who asked">
			<dl>
				{Object.entries(rows).map(
					([label, text]) =>
						text && (
							<Row label={label}>
								<Text value={text} />
							</Row>
						),
				)}
			</dl>
		</Section>
	);
}

/** All that is known of one request, with its children at its foot. */
export function RequestCard(props: Shown & { place: string; children?: ComponentChildren }): VNode {
	const { request, now, place, children } = props;
	const { tool, description, reasons, facts, votes } = request;
	const open = stateAt(request, now) === 'pending';
	return (
		<Card>
			<header>
				<Badges request={request} now={now} />
				<h2>
					{place && <span class="muted">{place} </span>}
					<Text value={nameInWords(tool)} />
				</h2>
				{description && (
					<p>
						<Text value={description.trim()} />
					</p>
				)}
				<Standing request={request} now={now} />
			</header>
			{!open && <Votes title="Recorded decision" votes={votes} />}
			<Subject request={request} now={now} />
			{request.message && (
				<Section title="They wrote">
					<blockquote>
						<Prose value={request.message} />
					</blockquote>
				</Section>
			)}
			{reasons.length > 0 && (
				<Section title={`Why it ${open ? 'needs' : 'needed'} approval`}>
					<ul>
						{reasons.map((reason) => (
							<li>
								<Text value={reason} />
							</li>
						))}
					</ul>
				</Section>
			)}
			{facts.length > 0 && (
				<Section title="From your systems">
					<ValueRows entries={facts.map(({ path, value }) => [pathInWords(path), value])} />
				</Section>
			)}
			<Requester request={request} />
			{open && <Votes title="Decisions so far" votes={votes} />}
			{children && <footer>{children}</footer>}
			<p class="reference">
				Request <Text value={request.id} /> · revision {request.revision}
			</p>
		</Card>
	);
}
