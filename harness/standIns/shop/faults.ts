import { hash } from 'node:crypto';

/** Faults in how a request is answered, and whether it commits first. */
export const deliveryFaults = {
	hang: { commits: false, answer: 'hang' },
	commitThenHang: { commits: true, answer: 'hang' },
	drop: { commits: false, answer: 'drop' },
	commitThenDrop: { commits: true, answer: 'drop' },
	error: { commits: false, answer: 500 },
	commitThenError: { commits: true, answer: 500 },
	commitThenRedirect: { commits: true, answer: 303 },
	commitThenLarge: { commits: true, answer: 'large' },
	rateLimit: { commits: false, answer: 429 },
	reject: { commits: false, answer: 422 },
	lie: { commits: false, answer: 200 },
} as const;

/** The last three commit the wrong change and answer 200. They apply to refunds, and the last two to customer updates. */
export type Fault = keyof typeof deliveryFaults | 'wrongAmount' | 'overreach' | 'otherTenant';

export class Faults {
	private readonly queues = new Map<string, Fault[]>();
	private random = { rate: 0, seed: 0, faults: [] as Fault[] };
	private draws = 0;

	/** One fault for each of the next writes to `target`: an order id, a customer id, or a route such as `POST /mail`. A read takes faults by its path, as in `GET /orders/ORD-000001`. */
	next(target: string, ...faults: Fault[]): void {
		this.queues.set(target, [...(this.queues.get(target) ?? []), ...faults]);
	}

	/** Fails this share of all writes. The same seed gives the same sequence. */
	atRate(rate: number, faults: Fault[], seed = 1): void {
		this.random = { rate, faults, seed };
		this.draws = 0;
	}

	takeScripted(target: string): Fault | undefined {
		return this.queues.get(target)?.shift();
	}

	takeRandom(): Fault | undefined {
		const { rate, faults, seed } = this.random;
		const bytes = hash('sha256', `${seed}:${this.draws++}`, 'buffer');
		return bytes.readUInt32BE(0) / 2 ** 32 < rate
			? faults[bytes.readUInt32BE(4) % faults.length]
			: undefined;
	}
}
