import { NodeOperationError, type INode } from 'n8n-workflow';
import { ConfigurationError, StoreError } from '../../core';

/** Gives the core's errors the form in which n8n shows what to do about them. */
export async function withNodeErrors<Result>(
	context: { getNode(): INode },
	work: () => Promise<Result>,
): Promise<Result> {
	return await work().catch((error: unknown) => {
		if (!(error instanceof ConfigurationError || error instanceof StoreError)) throw error;
		const description =
			error instanceof ConfigurationError
				? error.help
				: 'Nothing passes this node while its store is failing. Mend the store, then send the call again.';
		const nodeError = new NodeOperationError(context.getNode(), error.message, { description });
		// n8n swaps a message that holds a code such as ECONNREFUSED for one about "the service".
		nodeError.message = error.message;
		throw nodeError;
	});
}
