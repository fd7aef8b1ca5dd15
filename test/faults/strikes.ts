import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditRow } from '../../core/model/auditRow';
import type { Fault } from '../../harness/standIns/shop/faults';
import type { Shop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import type { Approver, HeldWait } from './approver';
import type { Site } from './site';
import type { Traffic } from './traffic';
import { PAY_TIMEOUT_MS, refundFlows, type Workflows } from './workflows';

export const SHOP_FAULTS: Fault[] = [
	'hang',
	'commitThenHang',
	'drop',
	'commitThenDrop',
	'error',
	'commitThenError',
	'commitThenRedirect',
	'commitThenLarge',
	'rateLimit',
	'reject',
];

/** A payment is let go well before its sender would give up on it. */
const HOLD_MS = PAY_TIMEOUT_MS / 2;

/** What each fault was aimed at. Whether it landed is for the audit log to show. */
export interface Aimed {
	/** Traces. */
	killedBeforeEffect: string[];
	killedAfterEffect: string[];
	/** Traces, each with when the server was down. */
	storeDownAfterEffect: Array<{ trace: string; at: number }>;
	/** Executions. */
	killedDuringWait: string[];
	/** The execution that waited through the upgrade, if there was one. */
	upgraded?: { executionId: string };
}

/** Claimed, and not closed by its own execution, or not before `at`. */
export function wasCutShort(rows: AuditRow[], trace: string, at = Infinity): boolean {
	const own = rows.filter((row) => row.trace_id === trace && Date.parse(row.timestamp) < at);
	return (
		own.some(({ outcome }) => outcome === 'run') && own.every(({ event }) => event !== 'verify')
	);
}

interface Payment {
	traceId: string;
	process: string;
}

/** Holds one payment of the ordinary traffic at a time, at one point on its way through the shop. */
class Trap {
	held?: { traceId: string; release(): void; lose(error: Error): void };

	constructor(
		private readonly shop: Shop,
		private readonly point: keyof Shop['hooks'],
		wanted: (payment: Payment) => boolean,
	) {
		shop.hooks[point] = async ({ request }, fault) => {
			const payment = request as unknown as Payment;
			if (this.held || fault || !wanted(payment)) return;
			await new Promise<void>((release, lose) => {
				this.held = { traceId: payment.traceId, release, lose };
				setTimeout(() => shop.hooks[point] && release(), HOLD_MS);
			});
			this.held = undefined;
		};
	}

	/** Takes no more, and keeps the one that it holds until it is told otherwise. */
	spring(): NonNullable<Trap['held']> {
		delete this.shop.hooks[this.point];
		return this.held!;
	}
}

export class Strikes {
	readonly aimed: Aimed = {
		killedBeforeEffect: [],
		killedAfterEffect: [],
		storeDownAfterEffect: [],
		killedDuringWait: [],
	};

	constructor(
		private readonly site: Site,
		private readonly shop: Shop,
		private readonly traffic: Traffic,
		private readonly approver: Approver,
		private readonly workflows: Workflows,
	) {}

	/**
	 * Sends SIGKILL when the process has one call at each of the three points, and others anywhere. A
	 * site with an earlier release comes back upgraded.
	 */
	async crash(name: string): Promise<void> {
		const wait = await this.#parked(name);
		const traps = (['beforeCommit', 'afterCommit'] as const).map(
			(point) => new Trap(this.shop, point, ({ process }) => process === name),
		);
		const [before, after] = await waitFor(
			`${name} to have two payments under way`,
			() => traps.every(({ held }) => held) && traps.map((trap) => trap.spring()),
			600_000,
		);

		const { upgrade } = this.site;
		if (upgrade) this.aimed.upgraded = { executionId: wait.executionId };
		const back = (async () => {
			await this.site.kill(name);
			before.lose(new Error('The request never arrived'));
			after.release();
			await (upgrade ? upgrade() : this.site.revive(name));
			for (const flow of refundFlows(this.workflows)) await this.site.n8n.untilLive(flow);
		})();
		if (this.site.processes.length === 1 || upgrade) this.traffic.open = back;
		await back.finally(wait.release);
		this.aimed.killedBeforeEffect.push(before.traceId);
		this.aimed.killedAfterEffect.push(after.traceId);
		this.aimed.killedDuringWait.push(wait.executionId);
	}

	/** A link also opens before its execution has parked, and after it has been stopped. */
	async #parked(name: string): Promise<HeldWait> {
		for (;;) {
			let held: HeldWait | undefined;
			this.approver.holdWait(name, (one) => (held = one));
			const wait = await waitFor(`${name} to park an execution`, () => held, 600_000);
			const { status } = await this.site.n8n.awaitExecution(wait.executionId);
			if (status === 'waiting') return wait;
			wait.release();
		}
	}

	/**
	 * Stops PostgreSQL as a crash would, until a call that has been paid has failed to say so. On a busy
	 * machine its sender may give up before the server is down, and then another call is aimed at.
	 */
	async restartDatabase(): Promise<void> {
		const { inFlight } = this.traffic;
		for (let landed = false; !landed;) {
			const trap = new Trap(this.shop, 'afterCommit', ({ traceId }) => inFlight.has(traceId));
			const paid = await waitFor('a payment', () => trap.held && trap.spring(), 600_000);
			let at = 0;
			await this.site.database!.restart(async () => {
				at = Date.now();
				paid.release();
				await Promise.all([inFlight.get(paid.traceId), sleep(500)]);
			});
			this.aimed.storeDownAfterEffect.push({ trace: paid.traceId, at });
			// Opening the store here would migrate it under the earlier release. A later round aims again.
			if (this.site.upgrade) return;
			const store = await this.site.openStore();
			// A commit chains the rows that other processes have left waiting.
			await store.transact(() => undefined);
			const where = { trace_id: paid.traceId };
			const rows = await store.queryAudit({ where, limit: 1000 }).finally(() => store.close());
			landed = wasCutShort(rows, paid.traceId, at);
		}
	}
}
