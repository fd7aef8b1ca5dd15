import { reasonLabel } from '../../core/operations';
import type { Decision } from './decideCase';
import type { Case } from './readCase';

const SHOWN_CHARACTERS = 200;

/** How a registry decides recorded cases, against how they were decided. */
export class Changes {
	#cases = 0;
	#changed = 0;
	readonly #byRule = new Map<string, number>();

	same(): void {
		this.#cases++;
	}

	/** Gives the call in a few words, by which its line is recognized. */
	changed({ call, caller, expect, recorded }: Case, now: Decision): string {
		this.#cases++;
		this.#changed++;
		const fired = (now.reasons ?? []).map(reasonLabel).filter((l) => /^(rule|limit)\./.test(l));
		// A call that is now let through changed because of the rule that no longer stops it.
		const [labels, otherwise] =
			now.decision === 'allow' ? [recorded?.why ?? [], expect] : [fired, now.refusal?.code];
		for (const label of new Set(labels.length > 0 ? labels : [otherwise])) {
			const line = `${label}: now ${now.decision}`;
			this.#byRule.set(line, (this.#byRule.get(line) ?? 0) + 1);
		}
		const shown = call.length > SHOWN_CHARACTERS ? `${call.slice(0, SHOWN_CHARACTERS)}…` : call;
		return ` for ${shown} by ${caller.user}`;
	}

	summary(): string | undefined {
		if (this.#cases === 0) return undefined;
		const counts = [...this.#byRule].sort((a, b) => b[1] - a[1]);
		return [
			`${this.#changed} of ${this.#cases} recorded calls would be decided differently.`,
			...counts.map(([line, count]) => `${String(count).padStart(6)}  ${line}`),
		].join('\n');
	}
}
