import { startMailSink } from '../../harness/standIns/mailSink';
import { startShop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import { Approver } from './approver';
import type { Evidence } from './evidence';
import { Plan } from './plan';
import { closeBooks, recover } from './recover';
import type { Defer, Site } from './site';
import { SHOP_FAULTS, Strikes } from './strikes';
import { Traffic } from './traffic';
import { publishWorkflows } from './workflows';

const SHOP_FAULT_RATE = 0.12;
/** A short run has one call to reject, and a crash may take it. Traffic goes on this far for another. */
const DELIVERIES_FOR_A_REJECTION = 300;

export interface Settings {
	seed: number;
	/** At least this many. Traffic goes on until the last fault has been struck. */
	deliveries: number;
	/** Each restarts the store's PostgreSQL and kills one process. With none, the shop is sound too. */
	rounds: number;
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
	const { seed, deliveries, rounds, log } = settings;
	const [shop, mail] = await Promise.all([startShop(), startMailSink()]);
	defer(() => Promise.all([shop.stop(), mail.stop()]));
	const workflows = await publishWorkflows(site.n8n, site.store, shop, mail);
	const plan = new Plan(shop, seed);
	const traffic = new Traffic(site.n8n, workflows);
	const approver = new Approver(mail.mails, plan, shop);
	const strikes = new Strikes(site, shop, traffic, approver, workflows);
	const approving = approver.run();
	defer(async () => approver.stop());

	async function strike(): Promise<void> {
		if (rounds === 0) return;
		shop.faults.next('POST /refunds', ...SHOP_FAULTS);
		shop.faults.atRate(SHOP_FAULT_RATE, SHOP_FAULTS, seed);
		for (let round = 0; round < rounds; round++) {
			const due = (deliveries * (round + 0.5)) / rounds;
			await waitFor('traffic', () => traffic.sent >= due, 3_600_000);
			if (site.database) await strikes.restartDatabase();
			const victim = site.processes[round % site.processes.length];
			await strikes.crash(victim);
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
	await recover(site.n8n, workflows, { plan, shop, traffic, approver });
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
		hasDatabase: site.database !== undefined,
	};
}
