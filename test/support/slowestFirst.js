const { default: Sequencer } = require('@jest/test-sequencer');

const SLOWEST_FIRST = [
	/faults/,
	/docker|selfCheck|console|restart|editor|templateImport|Approvals|Queue/,
	/n8n/,
];

function rank({ path, context }) {
	const name = path.slice(context.config.rootDir.length);
	const found = SLOWEST_FIRST.findIndex((pattern) => pattern.test(name));
	return found < 0 ? SLOWEST_FIRST.length : found;
}

/** On a fresh clone Jest knows no durations, and a slow file that starts last would run alone. */
module.exports = class extends Sequencer {
	sort(tests) {
		return super.sort(tests).sort((a, b) => rank(a) - rank(b));
	}
};
