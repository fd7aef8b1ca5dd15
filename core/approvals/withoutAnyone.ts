import { fingerprint } from '../base/json';
import type { Ask } from '../checks/check';
import type { Call } from '../model/call';
import { withoutId } from '../model/erasable';
import type { RefusalWithReasons } from '../model/refusal';
import type { DecisionTransaction } from '../state/decisionTransaction';

/** When a call was first sent back for one reason. */
interface SentBack {
	/** The message that it was made for. With no ID, a redelivery has the same input. MCP has none. */
	request: string;
	answer: string;
}

declare module '../model/store' {
	interface Records {
		sentBack: SentBack;
	}
}

const SENT_BACK_KEPT_MS = 3_600_000;

/** What becomes of the guard's own questions when no person can be asked: the first that stands. */
export async function withoutAnyone(
	{ tx }: DecisionTransaction,
	call: Call,
	asks: Ask[],
): Promise<RefusalWithReasons | undefined> {
	const { sessionKey, caller, origin } = call;
	const now: SentBack = {
		request: withoutId(caller.request, caller.user) || origin.input || origin.execution,
		answer: `${origin.execution} ${origin.answer}`,
	};
	for (const { rule, otherwise } of asks) {
		const { refusal, until, about = call.proposalHash } = otherwise!;
		const denial = { refusal, reasons: [`rule.${rule}`] };
		if (until === 'never') return denial;
		const id = fingerprint([sessionKey, call.toolId ?? call.tool, rule, about]);
		const first = await tx.get('sentBack', id);
		if (!first) tx.put('sentBack', id, now, { pruneAt: tx.now + SENT_BACK_KEPT_MS });
		const part = until === 'resent' ? 'answer' : 'request';
		if (!first || first[part] === now[part]) return denial;
	}
	return undefined;
}
