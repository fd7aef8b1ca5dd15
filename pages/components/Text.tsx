import type { VNode } from 'preact';
import { splitUnseen } from '../visibleText';

function Blanks({ count }: { count: number }): VNode | null {
	return count ? <mark>{'␣'.repeat(count)}</mark> : null;
}

/** Untrusted text. Every character can be seen, and none can reorder the text around it. */
export function Text({ value }: { value: string }): VNode {
	let [start, end] = [0, value.length];
	while (value[start] === ' ') start++;
	while (end > start && value[end - 1] === ' ') end--;
	return (
		<bdi>
			<Blanks count={start} />
			{splitUnseen(value.slice(start, end)).map((piece) => {
				if (typeof piece === 'string') return piece;
				return piece.unseen === 'U+000A' ? [<mark>↵</mark>, '\n'] : <mark>{piece.unseen}</mark>;
			})}
			<Blanks count={value.length - end} />
		</bdi>
	);
}

/** What a person wrote: its emoji and line breaks are shown as typed. */
export function Prose({ value }: { value: string }): VNode {
	return <bdi>{value}</bdi>;
}
