import type { VNode } from 'preact';
import type { Claim } from '../../core';
import { describeClaim, LISTED } from '../../core/operations';
import { Button } from '../components/forms';
import { Callout, Card, Pager, Section, Time } from '../components/parts';
import { CallLink } from './CallLink';
import { ActionForm, Frame, link, ReasonField, type Framed } from './Frame';
import { Fields, Person } from './parts';

/** How long after its lease a request may still be on its way to the service. */
export const GRACE_MS = 600_000;

function UnknownCall({ claim, framed }: { claim: Claim; framed: Framed }): VNode {
	const { call, key, idempotencyKey, startedAt, leaseUntil, erased } = claim;
	const form = { framed, fields: { action: 'resolve', key } };
	// The next whole minute, since the page shows no seconds.
	const safeAt = Math.ceil((leaseUntil + GRACE_MS) / 60_000) * 60_000;
	const isTooEarly = framed.now < leaseUntil + GRACE_MS;
	return (
		<Card>
			<header>
				<h2>
					<CallLink call={call} />
				</h2>
				<p class="muted">
					For <Person name={call.caller.user} />, on <Time at={startedAt} brief />
					{call.testRun && ', in a test run'}
				</p>
				{claim.lapsesIfUnknown && (
					<Callout tone="warn">
						Its tool is not marked to run once, so a new message can send it again.
					</Callout>
				)}
			</header>
			<Section title="What was sent">
				{erased ? 'It has been erased.' : <Fields value={describeClaim(claim).args} />}
			</Section>
			<Section title="Ask the service about this idempotency key">
				<code>{idempotencyKey}</code>
			</Section>
			{framed.operator.mayAct && (
				<footer>
					<ActionForm {...form}>
						<ReasonField {...form} label="How do you know?" />
						<div class="choices">
							<Button name="outcome" value="succeeded">
								It took effect
							</Button>
							{!isTooEarly && (
								<Button name="outcome" value="released" kind="quiet">
									It had no effect
								</Button>
							)}
						</div>
						{isTooEarly && (
							<p class="muted">
								It may still reach the service. You can say that it had no effect from{' '}
								<Time at={safeAt} brief />.
							</p>
						)}
					</ActionForm>
				</footer>
			)}
		</Card>
	);
}

export function UnknownPage({ claims, ...framed }: Framed & { claims: Claim[] }): VNode {
	const after = claims.length === LISTED ? claims.at(-1)!.key : undefined;
	return (
		<Frame {...framed} title="Unknown calls" section="unknown">
			<p class="muted">
				These were sent, and no clear answer came. Ask the service about each, and say here what
				happened.
			</p>
			{claims.length === 0 && <p class="empty">Every call's outcome is known.</p>}
			{claims.map((claim) => (
				<UnknownCall claim={claim} framed={framed} />
			))}
			{after && <Pager next={link({ page: 'unknown', after })} />}
		</Frame>
	);
}
