import { layout } from './layout';
import { visibleText } from './visibleText';

export function messagePage(title: string, text: string): string {
	return layout(title, `<article><header><p>${visibleText(text)}</p></header></article>`);
}
