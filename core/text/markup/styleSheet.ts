import type { AtRule, Container, Declaration as CssDeclaration, Rule as CssRule } from 'postcss';
import parseCss from 'postcss-safe-parser';
import { attributeOf, textOf, type Element } from './parseHtml';
import { keysOf, readSelectors, type Selector } from './selector';

/** Every value that a property can have for some reader. Empty text stands for "not set". */
export type Style = (property: string) => string[];

interface Declaration {
	property: string;
	value: string;
	important: boolean;
}

interface Rule {
	selector: Selector;
	declarations: Declaration[];
	/** It holds for every reader: no media query or state decides. */
	certain: boolean;
	order: number;
}

interface Applied extends Declaration {
	certain: boolean;
	rank: number;
}

const BEARS_ON_SIGHT =
	/^(?:display|(?:content-)?visibility|opacity|filter|font(?:-size)?|color|background(?:-color|-image)?|(?:max-)?(?:height|width)|min-height|padding(?:-top|-bottom)?|overflow(?:-[xy])?|position|left|top|right|margin-(?:left|top)|text-(?:indent|shadow)|clip(?:-path)?|transform|animation(?:-name)?|-webkit-text-(?:stroke|fill-color))$/;
const EVERY_SCREEN = /^\s*(?:(?:only\s+)?(?:screen|all)\s*)?$/i;
const INLINE = 1e6;
const IMPORTANT = 1e7;
const MAX_RULES = 1e7;
const STEPS_PER_CHARACTER = 20;

class OutOfSteps extends Error {}

function parse(css: string): Container | undefined {
	// PostCSS takes quadratic time to mend a declaration in which many semicolons are missing.
	const bounded = css.replace(/[^;{}]+/g, (part) => (part.split(':', 65).length > 64 ? 'x' : part));
	try {
		// Otherwise PostCSS would follow a comment to a source map on disk.
		return parseCss(bounded, { map: { prev: false } }) as Container;
	} catch {
		return undefined;
	}
}

function declarationsIn(container: Container | undefined): Declaration[] {
	const found = (container?.nodes ?? [])
		.filter((node): node is CssDeclaration => node.type === 'decl')
		// PostCSS moves the `*` or `_` that only old browsers read out of the name.
		.filter(({ raws }) => !/[*_]$/.test(raws.before ?? ''))
		.map(({ prop, value, important }) => ({
			property: prop.toLowerCase(),
			value: value.trim().toLowerCase(),
			important: Boolean(important),
		}))
		.filter(({ property, value }) => BEARS_ON_SIGHT.test(property) && value !== '');
	const last = new Map(found.map((one) => [`${one.property} ${one.important}`, one]));
	return [...last.values()].map((one) =>
		one.property === 'font' ? { ...one, property: 'font-size', value: sizeInFont(one.value) } : one,
	);
}

function sizeInFont(shorthand: string): string {
	const words = shorthand.split(/[\s/]+/);
	return words.find((word) => /^(?:0$|[\d.]{1,9}[a-z%])/.test(word)) ?? 'medium';
}

/** The styles of one document: its `<style>` elements and each element's own. */
export class StyleSheet {
	private readonly rules = new Map<string, Rule[]>();
	private readonly inline = new Map<string, Declaration[]>();
	private count = 0;
	/** Keeps matching linear in the document's length. */
	private steps: number;

	constructor(elements: Element[], length: number) {
		this.steps = 10_000 + length * STEPS_PER_CHARACTER;
		for (const element of elements) {
			if (element.tagName !== 'style') continue;
			const css = textOf(element).replace(/<!--|-->/g, '');
			this.add(parse(css), EVERY_SCREEN.test(attributeOf(element, 'media') ?? ''), 0);
		}
	}

	private add(container: Container | undefined, certain: boolean, depth: number): void {
		if (depth > 8) return;
		for (const node of container?.nodes ?? []) {
			if (node.type === 'rule') this.addRule(node, certain);
			if (node.type === 'atrule') this.add(node, certain && isForEveryScreen(node), depth + 1);
		}
	}

	private addRule(rule: CssRule, certain: boolean): void {
		const declarations = declarationsIn(rule);
		if (declarations.length === 0) return;
		for (const selector of readSelectors(rule.selector)) {
			const rules = this.rules.get(selector.key) ?? [];
			const order = this.count++;
			rules.push({ selector, declarations, certain: certain && selector.certain, order });
			this.rules.set(selector.key, rules);
		}
	}

	private fromRules(element: Element): Applied[] {
		const spend = (): void => {
			if (--this.steps < 0) throw new OutOfSteps();
		};
		if (this.count === 0 || this.steps < 0) return [];
		try {
			return keysOf(element)
				.flatMap((key) => this.rules.get(key) ?? [])
				.filter(({ selector }) => selector.matches(element, spend))
				.flatMap(({ declarations, selector, certain, order }) => {
					this.steps -= 4 * declarations.length;
					return ranked(declarations, selector.specificity + order / MAX_RULES, certain);
				});
		} catch (error) {
			if (error instanceof OutOfSteps) return [];
			throw error;
		}
	}

	private fromAttribute(element: Element): Applied[] {
		const css = attributeOf(element, 'style');
		if (!css) return [];
		const declarations = this.inline.get(css) ?? declarationsIn(parse(css));
		this.inline.set(css, declarations);
		return ranked(declarations, INLINE, true);
	}

	styleOf(element: Element): Style {
		const applied = [...this.fromRules(element), ...this.fromAttribute(element)];
		const values = new Map<string, string[]>();
		const settled = new Set<string>();
		for (const { property, value, certain } of applied.sort((a, b) => b.rank - a.rank)) {
			if (settled.has(property)) continue;
			if (!values.has(property)) values.set(property, []);
			values.get(property)?.push(value);
			if (certain) settled.add(property);
		}
		for (const [property, list] of values) if (!settled.has(property)) list.push('');
		return (property) => values.get(property) ?? [''];
	}
}

function isForEveryScreen({ name, params }: AtRule): boolean {
	return name.toLowerCase() === 'media' && EVERY_SCREEN.test(params.slice(0, 40));
}

function ranked(declarations: Declaration[], rank: number, certain: boolean): Applied[] {
	return declarations.map((one) => ({
		...one,
		certain,
		rank: rank + (one.important ? IMPORTANT : 0),
	}));
}
