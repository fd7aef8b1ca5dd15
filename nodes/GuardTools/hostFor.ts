import type { Host } from '../../core/chain';
import { classifyReply, type ToolReply } from '../../core/results/toolReply';
import type { Requested } from '../../core/steps/requestApprovals';
import { visibleCall } from '../../core/state/itemFields';
import type { Call } from '../../core/model/call';
import { ConfigurationError } from '../../core/base/errors';
import type { Guard } from '../../core/state/guardContext';
import type { JsonObject } from '../../core/base/json';
import { didYouMean } from '../../core/base/nearest';
import { serviceOf } from '../../core/workflow/serviceOf';
import { askApprovers } from '../shared/askApprovers';
import { DEFAULT_INBOX_PATH } from '../shared/fields/approval';
import { readPolicyForm } from '../shared/fields/policy';
import { inboxPath, waitingUrl } from '../shared/reviewLinks';
import { rollBackWith } from '../shared/runWorkflow';
import type { Invocable } from '../shared/sendNotification';
import type { Attached } from './attachments';
import type { SetUp } from './setUp';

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

function notifiers({ attachments }: SetUp): Invocable[] {
	return attachments.on('Notify').map((attached) => ({
		schema: { shape: attached.schema.properties },
		async invoke(message): Promise<void> {
			const reply = await attachments.call(attached, message as JsonObject);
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

async function ask(setUp: SetUp, guard: Guard, waits: boolean, call: Call): Promise<Requested> {
	const { context } = setUp;
	const read = (name: string): string => String(context.getNodeParameter(name, 0, '')).trim();
	const path = read('options.inboxPath') || (waits ? '' : DEFAULT_INBOX_PATH);
	const inbox = path && inboxPath(path);
	const settings = { waits, inbox, identityHeader: read('options.identityHeader') };
	return await askApprovers(context, guard, settings, [call], [0], async () => notifiers(setUp));
}

/** Connects the core's chain to this node's parameters and attached tools. */
export function hostFor(setUp: SetUp, pauses: boolean, guard: Guard = setUp.guard): Host {
	const { context, attachments, offered, items } = setUp;
	const lookups = attachments.on('Lookups');

	/** The attached node reads the call from `$json.toolCall`, beside the agent's input. */
	async function callWith(attached: Attached, call: Call, exact: boolean): Promise<ToolReply> {
		const [item = { json: {} }] = items;
		const { json } = item;
		// Only for a node that asks: one that sends its whole item must send what it did unguarded.
		const asks = JSON.stringify(attached.node.parameters ?? {}).includes('toolCall');
		if (asks || attachments.hasToolsOfItsOwn(attached)) {
			item.json = { ...json, toolCall: structuredClone(visibleCall(call)) };
		}
		try {
			return await attachments.call(attached, structuredClone(call.arguments), exact);
		} finally {
			item.json = json;
		}
	}

	return {
		guard,
		additions: context.getNodeParameter('addRules', 0) ? readPolicyForm(context) : undefined,
		lookups: lookups.map(({ name }) => name),
		lookUp: (name, call) => callWith(lookupNamed(lookups, name, call), call, false),
		async run(call): Promise<ToolReply> {
			const attached = offered.get(call.tool)?.attached;
			return attached ? await callWith(attached, call, true) : { misfit: 'it is not attached' };
		},
		servicesOf: (tool) => [offered.get(tool)?.attached.node ?? []].flat().map(serviceOf),
		rollBack: rollBackWith(context),
		ask: (call) => ask(setUp, guard, pauses, call),
		waitingUrl: (token) => waitingUrl(context, token),
		canNotify:
			context.getNodeParameter('notifyWith', 0) === 'workflow' || notifiers(setUp).length > 0,
		waitMs: TWIN_WAIT_MS,
	};
}
