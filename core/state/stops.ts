import type { Call } from '../model/call';
import { withoutSender } from '../model/caller';
import { erasedId } from '../model/erasable';
import { NO_OTHER_WAY, refuse, type RefusalWithReasons } from '../model/refusal';
import type { Store } from '../model/store';
import { DecisionTransaction } from './decisionTransaction';

export const STOP_SCOPES = ['everything', 'tool', 'user', 'tenant'] as const;

/** One switch that is on. */
export interface Stop {
	scope: (typeof STOP_SCOPES)[number];
	/** Empty for `everything`. */
	name: string;
	by: string;
	reason: string;
	at: number;
}

/** One record holds them all, so that every claim reads just that. */
export const STOPS = { kind: 'stops', id: 'all' } as const;
/** How soon a call that waits looks again, and when the model is told to. */
export const STOP_RETRY_SECONDS = 60;

declare module '../model/store' {
	interface Records {
		stops: { stops: Stop[] };
	}
}

/** "Issue Refund" is the tool `issue_refund`. */
export function foldedName(name: string): string {
	return name.trim().toLowerCase().replace(/\s+/g, '_');
}

export async function readStops(store: Store): Promise<Stop[]> {
	return (await store.read(STOPS.kind, STOPS.id))?.stops ?? [];
}

export function stopFor<One extends Pick<Stop, 'scope' | 'name'>>(
	stops: One[],
	{ tool, caller }: { tool: string; caller: Pick<Call['caller'], 'user' | 'tenant'> },
): One | undefined {
	if (stops.length === 0) return undefined;
	const names = {
		everything: [''],
		tool: [tool],
		user: [caller.user, withoutSender(caller.user), erasedId(caller.user)],
		tenant: [caller.tenant],
	};
	return stops.find(({ scope, name }) => {
		// People write a tool's name with spaces, dashes or underscores. When unsure, a stop covers more.
		const fold = (text: string): string =>
			scope === 'tool' ? foldedName(text).replace(/[-_]/g, '') : foldedName(text);
		return names[scope].map(fold).includes(fold(name));
	});
}

export async function stoppedRefusal(
	txn: DecisionTransaction,
	call: Call,
): Promise<RefusalWithReasons | undefined> {
	const stop = stopFor((await txn.readOnce(STOPS.kind, STOPS.id))?.stops ?? [], call);
	if (!stop) return undefined;
	const message = `A person has stopped this tool for now, so the call was not run. It can be sent again later. ${NO_OTHER_WAY}`;
	const refusal = refuse('stopped', message, { retryAfterSeconds: STOP_RETRY_SECONDS });
	return { refusal, reasons: [`stop.${stop.scope}`] };
}
