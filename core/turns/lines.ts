/** A place in some lines. Whoever has one must leave, whether or not their turn came. */
export interface Place {
	turn: Promise<unknown>;
	leave(): void;
}

/** Lines within this process, each first come, first served. */
export class Lines {
	readonly #last = new Map<string, Promise<unknown>>();

	/** All are joined at once, so no two callers can wait for each other. */
	join(names: string[]): Place {
		const turn = Promise.all(names.map((name) => this.#last.get(name)));
		let leave!: () => void;
		const left = Promise.all([turn, new Promise<void>((resolve) => (leave = resolve))]);
		for (const name of names) this.#last.set(name, left);
		void left.then(() => {
			for (const name of names) if (this.#last.get(name) === left) this.#last.delete(name);
		});
		return { turn, leave };
	}

	async inTurn<Result>(names: string[], work: () => Promise<Result>): Promise<Result> {
		const { turn, leave } = this.join(names);
		try {
			await turn;
			return await work();
		} finally {
			leave();
		}
	}
}
