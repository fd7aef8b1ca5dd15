import { startMailSink } from '../../harness/standIns/mailSink';
import { startShop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import { Approver } from './approver';
import type { Evidence } from './evidence';
import { Disturbances } from './disturbances';
import { FLOWS, Plan, type Flow } from './plan';
import { closeBooks, recover } from './recover';
import type { Defer, Site } from './site';
import { SHOP_FAULTS, Strikes } from './strikes';
import { Traffic } from './traffic';
import { prepareWorkflows, type Workflows } from './workflows';

const SHOP_FAULT_RATE = 0.12;
/** A short run has one call to reject, and a crash may take it. Traffic goes on this far for another. */
const DELIVERIES_FOR_A_REJECTION = 300;

/** Release 1.0.0 lacks Run Tool Call, and cannot wait under AI Agent 2. */
const EARLIER_FLOWS: Flow[] = ['nextNodes', 'subWorkflow', 'agent3'];

export interface Settings {
	seed: number;
	/** At least this many. Traffic goes on until the last fault has been struck. */
	deliveries: number;
	/** Each disturbs executions, restarts the store's PostgreSQL and kills one process. With none, the shop is sound too. */
	rounds: number;
	/** The most calls in one execution. */
	batch: number;
	/** All by default. */
	flows?: readonly Flow[];
	log?: (line: string) => void;
}

/** Runs `work`, and then stops what it started, last first. */
export async function withCleanUp<Result>(
	work: (defer: Defer) => Promise<Result>,
): Promise<Result> {
	const stops: Array<() => Promise<unknown>> = [];
	try {
		return await work((stop) => stops.unshift(stop));
	} finally {
		for (const stop of stops) await stop();
	}
}

/** Sends traffic under faults, recovers, and reads the books. */
export async function runCampaign(site: Site, settings: Settings, defer: Defer): Promise<Evidence> {
	const { seed, deliveries, rounds, batch, flows = FLOWS, log } = settings;
	const [shop, mail] = await Promise.all([startShop(), startMailSink()]);
	defer(() => Promise.all([shop.stop(), mail.stop()]));
	const workflows: Workflows = { flows: {}, hasty: {} };
	const plan = new Plan(shop, seed, batch);
	const traffic = new Traffic(site.n8n, workflows, batch);
	const callers = await traffic.listen();
	defer(callers.stop);
	const publish = await prepareWorkflows(site, workflows, { shop, mail, callers });
	async function open(some: readonly Flow[]): Promise<void> {
		await publish(some, rounds > 0 && !site.upgrade);
		plan.flows = [...some];
		plan.rewords = !site.upgrade;
	}
	await open(site.upgrade ? EARLIER_FLOWS : flows);
	const disturbances = new Disturbances(site.n8n, shop, plan, traffic, workflows);
	const approver = new Approver(mail.mails, plan, shop);
	const strikes = new Strikes(site, shop, traffic, approver, workflows);
	const approving = approver.run();
	defer(async () => approver.stop());

	function mishandlePayments(): void {
		// Release 1.0.0 frees a key when a redirect leads to an error, and so pays twice.
		const faults = SHOP_FAULTS.filter((fault) => !site.upgrade || fault !== 'commitThenRedirect');
		shop.faults.next('POST /refunds', ...faults);
		shop.faults.atRate(SHOP_FAULT_RATE, faults, seed);
	}

	async function strike(): Promise<void> {
		if (rounds === 0) return;
		mishandlePayments();
		for (let round = 0; round < rounds; round++) {
			const due = (deliveries * (round + 0.5)) / rounds;
			await waitFor('traffic', () => traffic.sent >= due, 3_600_000);
			const upgrades = site.upgrade !== undefined;
			const disturbing = upgrades ? Promise.resolve() : disturbances.round();
			// A run that has sent enough needs no more traffic until a process is to be killed.
			if (traffic.sent >= deliveries) traffic.open = disturbing.catch(() => undefined);
			await disturbing;
			if (site.database) await strikes.restartDatabase();
			const victim = site.processes[round % site.processes.length];
			await strikes.crash(victim);
			if (upgrades) {
				await open(flows);
				mishandlePayments();
			}
			log?.(
				`  round ${round + 1} of ${rounds}: ${victim} is back, ${traffic.sent} deliveries sent`,
			);
		}
	}

	let striking = true;
	const metRejection = (): boolean =>
		approver.decisions.some(({ outcome }) => outcome === 'rejected') ||
		traffic.sent >= DELIVERIES_FOR_A_REJECTION;
	const enough = (): boolean =>
		!striking && traffic.sent >= deliveries && plan.complete && metRejection();
	await Promise.all([
		strike().finally(() => (striking = false)),
		traffic.send(plan.bursts(), enough),
	]);
	shop.faults.atRate(0, []);
	log?.('  reconciling');
	await recover(site.n8n, workflows, { plan, shop, traffic, approver, disturbances });
	approver.stop();
	await approving;

	return {
		...(await closeBooks(site, workflows, shop)),
		scenes: plan.scenes,
		replies: traffic.replies,
		consents: approver.consents,
		decisions: approver.decisions,
		orders: shop.orders,
		shopRequests: shop.requests,
		aimed: rounds > 0 ? strikes.aimed : undefined,
		executions: traffic.executions,
		flows: plan.flows,
		interruptions: disturbances.interruptions,
		switchedOff: disturbances.switchedOff,
		retries: disturbances.retries,
		hasDatabase: site.database !== undefined,
	};
}
