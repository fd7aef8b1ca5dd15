import type { Mail } from './standIns/mailSink';

export function linkIn({ text }: Mail): string {
	return /https?:\/\/\S+review=\S+/.exec(text)![0];
}

/** The verdict field of each request that the page lets this person decide, in order. */
export function verdictFields(html: string): string[] {
	return [...new Set([...html.matchAll(/name="(verdict:[^"]+)"/g)].map((match) => match[1]))];
}

/** Opens a review page and sends it back as a browser would, with one verdict for each call. */
export async function decide(
	url: string,
	verdicts: string[],
	fields: Record<string, string> = {},
	headers: Record<string, string> = {},
): Promise<{ status: number; html: string }> {
	const names = verdictFields(await (await fetch(url, { headers })).text());
	const chosen = Object.fromEntries(verdicts.map((verdict, i) => [names[i], verdict]));
	const body = new URLSearchParams({ ...chosen, ...fields });
	const response = await fetch(url, { method: 'POST', body, headers });
	return { status: response.status, html: await response.text() };
}
