import { refuse, type Issue, type Refusal } from '../model/refusal';

export function malformed(message: string, issues: Issue[] = []): Refusal {
	return refuse('malformed_call', message, { mayRevise: true, issues });
}

export function tooLarge(message: string, issues: Issue[] = []): Refusal {
	return refuse('call_too_large', message, { mayRevise: true, issues });
}

export function truncated(): Refusal {
	return refuse('truncated_call', 'The output was cut off. Send the whole call again.', {
		mayRevise: true,
	});
}

export function blocked(): Refusal {
	return refuse('truncated_call', 'The provider blocked the answer, so no call in it is run.');
}

export function unfinished(): Refusal {
	return refuse('truncated_call', 'The provider did not finish the answer. Send the call again.', {
		mayRevise: true,
	});
}

export function ambiguous(detail: string): Refusal {
	return malformed(`It is unclear which call is meant: ${detail}. Send only one of them.`);
}

export function noCall(detail: string): Refusal {
	const expected = 'Send {"tool": NAME, "arguments": {…}} and nothing else.';
	return refuse('no_tool_call', `No tool call was found: ${detail}. ${expected}`, {
		mayRevise: true,
	});
}

/** Asking again would only press the model to make one up. */
export function noAction(): Refusal {
	return refuse('no_tool_call', 'The model proposed no action.');
}
