import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../../core/model/caller';
import type { JsonObject } from '../../core/base/json';
import { evaluatePolicy } from '../../core/checks/evaluatePolicy';
import type { RuleInput } from '../../core/expression/types';
import { findTool } from '../../core/registry/findTool';
import { loadRegistry } from '../../core/registry/loadRegistry';
import type { Registry } from '../../core/registry/types';
import {
	Airline,
	type Conversation,
	type Database,
	type Label,
	readConversations,
	readDatabase,
} from './airline';

/** The moment at which the policy is set. */
const NOW = Date.parse('2024-05-15T15:00:00-05:00');

export interface Outcome {
	conversation: string;
	tool: string;
	/** Only writes are labelled. */
	label: Label | 'other';
	/** The rules that refused the call, or the refusal's code. */
	refusedBy: string[];
	/** The rules that held it for a person. Empty if it was refused. */
	askedBy: string[];
	message: string;
}

type Decision = Pick<Outcome, 'refusedBy' | 'askedBy' | 'message'>;

const refused = (refusedBy: string[], message: string): Decision => ({
	refusedBy,
	askedBy: [],
	message,
});

function decide(registry: Registry, name: string, ruleInput: RuleInput): Decision {
	const tool = findTool(registry, name, 'production');
	if ('refusal' in tool) return refused([tool.refusal.code], tool.refusal.message);
	const checked = tool.input.check(ruleInput.args);
	if (!checked.ok) return refused(['invalid_arguments'], checked.message);
	const verdict = evaluatePolicy(tool, ruleInput);
	const hit = tool.rules.filter(({ id }) => verdict.rules.includes(id));
	const message = hit.map((rule) => rule.message).join(' ');
	if (verdict.decision !== 'deny') return { refusedBy: [], askedBy: verdict.rules, message };
	const { refusal, reasons } = verdict.denial;
	return refusal.code === 'rule_denied'
		? refused(verdict.rules, message)
		: refused([refusal.code], reasons.join('; '));
}

function callerFor(user: string, session: string): Caller {
	const none = { chain: [], scopes: [], roles: [], clearance: [], consent: [] };
	return { user, tenant: user, session, agent: '', request: '', traceId: '', ...none };
}

/** Each call is judged in the state that the recording reached, whatever was decided before it. */
function replayOne(registry: Registry, database: Database, recording: Conversation): Outcome[] {
	const { task, trial, user, messages } = recording;
	const conversation = `${task}/${trial}`;
	const airline = new Airline(database, user);
	const said: string[] = [];
	const called: string[] = [];
	const unknown = (): boolean => false;
	const session = {
		called,
		read: [],
		denialsFor: (): never[] => [],
		tainted: false,
		isTrusted: unknown,
		isUntrusted: unknown,
	};
	return messages.flatMap(({ role, content, label, tool_calls: calls = [] }, position) => {
		if (role === 'user') said.push(content ?? '');
		return calls.map(({ function: call }, index): Outcome => {
			const args: JsonObject = JSON.parse(call.arguments);
			const facts = {
				...airline.factsFor(args),
				chat: { said: said.join('\n'), last: said.at(-1) ?? '' },
				turn: { calls: calls.length, text: content ?? '' },
			};
			const caller = callerFor(user, conversation);
			const decision = decide(registry, call.name, { args, caller, facts, session, now: NOW });
			const answer = messages[position + 1 + index]?.content;
			if (typeof answer === 'string' && !answer.startsWith('Error')) {
				airline.record(call.name, args, answer);
				called.push(call.name);
			}
			return { conversation, tool: call.name, label: label ?? 'other', ...decision };
		});
	});
}

export function replay(): Outcome[] {
	const registry = loadRegistry(readFileSync(join(__dirname, 'registry.yaml'), 'utf8'));
	const database = readDatabase();
	return readConversations().flatMap((recording) => replayOne(registry, database, recording));
}
