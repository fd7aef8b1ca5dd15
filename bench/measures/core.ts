import Ajv from 'ajv';
import { checkProposal } from '../../core/steps/checkProposal';
import { fingerprint } from '../../core/base/json';
import { evaluatePolicy } from '../../core/checks/evaluatePolicy';
import { readProposals } from '../../core/proposal/readProposals';
import { emptyMemory, sessionView } from '../../core/session/memory';
import { compare, milliseconds, type Measure } from '../measure';
import {
	ORDER_ARGUMENTS,
	ORDER_CALLER,
	ORDER_FACTS,
	ORDER_SCHEMA,
	orderRegistry,
} from '../orderExample';

const CALLS = 10_000;

function microsecondsEach(work: () => unknown): () => Promise<number> {
	const repeat = (): void => {
		for (let i = 0; i < CALLS; i++) if (!work()) throw new Error('The call did not pass');
	};
	return async () => ((await milliseconds(repeat)) * 1000) / CALLS;
}

export async function* core(): AsyncIterable<Measure> {
	const text = JSON.stringify(ORDER_ARGUMENTS);
	const registry = orderRegistry();
	const session = sessionView(emptyMemory(), String, '');
	const bareAjv = new Ajv().compile(ORDER_SCHEMA);

	yield await compare({
		name: 'Validate, policy and hash, against JSON.parse, Ajv and hash',
		target: { atMost: 4 },
		subject: microsecondsEach(() => {
			const call = { tool: 'createOrder', arguments: text };
			const [proposal] = readProposals(call, { limits: registry.sizeLimits }).proposals;
			const checked = checkProposal(registry, proposal, 'production');
			if ('denial' in checked) return false;
			const { tool, arguments: args } = checked;
			const ruleInput = { args, caller: ORDER_CALLER, facts: ORDER_FACTS, session, now: 0 };
			return evaluatePolicy(tool, ruleInput).decision === 'allow' && fingerprint(args);
		}),
		against: microsecondsEach(() => {
			const args: unknown = JSON.parse(text);
			return bareAjv(args) && fingerprint(args);
		}),
		unit: 'µs',
		rounds: 21,
	});
}
