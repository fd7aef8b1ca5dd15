import { createContext, type ComponentChildren, type VNode } from 'preact';
import { timeInWords, zonedTime } from '../times';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

interface Parent {
	children?: ComponentChildren;
}

export function Badge({ tone, children }: Parent & { tone: Tone }): VNode {
	return <span class={`badge ${tone}`}>{children}</span>;
}

export function Callout({ tone, children }: Parent & { tone: Tone }): VNode {
	return (
		<p class={`callout ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
			{children}
		</p>
	);
}

/** Each child is a padded band of it: a `header`, a `Section` or a `footer`. */
export function Card({ children }: Parent): VNode {
	return <article>{children}</article>;
}

/** Its heading is of the third level, so the card needs an `h2`. */
export function Section({ title, children }: Parent & { title: string }): VNode {
	return (
		<section>
			<h3>{title}</h3>
			{children}
		</section>
	);
}

/** One line of a `dl`. A `group` holds another `dl`, and is indented. */
export function Row(props: Parent & { label: ComponentChildren; group?: boolean }): VNode {
	return (
		<div class={props.group ? 'group' : undefined}>
			<dt>{props.label}</dt>
			<dd>{props.children}</dd>
		</div>
	);
}

export function Fold({ summary, children }: Parent & { summary: string }): VNode {
	return (
		<details>
			<summary>{summary}</summary>
			{children}
		</details>
	);
}

/** The zone of every `Time` on a page. */
export const Zone = createContext('UTC');

/** It names the zone, unless it is `brief`. */
export function Time({ at, brief }: { at: number; brief?: boolean }): VNode {
	return (
		<time datetime={new Date(at).toISOString()}>
			<Zone.Consumer>{(zone) => (brief ? timeInWords : zonedTime)(at, zone)}</Zone.Consumer>
		</time>
	);
}

export function Pager(props: Parent & { previous?: string; next?: string }): VNode {
	return (
		<nav class="pager" aria-label="Pages">
			{props.previous ? <a href={props.previous}>← Previous</a> : <span />}
			<span class="muted">{props.children}</span>
			{props.next ? <a href={props.next}>Next →</a> : <span />}
		</nav>
	);
}
