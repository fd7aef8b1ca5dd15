import { hash } from 'node:crypto';

const MAX_LENGTH = 64;

/** OpenAI, Anthropic, Bedrock and Mistral allow these characters, and Gemini no digit or dash first. */
export const TOOL_NAME = /^[a-zA-Z_][\w-]{0,63}$/;
/** Anthropic refuses the whole request for one argument with any other name. */
export const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

function plain(name: string): string {
	const letters = name.normalize('NFKD').replace(/\p{M}/gu, '');
	return letters.replace(/[^\w-]+/g, '_').replace(/^(?=[\d-])/, '_');
}

/** Each name that providers would refuse, with the one that stands for it. No two are alike. */
export function standInNames(names: Iterable<string>, allowed: RegExp): Map<string, string> {
	const all = [...names];
	const refused = all.filter((name) => !allowed.test(name));
	const uses = new Map<string, number>();
	for (const name of refused.length ? all : []) {
		const wanted = allowed.test(name) ? name : plain(name);
		uses.set(wanted, (uses.get(wanted) ?? 0) + 1);
	}
	return new Map(
		refused.map((name) => {
			const wanted = plain(name);
			if (uses.get(wanted) === 1 && allowed.test(wanted) && /[^_]/.test(wanted))
				return [name, wanted];
			const mark = `_${hash('sha256', name).slice(0, 8)}`;
			return [name, wanted.slice(0, MAX_LENGTH - mark.length) + mark];
		}),
	);
}
