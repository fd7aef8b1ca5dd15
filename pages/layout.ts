import { STYLES } from './components/styles';
import { escapeHtml, revealUnseen, visibleText } from './visibleText';

const SHIELD =
	'<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M12 2.5 20 5.5v6c0 4.8-3.3 8.2-8 10-4.7-1.8-8-5.2-8-10v-6zM8.5 12l2.5 2.5 4.5-5"/></svg>';

export function layout(title: string, html: string): string {
	return (
		'<!doctype html><html lang="en"><head><meta charset="utf-8">' +
		'<meta name="viewport" content="width=device-width, initial-scale=1">' +
		`<title>${revealUnseen(escapeHtml(title), (name) => `[${name}]`)} · Tool Guard</title><style>${STYLES}</style></head>` +
		`<body><main><p class="brand">${SHIELD}Tool Guard</p><h1>${visibleText(title)}</h1>${html}</main></body></html>`
	);
}

export function callout(tone: 'info' | 'bad' | 'plain', html: string): string {
	return `<p class="callout ${tone}"${tone === 'bad' ? ' role="alert"' : ''}>${html}</p>`;
}

export function link(href: string, html: string): string {
	return `<a href="${escapeHtml(href)}">${html}</a>`;
}
