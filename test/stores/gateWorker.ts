import { once } from 'node:events';
import * as fc from 'fast-check';
import { openStore } from '../../stores/openStore';
import { Rig, said } from '../core/steps/rig';

/** Sends seeded deliveries through all the gates, three at a time, and reports what took effect. */
async function deliver({ place, registry, now, seed, count }) {
	const rig = new Rig(place, (clock) => openStore(place, { clock }));
	rig.now = now;
	rig.setRegistry(registry);
	await rig.restart();
	const draws = await fc.sample(
		fc.tuple(fc.constantFrom('capped', 'asked', 'plain'), fc.noBias(fc.nat(29))),
		{ seed, numRuns: count },
	);
	process.send('ready');
	await once(process, 'message');
	const answers = [];
	const lane = async () => {
		for (let draw; (draw = draws.pop());) {
			const [tool, n] = draw;
			const args = {
				n: tool === 'asked' ? n % 8 : tool === 'plain' ? seed * 1000 + draws.length : n,
			};
			answers.push(`${tool} ${said(await rig.deliver({ tool, args }))}`);
		}
	};
	await Promise.all([lane(), lane(), lane()]);
	process.send({ answers, effects: rig.effects }, () => process.disconnect());
}

void once(process, 'message').then(([task]) => deliver(task));
