import { isTraversal, parse, SelectorType, type Selector as Token } from 'css-what';
import { attributeOf, isElement, type Element } from './parseHtml';

const MAX_TOKENS = 24;

export interface Selector {
	/** One of `keysOf(element)` for every element that it matches. */
	key: string;
	specificity: number;
	/** Otherwise it depends on more than `matches` looks at, such as `:hover` or a sibling. */
	certain: boolean;
	/** `spend` is called for each element looked at. */
	matches(element: Element, spend: () => void): boolean;
}

const classLists = new WeakMap<Element, Set<string>>();

function classesOf(element: Element): Set<string> {
	const classes = classLists.get(element) ?? new Set(attributeOf(element, 'class')?.match(/\S+/g));
	classLists.set(element, classes);
	return classes;
}

export function keysOf(element: Element): string[] {
	const id = attributeOf(element, 'id');
	const classes = [...classesOf(element)].map((name) => `.${name}`);
	return ['*', element.tagName, ...classes, ...(id ? [`#${id}`] : [])];
}

function keyOf(token: Token): string | undefined {
	if (token.type === SelectorType.Tag) return token.name.toLowerCase();
	if (token.type !== SelectorType.Attribute) return undefined;
	if (token.name === 'class' && token.action === 'element') return `.${token.value}`;
	return token.name === 'id' && token.action === 'equals' ? `#${token.value}` : undefined;
}

function isUnderstood(token: Token): boolean {
	if (token.type === SelectorType.Attribute && /^(?:exists|equals)$/.test(token.action))
		return true;
	return keyOf(token) !== undefined || /^(?:universal|descendant|child)$/.test(token.type);
}

function fits(element: Element, token: Token): boolean {
	if (token.type === SelectorType.Tag) return element.tagName === token.name.toLowerCase();
	if (token.type !== SelectorType.Attribute) return true;
	if (keyOf(token)?.startsWith('.')) return classesOf(element).has(token.value);
	const value = attributeOf(element, token.name.toLowerCase());
	return value !== undefined && (token.action !== 'equals' || value === token.value);
}

/** `tokens` run from right to left. */
function matchesFrom(element: Element, tokens: Token[], at: number, spend: () => void): boolean {
	spend();
	for (; at < tokens.length && !isTraversal(tokens[at]); at++) {
		if (!fits(element, tokens[at])) return false;
	}
	if (at === tokens.length) return true;
	for (let above = element.parentNode; isElement(above); above = above.parentNode) {
		if (matchesFrom(above, tokens, at + 1, spend)) return true;
		if (tokens[at].type === SelectorType.Child) break;
	}
	return false;
}

function weightOf(token: Token): number {
	if (keyOf(token)?.startsWith('#')) return 10_000;
	if (token.type === SelectorType.Tag) return 1;
	return token.type === SelectorType.Attribute || token.type === SelectorType.Pseudo ? 100 : 0;
}

function compile(written: Token[]): Selector {
	const tokens = written.slice(-MAX_TOKENS).reverse();
	const certain = written.length <= MAX_TOKENS && tokens.every(isUnderstood);
	const end = tokens.findIndex(isTraversal);
	const subject = end < 0 ? tokens : tokens.slice(0, end);
	const sibling = tokens.findIndex((token) => isTraversal(token) && !isUnderstood(token));
	const tested = sibling < 0 ? tokens : tokens.slice(0, sibling);
	return {
		key: subject.map(keyOf).find(Boolean) ?? '*',
		specificity: tokens.reduce((sum, token) => sum + weightOf(token), 0),
		certain,
		matches: (element, spend) => matchesFrom(element, tested, 0, spend),
	};
}

/** A browser ignores a list that it cannot read. A pseudo-element is not the element's own text. */
export function readSelectors(list: string): Selector[] {
	try {
		return parse(list)
			.filter((tokens) => !tokens.some(({ type }) => type === SelectorType.PseudoElement))
			.map(compile);
	} catch {
		return [];
	}
}
