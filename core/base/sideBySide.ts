import pLimit from 'p-limit';

/**
 * Works on up to `bound` inputs at once, and starts them in their order. After a failure no more are
 * started, and it is thrown once those under way have ended.
 */
export async function sideBySide<Input>(
	inputs: Input[],
	bound: number,
	work: (input: Input) => Promise<void>,
): Promise<void> {
	const limit = pLimit(bound);
	const failures: unknown[] = [];
	const attempt = async (input: Input): Promise<void> => {
		if (failures.length === 0) await work(input).catch((error) => void failures.push(error));
	};
	await Promise.all(inputs.map((input) => limit(attempt, input)));
	if (failures.length > 0) throw failures[0];
}
