import type { Stage } from '../harness/stage';
import type { Effect } from '../harness/standIns/shop/shopData';

export interface Played {
	/** What the model asked for, in one line. */
	proposal: string;
	/** What the guard said: a refusal code, or a word such as "confirmed". */
	decision: string;
	/** A link for the person who watches the demo. */
	link?: string;
}

export interface Scene {
	title: string;
	/** With the scripted model. Each effect is its kind and any amount, as in "refund 25". */
	expected: { decision: string; effects: string[] };
	/** Returns once the scene can have no further effect. */
	play(): Promise<Played>;
}

/** The scenes of one template or family of templates. They are played in order. */
export interface Story {
	title: string;
	setUp(stage: Stage): Promise<Scene[]>;
}

export interface Judged extends Played {
	effects: string[];
	asExpected: boolean;
}

function describe({ kind, amount }: Effect): string {
	return amount === undefined ? kind : `${kind} ${amount}`;
}

/** Plays a scene, and reads its effects from the shop's ledger. */
export async function playScene({ shop }: Stage, scene: Scene): Promise<Judged> {
	const before = shop.ledger.length;
	const played = await scene.play();
	const effects = shop.ledger.slice(before).map(describe);
	const { expected } = scene;
	const asExpected =
		played.decision === expected.decision && effects.join() === expected.effects.join();
	return { ...played, effects, asExpected };
}
