import type { VNode } from 'preact';
import { Value } from '../components/Value';
import { Text } from '../components/Text';
import type { Claim } from '../../core';
import { describeClaim, LISTED } from '../../core/operations';
import { Button, Field } from '../components/forms';
import { Card, Pager, Section, Time } from '../components/parts';
import { ActionForm, Frame, link, type Framed, type Operator } from './Frame';

function UnknownCall({ claim, operator }: { claim: Claim; operator: Operator }): VNode {
	const { call, key, idempotencyKey, startedAt } = claim;
	return (
		<Card>
			<header>
				<h2>
					<Text value={call.tool} />
				</h2>
				<p class="muted">
					For <Text value={call.caller.user} />, at <Time at={startedAt} />
					{call.testRun && ', in a test run'}
				</p>
			</header>
			<Section title="What was sent">
				<Value value={describeClaim(claim).args} />
			</Section>
			<Section title="Ask the service about this idempotency key">
				<code>{idempotencyKey}</code>
			</Section>
			{operator.mayAct && (
				<footer>
					<ActionForm operator={operator} fields={{ action: 'resolve', key }}>
						<Field
							name="reason"
							label="How do you know?"
							hint="This goes into the log."
							required
							maxlength={1000}
						/>
						<div class="choices">
							<Button name="outcome" value="succeeded">
								It took effect
							</Button>
							<Button name="outcome" value="released" kind="quiet">
								It had no effect
							</Button>
						</div>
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
				These were sent, and no clear answer came. None is sent again until someone has checked with
				the service.
			</p>
			{claims.length === 0 && <p class="empty">Every call's outcome is known.</p>}
			{claims.map((claim) => (
				<UnknownCall claim={claim} operator={framed.operator} />
			))}
			{after && <Pager next={link({ page: 'unknown', after })} />}
		</Frame>
	);
}
