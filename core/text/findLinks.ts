import { LinkifyIt } from 'linkify-it';

export interface Link {
	text: string;
	start: number;
	end: number;
}

const linkify = new LinkifyIt({ fuzzyEmail: false, urlAuth: true });

/** The library reads from each scheme on, since it would miss a link that follows a letter. */
const SCHEME = /(?:https?|ftp):\/\//gi;
const MAX_LENGTH = 10_000;
const RUN = new RegExp(`[^\\s"<>\\\\]{1,${MAX_LENGTH}}`, 'y');

function linkAtStart(run: string): string {
	// The library knows no host such as `{{host}}`, and a secret after one is no less secret.
	const link = linkify.matchAtStart(run)?.raw ?? run;
	// It also stops at a dash or a lone bracket, though more of the path or the query follows.
	const [rest] = run.slice(link.length).split('://', 1);
	const more = /^(?:\p{Pd}[\p{L}\d][^),]*|.*[?&][\w-]{1,64}=[^)]*)/u.exec(rest)?.[0] ?? '';
	return link + more;
}

/** The web links in a text, without the punctuation of the sentence around them. */
export function findLinks(text: string): Link[] {
	const links: Link[] = [];
	const scheme = new RegExp(SCHEME);
	for (let found = scheme.exec(text); found; found = scheme.exec(text)) {
		const start = (RUN.lastIndex = found.index);
		const run = RUN.exec(text)?.[0] ?? '';
		const link = linkAtStart(run);
		links.push({ text: link, start, end: start + link.length });
		scheme.lastIndex = start + link.length;
	}
	return links;
}

/** Rewrites the links of a text in one way, and what lies between them in another. */
export function rewriteLinks(
	text: string,
	inLink: (link: string) => string,
	between: (text: string) => string = (same) => same,
): string {
	let [rewritten, position] = ['', 0];
	for (const link of text.includes('://') ? findLinks(text) : []) {
		rewritten += between(text.slice(position, link.start)) + inLink(link.text);
		position = link.end;
	}
	return rewritten + between(text.slice(position));
}
