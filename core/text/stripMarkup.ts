import { hiddenSpans, type Span } from './markup/hiddenSpans';

/** Something visible takes the place of what is removed, so that its neighbours cannot join up. */
export const REMOVED = '[removed]';

/** Text with none of these hides nothing, and is not parsed. */
const MAY_HIDE =
	/<(?:!--|script|style|template|noembed|noframes|dialog|datalist)|[\s"'/](?:hidden\b|(?:style|color)\s{0,64}=)/i;
/** Not `<ann@example.com>`, nor the `<address hidden>` that stands for one. */
const OPENS_WITH_TAG = /^\s*<(?:[!?/]|[a-z][\w:-]*[\s/>](?!hidden> ))/i;
const PAGE_END_TAG = /<\/(?:html|body|div|p|table|td|span|a|li|h[1-6])>/i;
const MARKDOWN_CODE = /^ {0,3}(```|~~~)[^]*?(?:^ {0,3}\1|$(?![^]))|(?<!`)`[^`\n]{1,1000}`(?!`)/gm;
const MARKDOWN_COMMENT = /^ {0,3}\[[^\]\n]{1,20}\]: ?(?:#|<>) +["'(].*/gm;

const DELIMITER =
	/<[|｜][\w▁ ]{1,40}[|｜]>|\[\/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)\]|<<\/?SYS>>|<\/?(?:system[_-](?:prompt|message|reminder)|(?:start|end)_of_turn|(?:tool|function)[_-](?:results?|response|output|calls?|use)|untrusted[_-][\w-]{1,60})>/gi;
/** Around a name or a URL, these are ordinary XML. Around a sentence, they pose as a speaker. */
const SPEAKER = /<(system|assistant)>(?=\s{0,40}(?:[^\s<]{1,80}\s{1,8}){3}[^\s<])/gi;

/** As against prose, code, XML or Markdown with some HTML in it. */
function isHtmlPage(text: string): boolean {
	if (/^\s*<(?:!doctype html|html|head|body)[\s>]/i.test(text)) return true;
	return OPENS_WITH_TAG.test(text) && PAGE_END_TAG.test(text) && !/^ {0,3}(?:```|~~~)/m.test(text);
}

function replaceSpans(text: string, spans: Span[]): string {
	let kept = '';
	let position = 0;
	for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
		if (start >= position) kept += text.slice(position, start) + REMOVED;
		position = Math.max(position, end);
	}
	return kept + text.slice(position);
}

/** Removes what no reader of the page would see. The rest stays byte for byte. */
export function stripHiddenMarkup(text: string): string {
	const mayHide = text.includes('<') && MAY_HIDE.test(text);
	if (!mayHide && !text.includes(']:')) return text;
	const isPage = isHtmlPage(text);
	// Markdown shows the markup in its code as it is.
	const shown = isPage ? text : text.replace(MARKDOWN_CODE, (code) => 'x'.repeat(code.length));
	const comments = [...shown.matchAll(MARKDOWN_COMMENT)];
	return replaceSpans(text, [
		...comments.map(({ index, 0: { length } }): Span => [index, index + length]),
		...(mayHide ? hiddenSpans(shown, isPage) : []),
	]);
}

/** Removes the markers by which models tell one speaker from another. */
export function stripDelimiters(text: string): string {
	const unmarked = text.replace(DELIMITER, REMOVED);
	const rest = unmarked.replace(SPEAKER, REMOVED);
	return rest === unmarked ? rest : rest.replace(/<\/(?:system|assistant)>/gi, REMOVED);
}
