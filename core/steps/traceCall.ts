import type { Json, JsonObject } from '../base/json';
import { modeOf } from '../checks/everyday';
import { excerptFor } from '../conversation/excerpt';
import { gapsIn } from '../conversation/gaps';
import { UNKNOWN_ROLES, type ArgumentRoles } from '../conversation/named';
import { passageOf, passagesOf, type Passage } from '../conversation/passages';
import { sortForRules, straysIn } from '../conversation/strays';
import type { Conversation, Value } from '../conversation/types';
import type { Call } from '../model/call';
import type { CheckModes, Finding, Stray, Trace } from '../model/trace';
import { clip } from '../proposal/echo';
import { ownToolName } from '../registry/findTool';
import type { Registry, Tool } from '../registry/types';
import { onlyReads } from '../results/outcomeOf';
import { remembers, type Hasher } from '../session/learned';
import { loopOf } from '../session/loops';
import { wasSentBack } from '../session/sentBack';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { allowedAddresses } from '../state/allowedAddresses';
import type { RecordedCase } from '../state/recordedCase';
import { hideDeclared, withoutDeclared } from '../text/hideDeclared';
import { redactText } from '../text/redact';

/** What an entry knows about a call besides the call itself. */
export interface Surroundings {
	/** Only read if a check needs it. */
	conversation?(): Conversation;
	rolesOf?(tool: string): ArgumentRoles | undefined;
	modesOf?(tool: string): CheckModes;
	/** A form may add rules that the registry does not show. */
	mayAddRules?: boolean;
}

/** A trace, before the session has had its say. */
export interface Compared extends Omit<Trace, 'strays'> {
	/** The conversation could not be read. */
	unread?: boolean;
	/** What a recorded case needs in order to be decided alike. */
	forCase?(): Pick<RecordedCase, 'conversation' | 'node'>;
	strays?: Array<{ stray: Stray; value: Value; isStored?: boolean }>;
}

const MAX_SENTENCE_LENGTH = 400;

export function rolesOf(
	{ destinations }: Tool,
	ofNode: ArgumentRoles = UNKNOWN_ROLES,
): ArgumentRoles {
	return destinations ? { ...ofNode, destinations, guessesOthers: false } : ofNode;
}

const descriptions = new WeakMap<Tool, Passage>();

/** What the model was told of the tool. */
function descriptionOf(tool: Tool): Passage {
	if (!descriptions.has(tool)) {
		const schema = JSON.stringify(tool.input.schema).replace(/\\[nt"]/g, ' ');
		const text = `${tool.description}\n${schema}`;
		descriptions.set(tool, passageOf({ role: 'instructions', text }));
	}
	return descriptions.get(tool)!;
}

function passagesFor(registry: Registry, tool: Tool, conversation: Conversation): Passage[] {
	const passages = passagesOf(conversation, (name) => {
		const called = registry.tools.get(ownToolName(registry, name));
		return called && { vouches: called.result.vouches, writes: !onlyReads(called) };
	});
	return [descriptionOf(tool), ...passages];
}

/** Compares a call with what the model was shown. It needs no store, so no transaction waits for it. */
export function compareCall(
	registry: Registry,
	tool: Tool,
	args: JsonObject,
	{ surroundings = {}, userMessage }: { surroundings?: Surroundings; userMessage?: Json },
	hash: Hasher,
): Compared {
	const modes = surroundings.modesOf?.(tool.name);
	const isOn = (key: 'unfilled' | 'invented' | 'planted'): boolean =>
		!onlyReads(tool) && modeOf(key, tool[key], { modes }) !== 'off';
	const seeksSources = isOn('invented') || isOn('planted');
	const hasRules = tool.rules.length > 0 || surroundings.mayAddRules === true;
	if (!seeksSources && !hasRules && !isOn('unfilled'))
		return { modes, forCase: () => ({ node: { checks: modes ?? {} } }) };

	const typed =
		typeof userMessage === 'string' ? [{ role: 'person' as const, text: userMessage }] : [];
	const conversation: Conversation = surroundings.conversation?.() ?? { messages: typed };
	const passages = passagesFor(registry, tool, conversation);
	const roles = rolesOf(tool, surroundings.rolesOf?.(tool.name));
	const compared: Compared = {
		modes,
		forCase() {
			const excerpt = conversation.prompt && excerptFor(args, roles, passages, Date.now());
			return {
				conversation: excerpt && withoutDeclared(excerpt as unknown as Json, args, tool.redact),
				node: { ...(surroundings.rolesOf?.(tool.name) ?? UNKNOWN_ROLES), checks: modes ?? {} },
			};
		},
	};
	if (isOn('unfilled')) {
		const gaps = gapsIn(args, { ...roles, schema: tool.input.schema as Json }, passages);
		compared.gaps = gaps.map((gap) => ({ ...gap, key: `${gap.argument}\n${gap.text}` }));
	}
	if (seeksSources && !conversation.prompt) compared.unread = true;
	else if (seeksSources) {
		const found = straysIn(args, roles, passages, Date.now(), conversation.answer);
		compared.strays = found.map(({ named, source }) => {
			const seen = source.origin === 'text' && {
				seen: {
					in: clip(source.from),
					sentence: clip(
						redactText(hideDeclared(source.sentence, args, tool.redact)),
						MAX_SENTENCE_LENGTH,
					),
				},
			};
			const isPrivate = tool.redact.some((path) =>
				[named.argument, '*'].includes(path.split('.')[0]),
			);
			return {
				stray: { ...named, ...seen, ...(isPrivate && { isPrivate }) },
				value: named,
				isStored: source.isStored,
			};
		});
	}
	if (hasRules && conversation.messages.length > 0) {
		const { vouched, doubted, stored } = sortForRules(args, passages.slice(1));
		const keys = (values: Value[]): string[] => values.map(({ key }) => hash(key));
		if (vouched.length + doubted.length + stored.length > 0)
			compared.forRules = { vouched: keys(vouched), doubted: keys(doubted), stored: keys(stored) };
	}
	return compared;
}

/** Adds what the store remembers: what was vouched for, sent back or run before. */
export async function traceCall(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	{ gaps = [], strays = [], modes = {}, unread, forRules }: Compared,
): Promise<Trace | undefined> {
	const { provenanceHash: hash, tx } = txn;
	const memory = await txn.session(call.sessionKey);
	const unknown = strays.filter(
		({ value, isStored }) => !remembers(memory.provenance, value, hash, !isStored),
	);
	const allowed = unknown.some(({ stray }) => stray.destination)
		? await allowedAddresses(txn, call)
		: undefined;
	// Where calls are seen one by one, each is a request of its own.
	const scope = unread ? '' : call.request;
	const marked = <One extends Finding>(found: One): One => {
		const finding = { ...found, key: hash(`${scope}\n${found.key}`) };
		return wasSentBack(memory, finding, call.origin, tx.now)
			? { ...finding, insisted: true }
			: finding;
	};
	const left = unknown.filter(({ value }) => !allowed?.(value)).map(({ stray }) => marked(stray));
	const counted = { call, writes: !onlyReads(tool), now: tx.now, hash };
	const loop = loopOf(memory, counted);
	const trace: Trace = {
		...(forRules && { forRules }),
		...(gaps.length > 0 && { gaps: gaps.map(marked) }),
		...(left.length > 0 && { strays: left }),
		...(loop && { loop }),
		...(Object.keys(modes).length > 0 && { modes }),
	};
	return Object.keys(trace).length > 0 ? trace : undefined;
}
