import type { Json, JsonObject } from '../core/base/json';
import { submit } from '../core/chain';
import type { RunningHost } from '../core/host';
import type { Answer } from '../core/model/call';
import type { Store } from '../core/model/store';
import { readProposals } from '../core/proposal/readProposals';
import { loadRegistry } from '../core/registry/loadRegistry';
import { classifyReply } from '../core/results/toolReply';
import { examineApart } from '../nodes/shared/examineApart';
import { newExecution } from './chain';
import { ORDER_CALLER } from './orderExample';

/** A tool that does all that can be done with a text, on the way in and on the way back. */
const registry = loadRegistry(`
tools:
  note:
    class: 4
    once: { key: [caller.request] }
    input: { type: object, properties: { text: { type: string } } }
    loop: watch
    normalize: { text: nfc }
    rules: [{ id: no-money, require: '!mentionsMoney(args.text)' }]
    result: { trust: untrusted }
`);

export interface OneCall {
	args?: JsonObject;
	userMessage?: Json;
	session?: string;
	/** As an attached tool gives it: JSON in a text. */
	returned?: string;
}

/** Takes a call through the chain as Guard Tools does. */
export async function oneCall(store: Store, given: OneCall): Promise<Answer> {
	const {
		args = { text: 'Hello' },
		userMessage,
		session = crypto.randomUUID(),
		returned = '[{"id":1}]',
	} = given;
	const host: RunningHost = {
		run: () => ({ classify: (expected) => classifyReply({ returned }, expected) }),
	};
	const [proposal] = readProposals(
		{ tool: 'note', arguments: args },
		{ limits: registry.sizeLimits },
	).proposals;
	const caller = { ...ORDER_CALLER, session, request: crypto.randomUUID() };
	const settings = { registry, environment: 'production', testRun: false };
	const guard = { ...newExecution(store), examineApart };
	const [answer] = (await submit(guard, host, settings, [
		{ proposal, caller, userMessage },
	])) as Answer[];
	if (answer.status === 'refused')
		throw new Error(`Refused: ${answer.refusal.message} ${answer.reasons}`);
	return answer;
}
