/**
 * Where a call comes from. It tells a request that comes again from a further call in one request.
 * `position`, `thread` and `answer` name things within `execution`.
 */
export interface Origin {
	/** One delivery of a request. A retry and a sub-workflow belong to the execution that began it. */
	execution: string;
	/** Equal only when n8n presents this very call again. */
	position: string;
	/** One model's exchange about one item, with every second try. */
	thread: string;
	/** Shared by calls that were proposed together, before any of their results was known. */
	answer: string;
	/** How many equal calls were proposed before it in its batch. */
	nth: number;
	/** A hash of what started the run. */
	input: string;
	/** Anyone can start the run, and nothing says who did. */
	nameless?: boolean;
	/** Set if an agent made the call. `attempt` is empty until n8n starts that run of the agent over. */
	agent?: { run: string; attempt: string };
}

/** As much of an origin as the entry knows. */
export type Whence = Partial<Omit<Origin, 'execution' | 'nth'>>;

/** Whether `later` comes on top of `earlier`, and is no repeat of it. */
export function isFurtherCall(earlier: Origin | undefined, later: Origin): boolean {
	if (earlier?.execution !== later.execution || earlier.position === later.position) return false;
	const [first, second] = [earlier.agent, later.agent];
	return !first || !second || first.run !== second.run || first.attempt === second.attempt;
}

export function isSameThread(earlier: Origin | undefined, later: Origin): boolean {
	return earlier?.execution === later.execution && earlier.thread === later.thread;
}

export function isSameAnswer(earlier: Origin | undefined, later: Origin): boolean {
	return earlier?.execution === later.execution && earlier.answer === later.answer;
}
