import type { IExecuteFunctions } from 'n8n-workflow';
import {
	classifyReply,
	ConfigurationError,
	didYouMean,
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
import { foldName, serviceOf } from '../../n8n';
import { keepFiles } from '../RunToolCall/returnedFiles';
import { askerFor } from '../shared/askApprovers';
import { DEFAULT_INBOX_PATH } from '../shared/fields/approval';
import { readPolicyForm } from '../shared/fields/policy';
import { inboxPath } from '../shared/reviewLinks';
import { rollBackWith } from '../shared/runWorkflow';
import { notifiers, type Invocable } from '../shared/sendNotification';
import type { Attached, Reply } from './attachments';
import { userCanConfirm } from './chatUser';
import { recordName } from './readsOf';
import { refuseLosingFiles } from './refuseLosingFiles';
import { reviewerFor } from './reviewerFor';
import type { SetUp } from './setUp';
import { callsAtOnce, linesOf } from './sideBySide';

/** How long a call waits for the result of its twin in another execution. */
const TWIN_WAIT_MS = 5000;

function lookupNamed(lookups: Attached[], name: string, call: Call): Attached {
	const found = lookups.find((lookup) => lookup.name.toLowerCase() === name.toLowerCase());
	if (found) return found;
	const names = lookups.map((lookup) => lookup.name);
	throw new ConfigurationError(
		`${call.tool} needs the fact "${name}", and nothing looks it up`,
		`Attach a tool to Lookups, and name its node "${name}".${didYouMean(name, names)}`,
	);
}

/** A name means what it does under Ask-First Tools. One that fits nothing is left for the form to report. */
function toolsNamed({ attachments, settings }: SetUp, typed: string): string[] {
	const fits = (name: string): boolean => foldName(name) === foldName(typed);
	if ([...settings.registry.tools.keys()].some(fits)) return [typed];
	const supplied = attachments.on('Tools').filter(({ node }) => fits(node.name));
	if (supplied.length > 0) return supplied.map(({ name }) => name);
	return attachments.turnedOff().some(fits) ? [] : [typed];
}

function attachedNotifiers({ attachments, items, onMainPath }: SetUp, index: number): Invocable[] {
	const item = items[index];
	const options = onMainPath ? { items: [item], files: { item, intoWorkflows: true } } : {};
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
	const { context, attachments, offered, items, onMainPath, loggedAs } = setUp;
	const lookups = attachments.on('Lookups');

	const waitsHere = waiting === true || waiting === 'later';
	/** A call that was approved meanwhile runs on a later message, whose files are not its own. */
	const isOwnItem = (call: Call): boolean => waitsHere || !call.approvalId;

	/** The attached node reads the call from `$json.toolCall`, beside the agent's input. */
	async function callWith(
		attached: Attached,
		{ call, index }: Placed,
		exact: boolean,
	): Promise<Reply> {
		const given = items[itemOf(index)] ?? { json: {} };
		// Only for a node that asks: one that sends its whole item must send what it did unguarded.
		const asks =
			JSON.stringify(attached.node.parameters ?? {}).includes('toolCall') ||
			attachments.hasToolsOfItsOwn(attached);
		const toolCall = asks && structuredClone(visibleCall(call));
		const item = toolCall ? { ...given, json: { ...given.json, toolCall } } : given;
		const hasFiles = onMainPath || (items.length === 1 && isOwnItem(call));
		return await attachments.call(attached, structuredClone(call.arguments), {
			exact,
			loggedAs,
			items: onMainPath ? [item] : asks ? [item, ...items.slice(1)] : undefined,
			files: { item: hasFiles ? item : undefined, intoWorkflows: onMainPath },
		});
	}

	const attached = (item: number): Invocable[] => attachedNotifiers(setUp, item);
	const askingAs = (mode: WaitMode): Asker =>
		askerFor(context, guard, approvalSettings(setUp, mode), itemOf, attached);
	const asking = askingAs(waiting);
	const hasApprover = notifiers(context, attached(0)).length > 0;
	const additions = context.getNodeParameter('addRules', 0)
		? readPolicyForm(context, (typed) => toolsNamed(setUp, typed))
		: undefined;
	const { records, turns, ...running } = attachedHost(guard, {
		additions,
		lookups: lookups.map(({ name }) => name),
		lookUp: (name, placed) => callWith(lookupNamed(lookups, name, placed.call), placed, false),
		recordOf: (name, { call, index }) =>
			recordName(setUp, lookupNamed(lookups, name, call), call, itemOf(index)),
		async invoke(placed) {
			const tool = offered.get(placed.call.tool)?.attached;
			if (!tool) return { argumentMismatch: 'it is not attached' };
			const { files, ...reply } = await callWith(tool, placed, !placed.call.watched);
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
