/** Something visible takes the place of what is removed, so that its neighbours cannot join up. */
export const REMOVED = '[removed]';

const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const MARKDOWN_COMMENT = /^ {0,3}\[[^\]\n]{1,20}\]: ?(?:#|<>) .*/gm;
const TAG = /<(\/?)([a-z][\w-]{0,30})([\s/][^<>]*)?>/gi;
const HIDING =
	/\shidden(?=[\s=/]|$)|display\s{0,8}:\s{0,8}none|visibility\s{0,8}:\s{0,8}hidden|(?:font-size|opacity)\s{0,8}:\s{0,8}0(?!\.?\d)|(?:left|top|text-indent)\s{0,8}:\s{0,8}-\d{4}/i;
const NEVER_SHOWN = ['script', 'style'];
const WITHOUT_CONTENT = ['img', 'input', 'br', 'hr', 'meta', 'link'];

const DELIMITER =
	/<[|｜][\w▁ ]{1,40}[|｜]>|\[\/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)\]|<<\/?SYS>>|<\/?(?:system(?:[_-](?:prompt|message|reminder))?|assistant|(?:start|end)_of_turn|(?:tool|function)[_-](?:results?|response|output|calls?|use)|untrusted[_-][\w-]{1,60})>/gi;

type Span = [start: number, end: number];

/** One pass over the tags, with a stack for each name. */
function hiddenSpans(text: string): Span[] {
	const spans: Span[] = [];
	const open = new Map<string, Array<{ start: number; hidden: boolean }>>();
	for (const { 0: tag, 1: slash, 2: rawName, 3: attributes = '', index } of text.matchAll(TAG)) {
		const name = rawName.toLowerCase();
		const stack = open.get(name) ?? [];
		open.set(name, stack);
		const end = index + tag.length;
		if (slash) {
			const opened = stack.pop();
			if (opened && (opened.hidden || NEVER_SHOWN.includes(name))) spans.push([opened.start, end]);
		} else if (!WITHOUT_CONTENT.includes(name) && !attributes.endsWith('/')) {
			stack.push({ start: index, hidden: HIDING.test(attributes) });
		} else if (HIDING.test(attributes)) spans.push([index, end]);
	}
	for (const { start, hidden } of [...open.values()].flat()) {
		if (hidden) spans.push([start, text.length]);
	}
	return spans.sort(([a], [b]) => a - b);
}

/** Removes what a person looking at the page would not see. */
export function stripHiddenMarkup(markup: string): string {
	const text = markup.replace(COMMENT, REMOVED).replace(MARKDOWN_COMMENT, REMOVED);
	if (!text.includes('<')) return text;
	let kept = '';
	let position = 0;
	for (const [start, end] of hiddenSpans(text)) {
		if (start >= position) kept += text.slice(position, start) + REMOVED;
		position = Math.max(position, end);
	}
	return kept + text.slice(position);
}

/** Removes the markers by which models tell one speaker from another. */
export function stripDelimiters(text: string): string {
	return text.replace(DELIMITER, REMOVED);
}
