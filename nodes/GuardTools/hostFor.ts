import type { IExecuteFunctions } from 'n8n-workflow';
import {
	classifyReply,
	ConfigurationError,
	visibleCall,
	type ApprovalSettings,
	type Call,
	type GuardContext,
	type Asker,
	type RunningHost,
	type JsonObject,
	type Placed,
} from '../../core';
import { attachedHost } from '../../core/agent';
import { serviceOf } from '../../n8n';
import { keepFiles } from '../RunToolCall/returnedFiles';
import { askerFor } from '../shared/askApprovers';
import { DEFAULT_INBOX_PATH } from '../shared/fields/approval';
import { inboxPath } from '../shared/reviewLinks';
import { rollBackWith } from '../shared/runWorkflow';
import { ATTACH_A_NOTIFIER, notifiers, type Invocable } from '../shared/sendNotification';
import type { Attached, CallOptions, Reply } from './attachments';
import { userCanConfirm } from './chatUser';
import { recordName } from './readsOf';
import { refuseLosingFiles } from './refuseLosingFiles';
import { reviewerFor } from './reviewerFor';
import type { SetUp } from './setUp';
import { callsAtOnce, linesOf } from './sideBySide';

/** How long a call waits for the result of its twin in another execution. */
const TWIN_WAIT_MS = 5000;

const OR_IN_CHAT = 'To have the user in a chat decide, turn on Options > Confirm in Chat.';

/** The call's arguments, also under the names by which a lookup may know them. */
function withAliases({ offered }: SetUp, { tool, arguments: args }: Call): JsonObject {
	const aliases = Object.entries(offered.get(tool)?.attached.aliases ?? {});
	const more = aliases.flatMap(([alias, name]) => (name in args ? [[alias, args[name]]] : []));
	return { ...Object.fromEntries(more), ...args };
}

function attachedNotifiers({ attachments, items, onMainPath }: SetUp, index: number): Invocable[] {
	const item = items[index];
	const options = onMainPath ? { items: [item], files: { item, onMainPath: true } } : {};
	return attachments.on('Notify').map((attached) => ({
		schema: { shape: attached.schema.properties },
		async invoke(message): Promise<void> {
			const reply = await attachments.call(attached, message as JsonObject, options);
			if ('threw' in reply) throw reply.threw;
			const outcome = classifyReply(reply, { role: 'write', noEffectStatuses: [] });
			if (outcome.kind === 'success') return;
			throw new ConfigurationError(
				`"${attached.node.name}" did not send the notification: ${outcome.detail}`,
				'Mend that node, then send the call again.',
			);
		},
	}));
}

/** How a call that needs a person goes on. True pauses, and false answers pending for an inbox. */
export type WaitMode = boolean | 'later' | 'byUser';

function approvalSettings({ context, onMainPath }: SetUp, waiting: WaitMode): ApprovalSettings {
	const read = (name: string): string => String(context.getNodeParameter(name, 0, '')).trim();
	const agentNode = onMainPath ? undefined : context.getNode().id;
	if (waiting === 'byUser')
		return { waits: false, inbox: '', identityHeader: '', byUser: true, agentNode };
	const path = read('options.inboxPath') || (waiting === true ? '' : DEFAULT_INBOX_PATH);
	return {
		waits: waiting !== false,
		later: waiting === 'later' || undefined,
		inbox: path && inboxPath(path),
		identityHeader: read('options.identityHeader'),
		agentNode,
	};
}

/** Connects the core's chain to this node's parameters and attached tools. `itemOf` gives a call's input item. */
export function hostFor(
	setUp: SetUp,
	waiting: WaitMode,
	guard: GuardContext = setUp.guard,
	itemOf: (index: number) => number = () => 0,
): RunningHost & { asker: Asker } {
	const { context, attachments, offered, items, onMainPath, loggedAs, names, additions } = setUp;
	const lookups = attachments.on('Lookups');

	// Only AI Agent 3 has n8n run this node, and it checks no arguments. The others do.
	const passesAnything = !('cloneWith' in context);
	const waitsHere = waiting === true || waiting === 'later';
	/** A call that was approved meanwhile runs on a later message, whose files are not its own. */
	const isOwnItem = (call: Call): boolean => waitsHere || !call.approvalId;

	/** The attached node reads the call from `$json.toolCall`, beside the agent's input. */
	async function callWith(
		attached: Attached,
		{ call, index }: Placed,
		checking: Pick<CallOptions, 'exact' | 'unchecked'> = {},
		args = call.arguments,
	): Promise<Reply> {
		const given = items[itemOf(index)] ?? { json: {} };
		// Only for a node that asks: one that sends its whole item must send what it did unguarded.
		const asks =
			JSON.stringify(attached.node.parameters ?? {}).includes('toolCall') ||
			attachments.hasToolsOfItsOwn(attached);
		const toolCall = asks && structuredClone(visibleCall(call));
		const item = toolCall ? { ...given, json: { ...given.json, toolCall } } : given;
		const hasFiles = onMainPath || (items.length === 1 && isOwnItem(call));
		return await attachments.call(attached, structuredClone(args), {
			...checking,
			loggedAs,
			items: onMainPath ? [item] : asks ? [item, ...items.slice(1)] : undefined,
			files: { item: hasFiles ? item : undefined, onMainPath },
		});
	}

	const attached = (item: number): Invocable[] => attachedNotifiers(setUp, item);
	const hasApprover = notifiers(context, attached(0)).length > 0;
	function askingAs(mode: WaitMode): Asker {
		const help = onMainPath ? ATTACH_A_NOTIFIER : `${ATTACH_A_NOTIFIER} ${OR_IN_CHAT}`;
		const nobodyToTell = hasApprover || mode === 'byUser' ? undefined : help;
		const settings = { ...approvalSettings(setUp, mode), nobodyToTell };
		return askerFor(context, guard, settings, itemOf, attached);
	}
	const asking = askingAs(waiting);
	const { records, turns, ...running } = attachedHost(guard, {
		additions,
		lookups: lookups.map(({ name }) => name),
		async lookUp(name, placed) {
			const [lookup] = names.find(name, lookups);
			// It was deleted while the call waited.
			if (!lookup) return { notStarted: `Nothing looks up "${name}".` };
			return await callWith(lookup, placed, {}, withAliases(setUp, placed.call));
		},
		async recordOf(name, { call, index }) {
			const [lookup] = names.find(name, lookups);
			const asked = { ...call, arguments: withAliases(setUp, call) };
			return lookup ? await recordName(setUp, lookup, asked, itemOf(index)) : name;
		},
		async invoke(placed) {
			const { tool: name, watched } = placed.call;
			// It may have been renamed while the call waited.
			const all = [...offered.values()].map((one) => one.attached);
			const tool = offered.get(name)?.attached ?? names.former(name, all)[0];
			if (!tool) return { argumentMismatch: 'it is not attached' };
			const { files, ...reply } = await callWith(tool, placed, {
				exact: !watched,
				unchecked: watched && passesAnything,
			});
			if (!files || !onMainPath) return reply;
			keepFiles(context as IExecuteFunctions, placed.call, files);
			return { ...reply, hasFile: true };
		},
	});
	return {
		...running,
		callsAtOnce: callsAtOnce(setUp),
		async turns(placed) {
			const own = await turns(placed);
			return { ...own, lines: [...own.lines, ...linesOf(setUp, placed.call)] };
		},
		reviewer: reviewerFor(setUp, itemOf, hasApprover || waiting === 'byUser'),
		canAsk: ({ call }) => hasApprover || userCanConfirm(setUp, call.tool),
		asker: {
			...asking,
			records,
			async ask(calls) {
				const byUser = !hasApprover && calls.every(({ call }) => call.onlyGuardAsks);
				for (const { call, index } of waitsHere && !byUser ? [] : calls) {
					const [tool, item] = [offered.get(call.tool)?.attached.node, items[itemOf(index)]];
					if (tool && item && call.stage !== 'held') refuseLosingFiles(tool, item);
				}
				return await (byUser ? askingAs('byUser') : asking).ask(calls);
			},
			reviewsResults: waiting !== 'byUser' && hasApprover,
		},
		services: ({ tool }) => [offered.get(tool)?.attached.node ?? []].flat().map(serviceOf),
		twinWaitMs: TWIN_WAIT_MS,
		rollBack: rollBackWith(context),
	};
}
