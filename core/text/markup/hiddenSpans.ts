import { html } from 'parse5';
import {
	attributeOf,
	childrenOf,
	elementsIn,
	isElement,
	parseHtml,
	textOf,
	type Element,
	type Node,
} from './parseHtml';
import { BLANK_PAGE, hidesPictures, hidesText, PLAIN_SIGHT, sightOf, type Sight } from './sight';
import { StyleSheet } from './styleSheet';

export type Span = [start: number, end: number];

const HAS_CONTENT = /[^\s\p{DI}\u2800]/u;
const UNRENDERED = ['script', 'style', 'template', 'noembed', 'noframes'];
const AFTER_TAG = /<(?:\/[a-z\d]+|[bh]r ?\/?)>\s*$/i;
const EMPTY = ['img', 'input', 'br', 'hr'];

/** What a node holds: text that is hidden, and anything that is seen. */
interface Holds {
	hidden: boolean;
	seen: boolean;
}

function isKnown(node: Node | null): boolean {
	return isElement(node) && html.getTagID(node.tagName) !== html.TAG_ID.UNKNOWN;
}

function isClosed(node: Node | null): boolean {
	return isElement(node) && node.sourceCodeLocation?.endTag !== undefined;
}

/** Outside a page, `<` is often a comparison, a placeholder or a tag of some XML format. */
function isMeantAsHtml(element: Element): boolean {
	const closed = isClosed(element);
	if (!isKnown(element)) return false;
	if (UNRENDERED.includes(element.tagName)) {
		const isSheet = element.tagName === 'style' && /\{[^{}:]*:/.test(textOf(element));
		return closed && (isSheet || isKnown(element.parentNode));
	}
	return (
		closed ||
		element.attrs.every(
			({ name, value }) =>
				/^[a-z][\w:-]*$/.test(name) && (name === 'hidden') !== /[^=]/.test(value),
		)
	);
}

class Search {
	readonly spans: Span[] = [];
	/** Elements in which nothing is seen. */
	readonly wholes: Span[] = [];
	readonly seenAt: number[] = [];
	readonly sights = new Map<Element, Sight>();
	offset = 0;
	private readonly firstEndTag: number;

	constructor(
		private readonly text: string,
		private readonly isPage: boolean,
		private readonly sheet: StyleSheet,
	) {
		this.firstEndTag = text.indexOf('</');
	}

	private spanOf(node: Node): Span | undefined {
		const at = node.sourceCodeLocation;
		return at ? [at.startOffset + this.offset, at.endOffset + this.offset] : undefined;
	}

	private leaf(node: Node, hidden: boolean): Holds {
		const span = this.spanOf(node);
		if (span && hidden) this.spans.push(span);
		else if (span) this.seenAt.push(span[0]);
		return { hidden, seen: !hidden };
	}

	/** The parser also makes comments of `<?xml …>`, CDATA and a `<!--` that nothing closes. */
	private isComment(node: Node): boolean {
		const source = this.text.slice(...(this.spanOf(node) ?? [0, 0]));
		return source.startsWith('<!--') && (this.isPage || /--!?>$/.test(source));
	}

	/** As in `<p>Use a <script> tag.</p>`: it is never closed, and nothing before it was either. */
	private isMentioned({ sourceCodeLocation: at }: Element): boolean {
		return !at?.endTag && (at?.startOffset ?? 0) + this.offset < this.firstEndTag;
	}

	/** A tag that stands among words and is never closed is part of the text: `<address hidden> wrote`. */
	private isProse(element: Element): boolean {
		const [start, end] = this.spanOf(element) ?? [0, 0];
		if (isClosed(element) || EMPTY.includes(element.tagName) || isClosed(element.parentNode))
			return false;
		if (start > 0) return !AFTER_TAG.test(this.text.slice(Math.max(0, start - 40), start));
		return (
			!/^<[a-z]/i.test(this.text.slice(end, end + 2)) ||
			end <= (element.sourceCodeLocation?.startTag?.endOffset ?? 0)
		);
	}

	private sightIn(element: Element, above: Sight): Sight {
		const isMarkup = this.isPage || (isMeantAsHtml(element) && !this.isProse(element));
		if (above.concealed || !isMarkup) return above;
		if (UNRENDERED.includes(element.tagName)) {
			return this.isMentioned(element) ? above : { ...above, concealed: true };
		}
		// A title is shown by the window, and a drawing has its own rules of size and paint.
		if (element.tagName === 'title') return PLAIN_SIGHT;
		const sight = sightOf(element, this.sheet.styleOf(element), above);
		const { concealed, invisible } = sight;
		return element.namespaceURI === html.NS.HTML ? sight : { ...PLAIN_SIGHT, concealed, invisible };
	}

	private element(element: Element, above: Sight, isCut: boolean): Holds {
		const sight = this.sightIn(element, above);
		if (isCut) this.sights.set(element, sight);
		if (EMPTY.includes(element.tagName)) {
			const words = ['alt', 'title', 'value'].map((name) => attributeOf(element, name) ?? '');
			const hidden = hidesPictures(sight);
			const counts = hidden ? HAS_CONTENT.test(words.join('')) : /^i/.test(element.tagName);
			return counts ? this.leaf(element, hidden) : { hidden: false, seen: false };
		}
		const holds = this.children(element, sight, isCut);
		const span = this.spanOf(element);
		if (span && holds.hidden && !holds.seen && hidesText(sight)) {
			// The parser gives no end to some elements that are never closed.
			this.wholes.push([span[0], Math.max(span[1], this.spans.at(-1)?.[1] ?? 0)]);
		}
		return holds;
	}

	children(parent: Node, sight: Sight, isCut: boolean): Holds {
		const all = { hidden: false, seen: false };
		for (const node of childrenOf(parent)) {
			let holds: Holds | undefined;
			if (isElement(node)) holds = this.element(node, sight, isCut);
			else if ('value' in node && HAS_CONTENT.test(node.value)) {
				holds = this.leaf(node, hidesText(sight));
			} else if ('data' in node && HAS_CONTENT.test(node.data)) {
				holds = this.leaf(node, sight.concealed || this.isComment(node));
			}
			all.hidden ||= holds?.hidden ?? false;
			all.seen ||= holds?.seen ?? false;
		}
		return all;
	}
}

/** Tags that overlap can put seen text between the start and the end of a hidden element. */
function withoutSeen(spans: Span[], seenAt: number[]): Span[] {
	seenAt.sort((a, b) => a - b);
	let next = 0;
	return spans
		.sort(([a], [b]) => a - b)
		.filter(([start, end]) => {
			while (seenAt[next] < start) next++;
			return !(seenAt[next] < end);
		});
}

/** Where the HTML in a text holds something that no reader sees. The spans may overlap. */
export function hiddenSpans(text: string, isPage: boolean): Span[] {
	const pieces = parseHtml(text);
	const elements = pieces.flatMap(({ root }) => elementsIn(root));
	const search = new Search(text, isPage, new StyleSheet(elements, text.length));
	const isStyledElsewhere = elements.some(
		(element) =>
			element.tagName === 'link' && /stylesheet/i.test(attributeOf(element, 'rel') ?? ''),
	);
	let sight = isStyledElsewhere ? PLAIN_SIGHT : BLANK_PAGE;
	for (const { root, offset, cutAt } of pieces) {
		search.offset = offset;
		search.children(root, sight, cutAt !== undefined);
		sight = (cutAt && search.sights.get(cutAt)) ?? sight;
		search.sights.clear();
	}
	return [...search.spans, ...withoutSeen(search.wholes, search.seenAt)];
}
