import { ConfigurationError, type GuardContext, type JsonObject, type Stop } from '../../core';
import {
	checkLength,
	coversAnyCall,
	erasePerson,
	indexCalls,
	markChecked,
	reassignApproval,
	revokeApproval,
	settleClaim,
	switchStop,
	verifyLog,
	withdrawAddress,
	type Account,
} from '../../core/operations';
import type { Tone } from '../components/parts';
import { zonedTime } from '../times';
import { counted } from '../wording';
import { GRACE_MS } from './UnknownPage';

type Form = Record<string, string>;

interface Action {
	needsReason?: boolean;
	/** Gives what the next page's query should hold. Throws a `ConfigurationError` that says why, if it does not act. */
	act(guard: GuardContext, form: Form, account: Account): Promise<Form | void>;
	/** What the next page says. */
	done(query: Form): string | [Tone, string] | undefined;
}

const INDEX_WITHIN_MS = 1000;

function targetIn({ target = '' }: Form): Pick<Stop, 'scope' | 'name'> {
	const [, scope, name] = /^(\w+):(.*)$/s.exec(target) ?? [];
	if (!scope) throw new ConfigurationError('Pick what should stop.');
	return { scope: scope as Stop['scope'], name };
}

function throwProblem({ problem }: JsonObject, timeZone = 'UTC'): void {
	const local = (time: string): string => zonedTime(Date.parse(time) + 59_999, timeZone);
	if (problem)
		throw new ConfigurationError(String(problem).replace(/\d{4}-[\d-]+T[\d:.]+Z/, local));
}

const ACTIONS: Record<string, Action> = {
	stop: {
		needsReason: true,
		async act(guard, form, account) {
			const target = targetIn(form);
			await indexCalls(guard.store, INDEX_WITHIN_MS);
			if (!(await coversAnyCall(guard.store, target))) {
				throw new ConfigurationError(
					`Nothing was stopped, as no call has the ${target.scope} "${target.name}"`,
					'Pick one from the list.',
				);
			}
			await switchStop(guard, 'stop', target, account);
		},
		done: () => 'Stopped.',
	},
	start: {
		act: async (guard, form, account) =>
			void (await switchStop(guard, 'start', targetIn(form), account)),
		done: () => 'Started again.',
	},
	withdraw: {
		act: (guard, { id = '' }, account) => withdrawAddress(guard, id, account),
		done: () => 'Withdrawn. The next call to that address asks again.',
	},
	resolve: {
		needsReason: true,
		async act(guard, { key = '', outcome }, account) {
			if (outcome !== 'succeeded' && outcome !== 'released')
				throw new ConfigurationError('Say whether the call took effect.');
			const settlement = { ...account, key, outcome, result: null, graceMs: GRACE_MS } as const;
			throwProblem(await settleClaim(guard, settlement), guard.timeZone);
		},
		done: () => 'The call is resolved.',
	},
	checked: {
		needsReason: true,
		act: (guard, { id = '' }, account) => markChecked(guard, id, account).then(() => ({ id })),
		done: () => 'The call is marked as checked.',
	},
	reassign: {
		needsReason: true,
		async act(guard, { id = '', to = '', from = '' }, account) {
			const answer = await reassignApproval(guard, { id, to, from, keep: false, ...account });
			throwProblem(answer);
			return { asked: answer.asked ? 'yes' : '' };
		},
		done: ({ asked }) =>
			asked ? 'Reassigned. The request is on its way to the new approver.' : 'Reassigned.',
	},
	revoke: {
		needsReason: true,
		act: async (guard, { id = '' }, account) =>
			throwProblem(await revokeApproval(guard, { id, ...account })),
		done: () => 'Called off. It will not run.',
	},
	verify: {
		async act({ store }) {
			const { ok, rows } = await verifyLog(store);
			return { rows: ok ? String(rows) : '' };
		},
		done: ({ rows }) => rows && `The log is sound: ${counted(Number(rows), 'row')} checked.`,
	},
	erase: {
		needsReason: true,
		async act(guard, { user = '' }, account) {
			const { calls, rowsNotErased } = await erasePerson(guard, { user }, account);
			return { page: 'upkeep', calls: String(calls), left: String(rowsNotErased) };
		},
		done({ calls, left }) {
			const erased = `Erased, with ${counted(Number(calls), 'call')}.`;
			if (!Number(left)) return erased;
			const rows = counted(Number(left), 'row');
			return [
				'warn',
				`${erased} Their ID stays in ${rows} of the log that an earlier release wrote, until retention removes those.`,
			];
		},
	},
};

const actionNamed = (name: string): Action | undefined =>
	Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;

/** Does what a form asks for. Gives the query of the page that says so. */
export async function act(guard: GuardContext, by: string, form: Form): Promise<Form> {
	const { action: name, reason = '' } = form;
	const action = actionNamed(name);
	if (!action) throw new ConfigurationError('The form was not understood.');
	if (action.needsReason && !reason) throw new ConfigurationError('Give a reason, for the log.');
	checkLength(reason);
	return { ...(await action.act(guard, form, { by, reason })), done: name };
}

export function noticeOfDone(query: Form): { tone: Tone; text: string } | undefined {
	const said = actionNamed(query.done)?.done(query);
	const [tone, text] = Array.isArray(said) ? said : (['good', said] as const);
	return text ? { tone, text } : undefined;
}
