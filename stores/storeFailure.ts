import { messageOf, StoreError } from '../core';

export function storeFailure(error: unknown, store = 'The store'): StoreError {
	if (error instanceof StoreError) return error;
	// A connection refused at several addresses has a code and no message.
	const reason = messageOf(error) || (error as { code?: string }).code;
	return new StoreError(`${store} failed: ${reason}`, { cause: error });
}
