import { text } from 'node:stream/consumers';
import { exportAudit } from '../../../core/audit/exportAudit';
import { topRefusals } from '../../../core/audit/topRefusals';
import { verifyChain } from '../../../core/audit/verifyChain';
import { storeWith } from './storeWith';

test.each([
	['verifying', (store) => verifyChain(store)],
	['exporting', (store) => text(exportAudit(store, {}, 'csv'))],
	['counting refusals', (store) => topRefusals(store, {}, 10)],
])('%s lets the event loop turn between any two pages', async (_what, job) => {
	const store = await storeWith(Array(2_200).fill({}));
	const queryAudit = store.queryAudit.bind(store);
	const turned: boolean[] = [];
	let hasTurned = true;
	store.queryAudit = async (query) => {
		turned.push(hasTurned);
		const rows = await queryAudit(query);
		hasTurned = false;
		setImmediate(() => (hasTurned = true));
		return rows;
	};
	await job(store);
	expect(turned).toEqual(Array(5).fill(true));
});
