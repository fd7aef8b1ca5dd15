import type { JsonObject } from '../base/json';
import type { Asker, Placed, RunningHost } from '../host';
import type { PolicyAdditions } from '../forms/policyForm';
import { refuse } from '../model/refusal';
import { tighten } from '../registry/tighten';
import type { Tool } from '../registry/types';
import { classifyReply, untouchedReply, type ToolReply } from '../results/toolReply';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { currentTool, sealedTool } from '../state/toolOf';
import { ambiguousLookup } from '../steps/admit';
import { factsWanted, stateNames } from './factsWanted';
import { lookUp } from './lookUp';

/** The tools that are attached to a node. */
export interface AttachedTools {
	additions?: PolicyAdditions;
	lookups: string[];
	lookUp(name: string, placed: Placed): Promise<ToolReply>;
	/** Names the record that this lookup would read for a call. */
	recordOf(name: string, placed: Placed): Promise<string>;
	invoke(placed: Placed): Promise<ToolReply & { hasFile?: boolean }>;
}

const LOOKUP_FAILED = refuse(
	'tool_unavailable',
	'A record that this call depends on could not be looked up, so it was not run. It may be sent again.',
);

type AttachedHost = Pick<RunningHost, 'additions'> &
	Required<Pick<RunningHost, 'facts' | 'run' | 'turns'> & Pick<Asker, 'records'>>;

/** The part of a host that looks up facts, and runs a call, with attached tools. */
export function attachedHost(guard: GuardContext, tools: AttachedTools): AttachedHost {
	const { additions, lookups } = tools;
	async function toolOf({ call }: Placed): Promise<Tool | undefined> {
		const current = await currentTool(guard, call);
		const known = 'tool' in current ? current.tool : undefined;
		return known && additions && call.stage === 'validated' ? tighten(known, additions) : known;
	}
	return {
		additions,
		async turns(placed) {
			const tool = await toolOf(placed);
			if (!tool || tool.class <= 3) return { lines: [], records: [] };
			const names = [...factsWanted(tool, lookups).keys()];
			return {
				// Parts that are sent together must each see what the ones before have spent.
				lines: tool.limits.flatMap(({ id, asks }) => (asks ? `limit ${id}` : [])),
				records: await Promise.all(names.map((name) => tools.recordOf(name, placed))),
			};
		},
		async facts(placed, step) {
			const { call } = placed;
			const tool = await toolOf(placed);
			const wanted = tool ? factsWanted(tool, lookups) : new Map();
			const looked = await lookUp(wanted, (name) => tools.lookUp(name, placed));
			if ('facts' in looked) return { call: { ...call, facts: {}, waited: false }, ...looked };
			const denial =
				'failed' in looked
					? { refusal: LOOKUP_FAILED, reasons: [`lookup: ${looked.failed}`] }
					: ambiguousLookup(looked.ambiguous);
			return await inTransaction(guard, (txn) => txn.deny(step, call, tool, denial));
		},
		async records(placed) {
			const { stage, facts } = placed.call;
			const records: JsonObject = {};
			for (const name of stage === 'asking' ? lookups : []) {
				if (Object.keys(facts).some((fact) => fact.toLowerCase() === name.toLowerCase())) continue;
				// One that needs other arguments than this call has is not run, and gives nothing.
				const looked = await lookUp(new Map([[name, 'record']]), () => tools.lookUp(name, placed));
				if ('facts' in looked) Object.assign(records, looked.facts);
			}
			return records;
		},
		async run(placed) {
			// A watched call that could not be claimed may have no tool in the registry.
			const tool = placed.call.run && (await sealedTool(guard.store, placed.call));
			const names = tool ? stateNames(tool, lookups) : [];
			const state = new Map(
				[...(tool ? factsWanted(tool, lookups) : [])].filter(([name]) => names.includes(name)),
			);
			const reply = await tools.invoke(placed);
			// The claim must close whatever the lookup does. With no state, the effect is inconclusive.
			const looked = await lookUp(state, (name) => tools.lookUp(name, placed)).catch(
				() => undefined,
			);
			const after = names.length > 0 && looked && 'facts' in looked ? looked.facts : undefined;
			return {
				after,
				hasFile: reply.hasFile,
				untouched: placed.call.watched ? untouchedReply(reply) : undefined,
				classify: (expected) => classifyReply(reply, expected),
			};
		},
	};
}
