import type { VNode } from 'preact';
import { withoutSender } from '../../core';
import type { CallSummary } from '../../core/operations';
import { Button } from '../components/forms';
import { Callout, Card, Time } from '../components/parts';
import { Text } from '../components/Text';
import { personInWords } from '../names';
import { ActionForm, Frame, link, ReasonField, type Framed } from './Frame';
import { FindPerson } from './UpkeepPage';

/** `latest` has one call for each user that goes by the typed name. Each workflow names its own senders. */
export function ErasePage({
	typed,
	latest,
	...framed
}: Framed & { typed: string; latest: CallSummary[] }): VNode {
	const calls = latest.length > 0 || !typed ? latest : [{ user: typed, at: undefined }];
	return (
		<Frame {...framed} title="Erase a person" section="upkeep">
			<p class="muted">
				This removes their ID, their messages, what their calls sent and got, and the notes about
				those calls. It cannot be undone. n8n's own executions and your backups keep their copies.
			</p>
			<FindPerson user={typed} />
			{calls.map(({ user, at }) => {
				const form = { framed, fields: { action: 'erase', user } };
				const isEveryone = user.startsWith('workflow:') && user === withoutSender(user);
				return (
					<Card>
						<header>
							<h2>
								<Text value={personInWords(user)} />
							</h2>
							<p class="muted">
								{at ? (
									<>
										Their last call was on <Time at={at} brief />.{' '}
										<a href={link({ page: 'calls', user })}>Their calls</a>
									</>
								) : (
									<>
										No call in the log has this user ID, though the store may still know it. If it
										is a name,{' '}
										<a href={link({ page: 'calls', search: typed })}>find one of their calls</a>,
										and press Erase them there.
									</>
								)}
							</p>
							{isEveryone && (
								<Callout tone="warn">
									This workflow does not say who is calling, so this erases all its callers.
								</Callout>
							)}
						</header>
						{framed.operator.mayAct && (
							<footer>
								<ActionForm {...form}>
									<ReasonField {...form} label="Why?" />
									<Button kind="reject">Erase for good</Button>
								</ActionForm>
							</footer>
						)}
					</Card>
				);
			})}
		</Frame>
	);
}
