import { currentAnswers } from '../../../core/approvals/collectDecisions';
import { notifyApprovers } from '../../../core/approvals/notifyApprovers';
import { submit } from '../../../core/chain';
import type { RunningHost } from '../../../core/host';
import type { Answer } from '../../../core/model/call';
import { readCaller } from '../../../core/model/readCaller';
import { readProposals } from '../../../core/proposal/readProposals';
import type { Outcome } from '../../../core/results/types';
import { requestApprovals } from '../../../core/steps/requestApprovals';
import { openMemoryStore } from '../../support/openMemoryStore';
import { rehearsing } from '../../support/rehearsing';
import { Rig } from '../steps/rig';

export interface Wish {
	tool?: string;
	args: object;
	/** What the service answers, if not a success. */
	outcome?: Outcome;
	reads?: string;
}

export interface Message {
	request?: string;
	session?: string;
	user?: string;
	input?: string;
	nameless?: boolean;
	canAsk?: boolean;
	testRun?: boolean;
	toolNodes?: Record<string, string>;
}

export async function openDesk(tools: object) {
	const rig = new Rig(':memory:', async (clock) => rehearsing(await openMemoryStore({ clock })));
	const entries = Object.entries(tools).map(([name, tool]) => [
		name,
		{ class: 4, input: { type: 'object' }, ...tool },
	]);
	rig.credentialId = undefined;
	rig.setRegistry({ tools: Object.fromEntries(entries) });
	await rig.restart();
	return rig;
}

/** One execution of a workflow, through the whole chain. */
export function delivery(rig: Rig, message: Message = {}) {
	const { input = '', nameless, canAsk = false, testRun = false, toolNodes, ...fields } = message;
	const guard = rig.guard(testRun);
	const caller = readCaller({ user: 'ann', tenant: 'acme', ...fields });
	let [answers, attempt] = [0, ''];

	async function send(wishes: Wish[], byAgent: boolean, answer: string, from = 0) {
		const [firstTool] = rig.registry.tools.keys();
		const host: RunningHost = {
			canAsk: () => canAsk,
			asker: {
				tell: async () => {},
				waitingUrl: String,
				async ask(calls) {
					const asking = calls.map(({ call }) => ({ call, approvers: [] }));
					const settings = { inbox: 'inbox', identityHeader: '' };
					const { review, answers } = await requestApprovals(guard, settings, asking);
					if (review) await notifyApprovers(guard, review, { urlFor: String, async send() {} });
					return { answers: await currentAnswers(guard, answers) };
				},
			},
			run({ call, index }) {
				const { outcome } = wishes[index];
				if (outcome?.kind !== 'refused' && outcome?.kind !== 'transient')
					rig.effects.push({ tool: call.tool, args: call.arguments, ...call.run! });
				return { classify: () => outcome ?? { kind: 'success', body: rig.effects.length } };
			},
			rollBack: async () => {},
		};
		const deliveries = wishes.map(({ tool = firstTool, args, reads }, i) => ({
			proposal: readProposals({ name: tool, arguments: args }, { limits: rig.registry.sizeLimits })
				.proposals[0],
			caller,
			reads,
			whence: {
				...{ input, nameless, answer, thread: `thread${attempt}` },
				position: `${answer}/${from + i}`,
				agent: byAgent ? { run: 'agent', attempt } : undefined,
			},
		}));
		const settings = { registry: rig.registry, environment: 'production', testRun, toolNodes };
		return (await submit(guard, host, settings, deliveries)) as Answer[];
	}

	return {
		/** As Run Tool Call takes them. */
		batch: (...wishes: Wish[]) => send(wishes, false, String(answers++)),
		/** One answer of an agent, whose calls reach the guard one by one. */
		async answer(...wishes: Wish[]) {
			const [name, all] = [String(answers++), [] as Answer[]];
			for (const [i, wish] of wishes.entries()) all.push(...(await send([wish], true, name, i)));
			return all;
		},
		/** n8n starts the agent over. */
		retry: () => void (attempt += '#'),
	};
}
