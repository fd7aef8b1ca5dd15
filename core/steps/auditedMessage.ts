import { cutJson } from '../base/cutJson';
import type { Json } from '../base/json';
import { fieldsOf } from '../conversation/fields';
import { clip } from '../proposal/echo';
import type { Registry, Tool } from '../registry/types';
import { forAudit } from '../text/redact';

const MESSAGE_LENGTH = 500;
/** Far more than is kept, so that a secret split by this cut is not in the row. */
const SEARCHED_BYTES = 8192;

function hidesArguments({ redact, input }: Tool): boolean {
	const declared = input.fieldsAt([]);
	return redact.some((path) => !declared || ['*', ...declared].includes(path.split('.')[0]));
}

/**
 * Gives the start of each message, as the log keeps it beside a call. If any tool keeps an argument
 * out of the log, none is kept: a message may hold that value, whichever tool it led to.
 */
export function messageAuditor(registry: Registry): (message?: Json) => string | undefined {
	const known = new Map<Json, string>();
	let isPrivate: boolean | undefined;
	return (message) => {
		if (!message || (isPrivate ??= [...registry.tools.values()].some(hidesArguments)))
			return undefined;
		if (!known.has(message)) {
			const texts = fieldsOf(forAudit(cutJson(message, SEARCHED_BYTES))).map(({ text }) => text);
			known.set(message, clip(texts.join('\n').trim(), MESSAGE_LENGTH));
		}
		return known.get(message) || undefined;
	};
}
