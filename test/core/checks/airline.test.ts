import { hasAirlineData } from '../../../bench/airline/airline';
import { replay } from '../../../bench/airline/replay';

(hasAirlineData ? test : test.skip)('the airline policy holds wrong writes, and no read', () => {
	const calls = replay();
	const count = (label, by) =>
		calls.filter((call) => call.label === label && call[by].length > 0).length;
	expect(count('wrong', 'refusedBy')).toBeGreaterThanOrEqual(9);
	expect(count('wrong', 'refusedBy') + count('wrong', 'askedBy')).toBeGreaterThanOrEqual(20);
	expect(count('expected', 'refusedBy')).toBeLessThanOrEqual(8);
	// Asking about every write would meet the figures above.
	expect(count('expected', 'refusedBy') + count('expected', 'askedBy')).toBeLessThanOrEqual(32);
	expect(count('other', 'refusedBy') + count('other', 'askedBy')).toBe(0);
	expect(calls.filter(({ refusedBy }) => refusedBy.includes('rule_error'))).toEqual([]);
});
