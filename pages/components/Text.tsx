import type { ComponentChildren, VNode } from 'preact';
import { splitUnseen } from '../visibleText';

const AS_TYPED = new RegExp('(\\n|\\p{RGI_Emoji})', 'v');

function marked(text: string): ComponentChildren {
	return splitUnseen(text).map((piece) => {
		if (typeof piece === 'string') return piece;
		return piece.unseen === 'U+000A' ? [<mark>↵</mark>, '\n'] : <mark>{piece.unseen}</mark>;
	});
}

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
			{marked(value.slice(start, end))}
			<Blanks count={value.length - end} />
		</bdi>
	);
}

/** What a person wrote: its emoji and line breaks are shown as typed. */
export function Prose({ value }: { value: string }): VNode {
	const pieces = value.split(AS_TYPED);
	return <bdi>{pieces.map((piece, i) => (i % 2 ? piece : marked(piece)))}</bdi>;
}
