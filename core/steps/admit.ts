import { ConfigurationError } from '../base/errors';
import { mapInSlices } from '../base/inSlices';
import type { AuditEvent } from '../model/auditRow';
import type { Answer, Call, CallLabel, Stage } from '../model/call';
import { readCaller } from '../model/readCaller';
import { refuse, type RefusalWithReasons } from '../model/refusal';
import { decideEach } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { claimedStore, openSeal } from '../state/seal';
import { executionTraceId } from './validateCalls';

export type Gate = Extract<AuditEvent, 'policy' | 'approval' | 'execute' | 'verify'>;

const ADMITS: Record<Gate, Stage[]> = {
	policy: ['validated', 'allowed', 'asking'],
	approval: ['allowed', 'asking', 'approved', 'held'],
	execute: ['allowed', 'approved'],
	verify: ['claimed'],
};

const COMES_AFTER: Record<Gate, string> = {
	policy: 'the Valid output of Validate Tool Call',
	approval: 'Policy Check',
	execute: 'the Allowed output of Policy Check or the Approved output of Approval Gate',
	verify: 'the Run output of Idempotent Execute',
};

function skipped(gate: Gate, stage?: Stage): RefusalWithReasons {
	const reasons = [`stage: ${stage ?? 'none'}`];
	return gate === 'execute' && stage === 'asking'
		? { refusal: refuse('approval_required', 'A person must approve this call first.'), reasons }
		: {
				refusal: refuse('gate_skipped', `This call did not come from ${COMES_AFTER[gate]}.`),
				reasons,
			};
}

export function ambiguousLookup(name: string): RefusalWithReasons {
	const message = 'More than one record fits this call, so it was not run.';
	const refusal = refuse('ambiguous_lookup', message, { mayRevise: true });
	return { refusal, reasons: [`lookup: ${name} gave several rows`] };
}

export function droppedBy(node: string): RefusalWithReasons {
	const message = 'No record was found for this call, so it was not run.';
	return { refusal: refuse('call_dropped', message), reasons: [`lookup: ${node} gave no item`] };
}

function brokenSeal(reason: string): RefusalWithReasons {
	return {
		refusal: refuse('invalid_seal', 'This call is not the one that was checked.'),
		reasons: [`seal: ${reason}`],
	};
}

/** Nothing on an unsealed item is believed, not even for the audit log. */
function unknownCall(guard: GuardContext): CallLabel {
	const caller = readCaller({ traceId: executionTraceId(guard) });
	return { id: '', tool: '', caller, reply: { shape: 'plain' } };
}

function examine(guard: GuardContext, gate: Gate, toolCall: unknown): { call: Call } | Turned {
	const opened = openSeal(guard, toolCall);
	if (opened && 'edited' in opened) return { label: opened.edited, denial: brokenSeal('edited') };
	if (opened) {
		const { call } = opened;
		return ADMITS[gate].includes(call.stage)
			? opened
			: { label: call, denial: skipped(gate, call.stage) };
	}
	const store = claimedStore(toolCall);
	if (store && store !== guard.store.kind) {
		throw new ConfigurationError(
			'This node does not use the store that the call was validated with',
			'Set Store, and any credential, as on Validate Tool Call.',
		);
	}
	const denial = store ? brokenSeal('forged, or from another execution') : skipped(gate);
	return { label: unknownCall(guard), denial };
}

interface Turned {
	label: CallLabel;
	denial: RefusalWithReasons;
}

/**
 * Opens the seal of each `toolCall`. Those that may not enter this gate are refused and audited, as
 * are those that have an entry in `mishaps`.
 */
export async function admit(
	guard: GuardContext,
	gate: Gate,
	toolCalls: unknown[],
	mishaps: Array<RefusalWithReasons | undefined> = [],
): Promise<Answer[]> {
	const examined = await mapInSlices(toolCalls, (toolCall, i): { call: Call } | Turned => {
		const entry = examine(guard, gate, toolCall);
		return 'call' in entry && mishaps[i] ? { label: entry.call, denial: mishaps[i] } : entry;
	});
	const turned = examined.filter((entry) => 'denial' in entry);
	const refused = await decideEach(guard, turned, (txn, { label, denial }) =>
		txn.deny(gate, label, undefined, denial),
	);
	let next = 0;
	return examined.map((entry): Answer =>
		'denial' in entry ? refused[next++] : { status: 'passed', call: entry.call },
	);
}
