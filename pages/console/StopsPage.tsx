import type { VNode } from 'preact';
import type { Stop } from '../../core';
import { Button } from '../components/forms';
import { Time } from '../components/parts';
import { Table, type Column } from '../components/Table';
import { Prose } from '../components/Text';
import { revealUnseen } from '../visibleText';
import {
	ActionForm,
	Frame,
	ReasonField,
	stopInWords,
	targetInWords,
	typedIn,
	type Framed,
} from './Frame';
import { Name, Person, shortened } from './parts';

const GROUPS = { tool: 'A tool', user: 'A recent user', tenant: 'A tenant' };

interface Choices {
	choices: Record<keyof typeof GROUPS, string[]>;
	/** The user whose call the operator came from. */
	user?: string;
}

function Target({ choices, user, picked }: Choices & { picked?: string }): VNode {
	const option = (value: string, words: string): VNode => (
		<option value={value} selected={value === (picked ?? (user && `user:${user}`))}>
			{revealUnseen(shortened(words, 80), (name) => `[${name}]`)}
		</option>
	);
	const group = (scope: keyof typeof GROUPS): VNode | false => {
		const names = [...new Set([...(scope === 'user' && user ? [user] : []), ...choices[scope]])];
		const words = names.map((name) => targetInWords({ scope, name }));
		// Two that read alike are shown as the log has them.
		const shown = (i: number): string =>
			words.indexOf(words[i]) === words.lastIndexOf(words[i]) ? words[i] : names[i];
		return (
			names.length > 0 && (
				<optgroup label={GROUPS[scope]}>
					{names.map((name, i) => option(`${scope}:${name}`, shown(i)))}
				</optgroup>
			)
		);
	};
	return (
		<label class="field">
			<strong>What should stop?</strong>
			<select name="target" required>
				<option value="">Pick one</option>
				{option('everything:', 'Everything')}
				{(['tool', 'user', 'tenant'] as const).map(group)}
			</select>
		</label>
	);
}

export function StopsPage({ choices, user, ...framed }: Framed & Choices): VNode {
	const { operator, stops } = framed;
	const columns: Array<Column<Stop>> = [
		{ title: 'Stopped', cell: (stop) => <Name value={stopInWords(stop)} /> },
		{ title: 'Since', cell: ({ at }) => <Time at={at} brief /> },
		{ title: 'By', cell: ({ by }) => <Person name={by} /> },
		{ title: 'Why', cell: ({ reason }) => <Prose value={reason} /> },
	];
	const lift: Column<Stop> = {
		title: 'Lift',
		cell: ({ scope, name }) => (
			<ActionForm framed={framed} fields={{ action: 'start', target: `${scope}:${name}` }}>
				<Button kind="quiet">Start again</Button>
			</ActionForm>
		),
	};
	const form = { framed, fields: { action: 'stop' } };
	return (
		<Frame {...framed} title="Stop switch" section="stops">
			<p class="muted">
				A stop holds from the next call on, on every worker. Calls that already wait for an approver
				go on waiting. Once it is lifted they can run, in a chat with the user's next message.
			</p>
			<Table
				caption="What is stopped"
				columns={operator.mayAct ? [...columns, lift] : columns}
				rows={stops}
				empty="Nothing is stopped."
			/>
			{operator.mayAct && (
				<div class="send">
					<ActionForm {...form}>
						<div class="filters">
							<Target choices={choices} user={user} picked={typedIn(form)?.target} />
							<ReasonField {...form} label="Why?" />
						</div>
						<div class="choices">
							<Button kind="reject">Stop</Button>
						</div>
					</ActionForm>
				</div>
			)}
		</Frame>
	);
}
