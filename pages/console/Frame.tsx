import { URLSearchParams } from 'node:url';
import type { ComponentChildren, VNode } from 'preact';
import { Text } from '../components/Text';
import type { Stop } from '../../core';
import { Hidden, PostForm } from '../components/forms';
import { Page } from '../components/Page';
import { Callout, type Tone } from '../components/parts';

/** Who is looking at the console. */
export interface Operator {
	name: string;
	mayAct: boolean;
	/** Proves that a form came from this console's own page. */
	token: string;
}

export interface Framed {
	operator: Operator;
	stops: Stop[];
	notice?: { tone: Tone; text: string };
}

const SECTIONS = {
	overview: 'Overview',
	calls: 'Calls',
	unknown: 'Unknown calls',
	addresses: 'Allowed addresses',
	stops: 'Stop switch',
};

export function link(query: Record<string, string | undefined>): string {
	const given = Object.entries(query).filter((entry): entry is [string, string] =>
		Boolean(entry[1]),
	);
	return `?${new URLSearchParams(given)}`;
}

export function stopInWords({ scope, name }: Stop): string {
	return scope === 'everything' ? 'Everything' : `The ${scope} ${name}`;
}

export function Frame(
	props: Framed & { title: string; section: keyof typeof SECTIONS; children: ComponentChildren },
): VNode {
	const { title, section, stops, notice, children } = props;
	const nav = Object.entries(SECTIONS).map(([page, label]) => ({
		label,
		href: link({ page }),
		current: page === section,
	}));
	return (
		<Page title={title} nav={nav} wide>
			{notice && <Callout tone={notice.tone}>{notice.text}</Callout>}
			{stops.length > 0 && section !== 'stops' && (
				<Callout tone="warn">
					<a href={link({ page: 'stops' })}>Stopped</a>:{' '}
					<Text value={stops.map(stopInWords).join('; ')} />
				</Callout>
			)}
			{children}
		</Page>
	);
}

/** Nothing, for a login that may only read. */
export function ActionForm(props: {
	operator: Operator;
	fields: Record<string, string>;
	children: ComponentChildren;
}): VNode | null {
	const { operator, fields, children } = props;
	return operator.mayAct ? (
		<PostForm>
			<Hidden fields={{ ...fields, token: operator.token }} />
			{children}
		</PostForm>
	) : null;
}
