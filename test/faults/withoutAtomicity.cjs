// Loaded into n8n before it starts, to show that the campaign can fail. It turns the claim into
// "check, then act": a transaction sees each claim as it stood a moment before its own turn.
// It does so only once the file below exists, so that one n8n serves a sound run and a broken one.
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const GAP_MS = 250;
const SWITCH = join(process.env.N8N_USER_FOLDER, 'without-atomicity');

const installed = join(process.env.N8N_USER_FOLDER, '.n8n/nodes/node_modules/n8n-nodes-tool-guard');
const { prototype } = require(join(installed, 'dist/stores/sqlStore.js')).SqlStore;
const { transact } = prototype;

prototype.transact = async function (work, prefetch) {
	if (!existsSync(SWITCH)) return transact.call(this, work, prefetch);
	const free = new Set();
	for (const { kind, id } of prefetch?.records ?? []) {
		if (kind === 'claim' && !(await this.read(kind, id))) free.add(id);
	}
	if (free.size > 0) await sleep(GAP_MS);
	const misled = (tx) => {
		const get = tx.get.bind(tx);
		tx.get = async (kind, id) => (kind === 'claim' && free.has(id) ? undefined : get(kind, id));
		return work(tx);
	};
	return transact.call(this, misled, prefetch);
};
