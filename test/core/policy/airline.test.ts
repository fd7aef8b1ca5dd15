import { hasAirlineData } from '../../../bench/airline/airline';
import { replay, WORDING_RULES } from '../../../bench/airline/replay';

(hasAirlineData ? test : test.skip)('the airline policy stops wrong writes, and no read', () => {
	const refused = replay().filter(({ refusedBy }) => refusedBy.length > 0);
	const labelled = (label) => refused.filter((call) => call.label === label);
	const onRecords = labelled('wrong').filter(({ refusedBy }) =>
		refusedBy.some((rule) => !WORDING_RULES.includes(rule)),
	);
	expect(onRecords.length).toBeGreaterThanOrEqual(14);
	expect(labelled('expected').length).toBeLessThanOrEqual(20);
	expect(labelled('other')).toEqual([]);
	expect(refused.filter(({ refusedBy }) => refusedBy.includes('rule_error'))).toEqual([]);
});
