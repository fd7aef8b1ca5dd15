import { isObject, type Json, type JsonObject } from '../base/json';
import { clip } from '../proposal/echo';
import { cleanText } from '../text/cleanText';
import type { Opinion } from './types';

const REASON_LENGTH = 400;
const NONSENSE: Opinion = {
	verdict: 'failed',
	reason: 'Its answer was not in the form asked for.',
};

export function asSentence(text: string): string {
	return clip(cleanText(text).replace(/\s+/g, ' '), REASON_LENGTH);
}

/** Models think aloud, and fence their JSON. So the object must end the answer, and be its only verdict. */
function objectIn(answer: string): Json | undefined {
	const text = answer
		.replace(/^\s*<think>[^]*<\/think>/, '')
		.trim()
		.replace(/```$/, '');
	const start = /^(?:```(?:json)?)?[ \t]*(?=\{)/im.exec(text);
	if (!start || text.match(/"verdict"\s*:/g)?.length !== 1) return undefined;
	try {
		return JSON.parse(text.slice(start.index + start[0].length)) as Json;
	} catch {
		return undefined;
	}
}

/** Only the verdict, the reason and an argument's name are read, so an answer can change nothing in a call. */
export function readOpinion(answer: string, args: JsonObject): Opinion {
	const said = objectIn(answer);
	if (!isObject(said) || typeof said.verdict !== 'string') return NONSENSE;
	const verdict = said.verdict.toLowerCase().replace(/[ -]/, '_');
	if (verdict === 'pass') return { verdict };
	const reason = typeof said.reason === 'string' && asSentence(said.reason);
	if (!reason) return NONSENSE;
	if (verdict === 'ask_person') return { verdict: 'ask', reason };
	if (verdict !== 'send_back') return NONSENSE;
	const argument = Object.keys(args).find((name) => name === said.argument);
	return { verdict: 'sendBack', reason, argument };
}
