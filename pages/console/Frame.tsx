import { URLSearchParams } from 'node:url';
import type { ComponentChildren, VNode } from 'preact';
import type { Stop } from '../../core';
import { Field, Hidden, PostForm } from '../components/forms';
import { Page } from '../components/Page';
import { Callout, type Tone } from '../components/parts';
import { Text } from '../components/Text';
import { nameInWords, personInWords } from '../names';
import { zoneInWords } from '../times';
import { CONSOLE_STYLES } from './styles';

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
	now: number;
	timeZone: string;
	notice?: { tone: Tone; text: string };
	/** If not, no page may say that all is well. */
	isUpToDate?: boolean;
	/** A form that was turned down, so that what was typed in it is not lost. */
	turnedDown?: Record<string, string>;
}

const SECTIONS = {
	overview: 'Overview',
	calls: 'Calls',
	waiting: 'Waiting',
	unknown: 'Unknown calls',
	addresses: 'Allowed addresses',
	stops: 'Stop switch',
	upkeep: 'Upkeep',
};

export const REASON_LENGTH = 1000;

export function link(query: Record<string, string | undefined>): string {
	const given = Object.entries(query).filter((entry): entry is [string, string] =>
		Boolean(entry[1]),
	);
	return `?${new URLSearchParams(given)}`;
}

export function targetInWords({ scope, name }: Pick<Stop, 'scope' | 'name'>): string {
	return scope === 'tool' ? nameInWords(name) : scope === 'user' ? personInWords(name) : name;
}

export function stopInWords(stop: Stop): string {
	if (stop.scope === 'everything') return 'Everything';
	return `${stop.scope === 'user' ? 'Calls for' : `The ${stop.scope}`} ${targetInWords(stop)}`;
}

export function Frame(
	props: Framed & { title: string; section: keyof typeof SECTIONS; children: ComponentChildren },
): VNode {
	const { title, section, stops, notice, timeZone, children } = props;
	const nav = Object.entries(SECTIONS).map(([page, label]) => ({
		label,
		href: link({ page }),
		current: page === section,
	}));
	return (
		<Page title={title} nav={nav} wide>
			<style dangerouslySetInnerHTML={{ __html: CONSOLE_STYLES }} />
			{notice && (
				<Callout tone={notice.tone}>
					<Text value={notice.text} />
				</Callout>
			)}
			{stops.length > 0 && section !== 'stops' && (
				<Callout tone="warn">
					<a href={link({ page: 'stops' })}>Stopped</a>:{' '}
					<Text value={stops.map(stopInWords).join('; ')} />
				</Callout>
			)}
			{children}
			<p class="reference">Times and days are in {zoneInWords(timeZone)}.</p>
		</Page>
	);
}

interface Acting {
	framed: Framed;
	/** What the form is about. */
	fields: Record<string, string>;
}

/** What was typed in this very form, if it has just been turned down. */
export function typedIn({
	framed: { turnedDown },
	fields,
}: Acting): Record<string, string> | undefined {
	const isThis = Object.entries(fields).every(([name, value]) => turnedDown?.[name] === value);
	return isThis ? turnedDown : undefined;
}

/** Nothing, for a login that may only read. */
export function ActionForm(props: Acting & { children: ComponentChildren }): VNode | null {
	const { operator } = props.framed;
	return operator.mayAct ? (
		<PostForm>
			<Hidden fields={{ ...props.fields, token: operator.token }} />
			{props.children}
		</PostForm>
	) : null;
}

export function ReasonField({ label, ...acting }: Acting & { label: string }): VNode {
	return (
		<Field
			name="reason"
			label={label}
			hint="This goes into the log."
			value={typedIn(acting)?.reason?.slice(0, REASON_LENGTH)}
			maxlength={REASON_LENGTH}
			required
		/>
	);
}
