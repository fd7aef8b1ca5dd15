import { attributeOf, type Element } from './parseHtml';
import type { Style } from './styleSheet';

/** What an element hands down that bears on whether its text can be seen. */
export interface Sight {
	/** Nothing inside can undo this. The others can be undone. */
	concealed: boolean;
	invisible: boolean;
	/** In pixels, for the reader who gets it largest. */
	fontSize: number;
	/** Undefined where it is not known, or differs from reader to reader. */
	color?: string;
	background?: string;
}

const BASE_FONT_SIZE = 16;
const UNREADABLE_FONT_SIZE = 1.5;
/** In steps of 255, for each of red, green and blue. */
const UNSEEN_DIFFERENCE = 5;
const OFF_SCREEN = -999;
const PIXELS: Record<string, number> = {
	'': 1,
	px: 1,
	pt: 4 / 3,
	rem: BASE_FONT_SIZE,
	vw: 12,
	vh: 10,
};
const NAMED_COLORS: Record<string, string> = { white: '255,255,255', black: '0,0,0' };
const TRANSPARENT = 'transparent';

export const PLAIN_SIGHT: Sight = { concealed: false, invisible: false, fontSize: BASE_FONT_SIZE };
export const BLANK_PAGE: Sight = { ...PLAIN_SIGHT, background: NAMED_COLORS.white };

/** NaN for what is not a plain length. */
function pixels(value: string, em = BASE_FONT_SIZE): number {
	const [, number, unit] = /^([+-]?[\d.]{1,20})([a-z%]{0,4})$/.exec(value) ?? [];
	if (Number(number) === 0) return 0;
	return Number(number) * (unit === 'em' ? em : unit === '%' ? em / 100 : PIXELS[unit]);
}

/** One spelling for each colour. */
function colorOf(value: string): string | undefined {
	const hex = /^#([\da-f]{3}|[\da-f]{6})$/.exec(value)?.[1];
	if (hex) {
		const full = hex.length === 3 ? hex.replace(/./g, '$&$&') : hex;
		return [...Buffer.from(full, 'hex')].join();
	}
	if (/^#(?:[\da-f]{3}0|[\da-f]{6}00)$/.test(value)) return TRANSPARENT;
	if (/^hsl\([\d\s,.%deg]{1,30}[ ,]100%\)$/.test(value)) return NAMED_COLORS.white;
	const parts = /^rgba?\(([\d\s,./]{5,40})\)$/.exec(value)?.[1].match(/[\d.]+/g);
	if (parts) {
		const alpha = Number(parts[3] ?? 1);
		return alpha === 1 ? parts.slice(0, 3).join() : alpha === 0 ? TRANSPARENT : undefined;
	}
	if (Object.hasOwn(NAMED_COLORS, value)) return NAMED_COLORS[value];
	return /^(?!inherit|initial|unset|currentcolor)[a-z]+$/.test(value) ? value : undefined;
}

function looksSame(color: string, background: string): boolean {
	const behind = background.split(',').map(Number);
	const isClose = (part: string, i: number): boolean =>
		Math.abs(Number(part) - behind[i]) <= UNSEEN_DIFFERENCE;
	return color === background || color === TRANSPARENT || color.split(',').every(isClose);
}

function isConcealed(element: Element, style: Style): boolean {
	const always = (property: string, test: (value: string) => boolean): boolean =>
		style(property).every(test);
	const is = (property: string, pattern: RegExp): boolean =>
		always(property, (value) => pattern.test(value));
	const isFlat = (property: string): boolean => always(property, (value) => pixels(value) <= 1);
	const isFarOff = (property: string): boolean =>
		always(property, (value) => !value.endsWith('%') && pixels(value) <= OFF_SCREEN);
	const clips = (axis: string): boolean =>
		is('overflow', /^(?:hidden|clip)$/) || is(`overflow-${axis}`, /^(?:hidden|clip)$/);

	const marked =
		!/^until-found$/i.test(attributeOf(element, 'hidden') ?? 'until-found') ||
		element.tagName === 'datalist' ||
		(element.tagName === 'dialog' && attributeOf(element, 'open') === undefined);
	if (always('display', (value) => value === 'none' || (marked && value === ''))) return true;
	if (!is('animation', /^(?:none)?$/) || !is('animation-name', /^(?:none)?$/)) return false;

	const lifted = is('position', /^(?:absolute|fixed)$/);
	// A size does nothing to a run of text or to a table, which grows with its content.
	const isBox =
		lifted ||
		is('display', /^(?:block|inline-block|flex|grid)$/) ||
		(is('display', /^$/) && /^(?:div|p|section|ul|ol|li|h\d)$/.test(element.tagName));
	const unpadded = ['padding', 'padding-top', 'padding-bottom', 'min-height'].every((property) =>
		is(property, /^(?:0[a-z]{0,3})?$/),
	);
	return (
		always('opacity', (value) => /^[\d.]+%?$/.test(value) && parseFloat(value) <= 0.01) ||
		is('filter', /^opacity\(0%?\)$/) ||
		is('content-visibility', /^hidden$/) ||
		(isBox && unpadded && clips('y') && ['height', 'max-height'].some(isFlat)) ||
		(isBox && unpadded && clips('x') && ['width', 'max-width'].some(isFlat)) ||
		(isBox && is('transform', /^scale[xy]?\(0(?:, ?0)?\)$|^translate[xy]?\(-\d{4,9}px[,)]/)) ||
		(isBox && ['text-indent', 'margin-left'].some(isFarOff)) ||
		(is('position', /^(?:absolute|fixed|relative)$/) && ['left', 'top'].some(isFarOff)) ||
		(lifted && is('clip', /^rect\((?:[01](?:px)?[, ]{0,2}){4}\)$/)) ||
		is('clip-path', /^(?:inset\((?:50|100)%\)|circle\(0(?:px|%)?\))$/)
	);
}

function fontSizeOf(element: Element, style: Style, inherited: number): number {
	// These take their size from the browser, and so does a table in a mail with no doctype.
	const resets =
		/^(?:table|button|select|textarea)$/.test(element.tagName) ||
		(element.tagName === 'font' && attributeOf(element, 'size') !== undefined);
	return style('font-size').reduce((largest, value) => {
		if (value === '') return Math.max(largest, resets ? BASE_FONT_SIZE : inherited);
		const size = value === 'inherit' ? inherited : pixels(value, inherited);
		return Math.max(largest, size >= 0 ? size : BASE_FONT_SIZE);
	}, 0);
}

/** The one colour that these values come to, with `unset` in place of those that set none. */
function soleColor(values: string[], unset: string | undefined): string | undefined {
	const colors = new Set(values.map((value) => (value === '' ? unset : colorOf(value))));
	return colors.size === 1 ? [...colors][0] : undefined;
}

function paintOf(
	element: Element,
	style: Style,
	above: Sight,
): Pick<Sight, 'color' | 'background'> {
	const isSet = (property: string): boolean => style(property).some((value) => value !== '');
	const written = (name: string): string[] => [attributeOf(element, name)?.toLowerCase() ?? ''];
	const decorated = ['text-shadow', '-webkit-text-stroke', '-webkit-text-fill-color'].some(isSet);
	const pictured = isSet('background-image') || attributeOf(element, 'background') !== undefined;
	if (decorated || pictured) return {};

	// A class may be painted by a sheet that is not here, and a moved element lies over anything.
	const foreign = attributeOf(element, 'class') !== undefined;
	const behind = foreign || ['position', 'margin-top'].some(isSet) ? undefined : above.background;
	const fills = ['background', 'background-color'].filter(isSet).flatMap(style);
	const fill = soleColor(fills.length > 0 ? fills : written('bgcolor'), behind);
	const inherited = foreign || element.tagName === 'a' ? undefined : above.color;
	const color = soleColor(style('color'), soleColor(written('color'), inherited));
	return { color, background: fill === TRANSPARENT || fill === 'none' ? behind : fill };
}

export function sightOf(element: Element, style: Style, above: Sight): Sight {
	return {
		concealed: above.concealed || isConcealed(element, style),
		invisible: style('visibility').every((value) =>
			/^(?:inherit)?$/.test(value) ? above.invisible : /^(?:hidden|collapse)$/.test(value),
		),
		fontSize: fontSizeOf(element, style, above.fontSize),
		...paintOf(element, style, above),
	};
}

export function hidesPictures({ concealed, invisible }: Sight): boolean {
	return concealed || invisible;
}

export function hidesText(sight: Sight): boolean {
	const { fontSize, color, background } = sight;
	const blends = color !== undefined && background !== undefined && looksSame(color, background);
	return hidesPictures(sight) || fontSize < UNREADABLE_FONT_SIZE || blends;
}
