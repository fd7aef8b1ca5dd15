import {
	classifyReply,
	modelAnswer,
	submit,
	type Answer,
	type AuditEntry,
	type GuardContext,
	type RunningHost,
	type Json,
	type JsonObject,
	type Refusal,
	type Surroundings,
	type ValidateSettings,
} from '../../core';
import { reasonLabel } from '../../core/operations';
import { compileRegistry, readingFor, readProposals, type Registry } from '../../core/registry';
import type { GraphNode } from '../../n8n';
import { respondingNode } from '../../n8n/answers';
import { MemoryStore } from './memoryStore';
import type { Case } from './readCase';

export interface Decision {
	decision: 'allow' | 'deny' | 'ask';
	rules: string[];
	/** Of an allowed call, what the model would get in place of its result. */
	refusal?: Refusal;
	result?: Json;
	notice?: string;
	duplicate?: boolean;
	/** What the audit log would say. */
	reasons?: string[];
}

/** A case's result is read as HTTP Request's own, with nothing before it that could have acted. */
const TOOL_NODE: GraphNode = {
	name: 'Tool',
	type: 'n8n-nodes-base.httpRequest',
	onError: 'continueRegularOutput',
	parameters: {
		method: 'POST',
		options: {
			redirect: { redirect: { followRedirects: false } },
			response: { response: { fullResponse: true } },
		},
	},
};

export function denied(refusal: Refusal): Decision {
	return { decision: 'deny', rules: [], refusal };
}

/** Nothing changes in a dry run, so there is no effect to compare. */
export function withoutEffects({ document }: Registry): Registry {
	const copy = structuredClone(document);
	for (const tool of Object.values(copy.tools as Record<string, JsonObject>)) delete tool.effect;
	return compileRegistry({ ...copy, enforceCoverage: false });
}

function decisionOf(answer: Answer, rows: AuditEntry[], hasResult: boolean): Decision {
	const own = rows.filter(({ call_id: id }) => id === answer.call.id);
	const decided = own.findLast(({ outcome }) => ['refused', 'ask', 'allow'].includes(outcome));
	const reasons = decided?.authz_reasons ?? [];
	const uncounted = decided?.refusal_code === 'rule_error';
	const rules = reasons.map(reasonLabel).flatMap((label) => {
		const [, kind, id] = /^(rule|limit)\.(.*)/s.exec(label) ?? [];
		return kind === 'rule' || (kind && uncounted) ? id : [];
	});
	if (answer.status === 'passed') return { decision: 'ask', rules, reasons };
	if (answer.status === 'refused' && !answer.ran)
		return { ...denied(answer.refusal), rules, reasons };
	const { isError, content, notice } = modelAnswer(answer);
	const shown = isError
		? { refusal: content as unknown as Refusal }
		: hasResult && { result: content, notice };
	return { decision: 'allow', rules, ...shown, duplicate: answer.duplicate || undefined, reasons };
}

/** Takes each call of a case through the chain, in memory and with no effect. */
export async function decideCase(
	guard: GuardContext & { store: MemoryStore },
	settings: ValidateSettings & { tool?: string },
	{ call: proposed, caller, userMessage, facts, result, expect, recorded, surroundings }: Case,
): Promise<Decision[]> {
	const { proposals } = readProposals(proposed, readingFor(settings.registry, settings.tool));
	// Recording put that mark there, and not the model.
	const wasHidden = recorded && proposed.includes('[redacted]') && expect !== 'unfilled_value';
	const modesOf: Surroundings['modesOf'] = (tool) => ({
		...surroundings.modesOf?.(tool),
		...(wasHidden && { unfilled: 'off' }),
	});
	const deliveries = proposals.map((proposal) => ({
		proposal,
		caller,
		userMessage,
		surroundings: { ...surroundings, modesOf },
		whence: recorded?.whence,
		reads: recorded?.reads,
	}));
	const host: RunningHost = {
		facts: ({ call }) => ({ call, facts }),
		run: () => ({
			unseen: result === null,
			classify: (expected) =>
				classifyReply({ returned: result, node: respondingNode(TOOL_NODE) }, expected),
		}),
		rollBack: async () => {},
	};
	const answers = (await submit(guard, host, settings, deliveries)) as Answer[];
	const rows = guard.store.rows.splice(0);
	const decisions = answers.map((answer) => decisionOf(answer, rows, result !== null));
	// It was approved, or only watched, and would be again. So it counts against later calls as it did.
	const [first] = decisions;
	const stopped = first?.decision !== 'allow' || first.duplicate;
	if (recorded?.ran && stopped && [first?.decision, first?.refusal?.code].includes(expect)) {
		await submit(guard, host, { ...settings, watching: true }, deliveries);
		guard.store.rows.length = 0;
	}
	return decisions;
}
