import {
	defaultTreeAdapter,
	Parser,
	Tokenizer,
	type DefaultTreeAdapterMap,
	type DefaultTreeAdapterTypes as Tree,
	type TreeAdapter,
} from 'parse5';

export type Element = Tree.Element;
export type Node = Tree.Node;

/** A stretch of the text, parsed. Its positions count from `offset`. */
export interface Piece {
	root: Tree.Document;
	offset: number;
	/** The innermost open element, if the next piece begins inside it. */
	cutAt?: Element;
}

// The standard's algorithm takes quadratic time in both of these.
const MAX_DEPTH = 512;
const MAX_ATTRIBUTES = 128;
const STYLING = ['style', 'hidden', 'class', 'id'];

class BoundedTokenizer extends Tokenizer {
	protected override _leaveAttrName(): void {
		const token = this.currentToken;
		const isFull = token && 'attrs' in token && token.attrs.length >= MAX_ATTRIBUTES;
		if (!isFull || STYLING.includes(this.currentAttr.name)) super._leaveAttrName();
	}
}

/** The parser works at the end of a list of children, and the stock adapter searches from its start. */
const EDITS: Partial<TreeAdapter<DefaultTreeAdapterMap>> = {
	insertBefore(parent, node, reference) {
		parent.childNodes.splice(parent.childNodes.lastIndexOf(reference), 0, node);
		node.parentNode = parent;
	},
	// Never joined to the text before it, so that one node is one stretch of the source.
	insertTextBefore(parent, text, reference) {
		this.insertBefore?.(parent, defaultTreeAdapter.createTextNode(text), reference);
	},
	adoptAttributes(recipient, attributes) {
		const styling = attributes.filter(({ name }) => STYLING.includes(name));
		defaultTreeAdapter.adoptAttributes(recipient, styling);
	},
};

function parsePiece(text: string, offset: number): Piece & { length: number } {
	let [depth, opened, reached] = [0, 0, 0];
	let cutAt: Element | undefined;
	const treeAdapter: TreeAdapter<DefaultTreeAdapterMap> = {
		...defaultTreeAdapter,
		...EDITS,
		onItemPush(element) {
			reached = Math.max(reached, element.sourceCodeLocation?.startOffset ?? 0);
			// Unclosed formatting is opened again in each block, so a few tags can make many elements.
			if (++depth <= MAX_DEPTH && ++opened <= MAX_DEPTH + reached / 3) return;
			cutAt = element;
			throw new RangeError('nested too deeply');
		},
		onItemPop: () => depth--,
	};
	const parser = new Parser({ treeAdapter, sourceCodeLocationInfo: true, scriptingEnabled: false });
	parser.tokenizer = new BoundedTokenizer(parser.options, parser);
	try {
		parser.tokenizer.write(text, true);
	} catch (error) {
		if (!cutAt) throw error;
	}
	return { root: parser.document, offset, cutAt, length: cutAt ? reached || 1 : text.length };
}

/** Parses as a browser does. Where elements nest too deeply, it begins afresh with a new piece. */
export function parseHtml(text: string): Piece[] {
	// Outside a table, a browser would ignore the tags of a row that was cut from one.
	const opening = /^\s*<(?:t[rdh]|tbody|thead)[\s>]/i.test(text) ? '<table>' : '';
	const source = opening + text;
	const pieces: Piece[] = [];
	for (let at = 0; at < source.length;) {
		const piece = parsePiece(source.slice(at), at - opening.length);
		pieces.push(piece);
		at += piece.length;
	}
	return pieces;
}

export function isElement(node: Node | null): node is Element {
	return node !== null && 'tagName' in node;
}

export function childrenOf(node: Node): Node[] {
	if ('content' in node) return node.content.childNodes;
	return 'childNodes' in node ? node.childNodes : [];
}

export function attributeOf(element: Element, name: string): string | undefined {
	return element.attrs.find((attribute) => attribute.name === name)?.value;
}

export function textOf(element: Element): string {
	return element.childNodes.map((child) => ('value' in child ? child.value : '')).join('');
}

export function elementsIn(node: Node, found: Element[] = []): Element[] {
	if (isElement(node)) found.push(node);
	for (const child of childrenOf(node)) elementsIn(child, found);
	return found;
}
