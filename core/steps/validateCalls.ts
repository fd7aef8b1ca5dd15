import { randomUUID } from 'node:crypto';
import { firstSecret } from '../audit/secrets';
import { mapInSlices } from '../base/inSlices';
import { fingerprint, isObject, type Json, type JsonObject } from '../base/json';
import { keyedHash } from '../base/keyed';
import { toolIds } from '../identity/toolIds';
import type { Call, CallLabel, Passed, Refused } from '../model/call';
import type { Caller } from '../model/caller';
import { withDefaults, type Default } from '../model/defaults';
import type { Whence } from '../model/origin';
import type { RefusalWithReasons } from '../model/refusal';
import type { RecordKey } from '../model/store';
import type { Proposal } from '../proposal/types';
import type { Registry } from '../registry/types';
import { withLocalExamples } from '../schema/localExamples';
import { hasherWith, merged, vouchedBy } from '../session/learned';
import type { Learned, SessionMemory } from '../session/types';
import { decideEach, personKeyOf, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { policyOf } from '../state/policyOf';
import { openCase } from '../state/recordedCase';
import { keepRegistry } from '../state/toolOf';
import { isUpgraded, withoutItsSender } from '../identity/olderFormats';
import { withoutDeclared } from '../text/hideDeclared';
import { redactText } from '../text/redact';
import { messageAuditor } from './auditedMessage';
import { auditedProposal, redactedArguments } from './auditedProposal';
import { checkProposal, type CheckedProposal } from './checkProposal';
import { placer } from './placer';
import { compareCall, traceCall, type Compared, type Surroundings } from './traceCall';

export interface ValidateSettings {
	registry: Registry;
	/** The credential that holds the registry, if one does. */
	credentialId?: string;
	/** By tool name, the node that supplies it. Its calls then follow a rename. */
	toolNodes?: Record<string, string>;
	/** By tool name, the mistake in the node's settings that keeps it from running. */
	stopped?: ReadonlyMap<string, string>;
	/** Whether "12" is taken where a number is expected. */
	numbersAsText?: boolean;
	/** Typed on the node. It overrules the registry's own name. */
	policyName?: string;
	environment: string;
	/** It sees what production has claimed and spent, and spends nothing of production's. */
	testRun: boolean;
	/** Calls are decided and logged, and then go on whatever was decided. */
	watching?: boolean;
	/** Keeps a case of each call. Watching does so too. */
	recordsCases?: boolean;
}

export interface Delivery {
	proposal: Proposal;
	caller: Caller;
	/** What the user themselves wrote. Addresses and ids in it are trusted in this session. */
	userMessage?: Json;
	/** Stands for the message in the log, where no user wrote one: a mail, or a request's text. */
	written?: Json;
	/** What the tool would fill in, so that it is there before any rule, person or log sees the call. */
	defaultsFor?(tool: string, args: JsonObject): Default[];
	surroundings?: Surroundings;
	whence?: Whence;
	/** A hash of what the tool reads of the item and its files. */
	reads?: string;
	/** Which of an execution's items it came on. It ends a trace ID that the caller did not bring. */
	place?: string;
}

interface Prepared extends Delivery {
	sessionKey: string;
	checked: CheckedProposal;
	defaults: Default[];
	compared: Compared;
	asked?: string;
	/** The arguments with the defaults, or as proposed if they are invalid. */
	args?: JsonObject;
	label: Pick<Call, 'request' | 'origin' | 'reads' | 'toolId' | 'inputHash'>;
}

/** The trace of an execution whose caller brought none. */
export function executionTraceId({ store, workflowId, executionId }: GuardContext): string {
	return keyedHash(firstSecret(store), 'trace', `${workflowId}\n${executionId}`).slice(0, 32);
}

export function sessionKeyOf(
	guard: GuardContext,
	caller: Caller,
	testRun: boolean,
	environment?: string,
): string {
	const { tenant, user, session, request } = caller;
	const conversation = session ? [session] : ['', request || guard.executionId];
	const key = fingerprint([testRun, tenant, user, ...conversation]);
	return environment === undefined ? key : fingerprint([environment, key]);
}

function outOfTries({ refusal, reasons }: RefusalWithReasons): RefusalWithReasons {
	const message = `${refusal.message} There have been too many invalid tries: stop, and tell the user.`;
	return { refusal: { ...refusal, message, mayRevise: false }, reasons };
}

/** The first gate: allowlist, schema and normalizers. It binds the caller to the call. */
export async function validateCalls(
	guard: GuardContext,
	settings: ValidateSettings,
	deliveries: Delivery[],
): Promise<Array<Passed | Refused>> {
	const { registry, credentialId, environment, testRun, watching } = settings;
	const policy = policyOf(guard, credentialId, settings.policyName || registry.name);
	const ids = settings.toolNodes && (await toolIds(guard.store, policy, settings.toolNodes));
	const upgraded = await isUpgraded(guard.store);
	const place = placer(guard);
	const hash = hasherWith(firstSecret(guard.store));
	const audited = messageAuditor(registry);
	// A conversation may have begun before sessions named their environment.
	const unscopedSession = (caller: Caller): string =>
		sessionKeyOf(guard, withoutItsSender({ caller }).caller, testRun);
	await keepRegistry(guard.store, registry);

	// Items of one run mostly share their caller and message, so each is worked on once.
	const bound = new Map<Caller, { caller: Caller; sessionKey: string }>();
	let ownTraceId: string | undefined;
	const prepared = await mapInSlices(deliveries, (delivery): Prepared => {
		const { proposal, caller, defaultsFor } = delivery;
		if (!bound.has(caller)) {
			bound.set(caller, {
				caller: { ...caller, traceId: caller.traceId || (ownTraceId ??= executionTraceId(guard)) },
				sessionKey: sessionKeyOf(guard, caller, testRun, environment),
			});
		}
		const checked = checkProposal(registry, proposal, environment, caller, settings);
		const filled = 'denial' in checked ? [] : defaultsFor?.(checked.tool.name, checked.arguments);
		const own = bound.get(caller)!;
		const placed = delivery.place &&
			!caller.traceId && { caller: { ...caller, traceId: `${ownTraceId}-${delivery.place}` } };
		const defaults = filled ?? [];
		const proposed = proposal.ok ? proposal.arguments : undefined;
		const args = 'denial' in checked ? proposed : withDefaults(checked.arguments, defaults);
		const { name = '', id: toolId = ids?.get(name) } = checked.tool ?? {};
		const inputHash = args === undefined ? '' : fingerprint(args);
		const label = {
			...place(delivery, `${name} ${inputHash}`),
			inputHash,
			...(delivery.reads && { reads: delivery.reads }),
			...(toolId && toolId !== name && { toolId }),
		};
		// The defaults are the builder's, so only what the model wrote is compared.
		const compared =
			'denial' in checked
				? {}
				: compareCall(registry, checked.tool, checked.arguments, delivery, hash);
		// A request may be the call itself, and what an unknown tool was sent is not logged.
		const asked = audited(delivery.userMessage || (checked.tool && delivery.written));
		return { ...delivery, ...own, ...placed, checked, defaults, args, label, compared, asked };
	});

	const vouched = new Map<Json, Learned>();
	for (const { userMessage } of deliveries) {
		if (userMessage && !vouched.has(userMessage))
			vouched.set(userMessage, await vouchedBy(userMessage, hash));
	}

	// Parallel calls are one try, and one good call among bad ones does not reset the count.
	const failing = new Set(prepared.filter((p) => 'denial' in p.checked).map((p) => p.sessionKey));
	// By memory, which each run of the transaction reads anew.
	const lastMessages = new Map<SessionMemory, Json | undefined>();

	const decide = async (txn: DecisionTransaction, input: Prepared): Promise<Passed | Refused> => {
		const { proposal, caller, sessionKey, checked, userMessage, defaults } = input;
		const memory = await txn.session(
			sessionKey,
			upgraded ? () => unscopedSession(caller) : undefined,
		);
		if (!lastMessages.has(memory)) {
			memory.invalidTries = failing.has(sessionKey) ? memory.invalidTries + 1 : 0;
		}
		if (userMessage && lastMessages.get(memory) !== userMessage) {
			memory.provenance = merged(memory.provenance, vouched.get(userMessage)!);
		}
		lastMessages.set(memory, userMessage);

		const { reply } = proposal;
		const id = reply.id === undefined ? randomUUID() : redactText(String(reply.id));
		const logged =
			proposal.ok && defaults.length > 0
				? { ...proposal, arguments: withDefaults(proposal.arguments, defaults) }
				: proposal;
		const details = {
			proposal: auditedProposal(logged, checked.tool),
			...(input.asked && { asked: input.asked }),
			...(defaults.length > 0 && {
				defaults: defaults.map(({ path }) => redactText(path.join('.'))),
			}),
		};
		const tool = checked.tool?.name ?? redactText(proposal.ok ? proposal.tool : (reply.tool ?? ''));
		const ref = randomUUID().slice(-12);
		const label: CallLabel = { id, ref, tool, caller, reply, testRun, policy, environment };
		if (watching && proposal.ok) label.watched = true;
		if ((watching || settings.recordsCases) && logged.ok) {
			label.caseId = openCase(txn.tx, {
				call: { tool, arguments: redactedArguments(logged.arguments, checked.tool) },
				caller: {
					...caller,
					...(userMessage && {
						userMessage: withoutDeclared(userMessage, logged.arguments, checked.tool?.redact ?? []),
					}),
				},
				...input.compared.forCase?.(),
				recorded: {
					callId: id,
					workflow: guard.workflowId,
					execution: guard.executionId,
					parentExecution: guard.parentExecutionId,
					whence: input.whence,
					reads: input.reads,
					policy,
					environment,
					testRun,
					registry: registry.hash,
					timeZone: guard.timeZone,
				},
			});
		}
		const call: Call = {
			...label,
			...input.label,
			stage: 'validated',
			arguments: input.args!,
			...(defaults.length > 0 && { defaults }),
			proposalHash: input.label.inputHash,
			policy,
			environment,
			testRun,
			sessionKey,
			registry: { hash: registry.hash, credentialId },
			additions: [],
			facts: {},
			factsSince: txn.tx.now,
			timeZone: guard.timeZone,
		};
		if ('denial' in checked) {
			const inputHash = call.inputHash || undefined;
			const spent = memory.invalidTries >= registry.maxInvalidTries;
			const { refusal, reasons } = checked.denial;
			const local = withLocalExamples(refusal, txn.tx.now, guard.timeZone ?? 'UTC', input.args);
			const denial = spent ? outOfTries({ refusal: local, reasons }) : { refusal: local, reasons };
			const refused = await txn.deny('validate', { ...label, inputHash }, checked.tool, denial, {
				authz_decision: 'skipped',
				authz_reasons: [],
				validation_decision: 'failed',
				validation_reasons: denial.reasons.map(redactText),
				details,
			});
			return watching && proposal.ok && isObject(proposal.arguments)
				? { ...refused, asProposed: call }
				: refused;
		}

		const trace = await traceCall(txn, checked.tool, call, input.compared);
		txn.record(call, checked.tool, {
			event: 'validate',
			outcome: 'valid',
			validation_decision: 'passed',
			details: { ...details, ...(input.compared.unread && { skipped: ['invented', 'planted'] }) },
		});
		return { status: 'passed', call: trace ? { ...call, trace } : call };
	};

	const records = await mapInSlices(bound.values(), ({ caller, sessionKey }): RecordKey[] => [
		{ kind: 'session', id: sessionKey },
		...(upgraded ? [{ kind: 'session', id: unscopedSession(caller) } as const] : []),
		personKeyOf(caller),
	]);
	return await decideEach(guard, prepared, decide, { records: records.flat() });
}
