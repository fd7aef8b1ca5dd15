import type {
	IExecuteFunctions,
	IHookFunctions,
	IPollFunctions,
	ISupplyDataFunctions,
	IWebhookFunctions,
} from 'n8n-workflow';
import { ConfigurationError, messageOf, type GuardContext } from '../../core';
import { tidyUp } from '../../core/operations';
import type { Registry } from '../../core/registry';
import { mendNowAndThen } from '../../core/review';
import { asFirstGate, executionHasEnded, hostFileHelpers, isCancelled } from '../internals';
import { credentialRegistry, pickedCredential, type Credential } from './credential';
import { examineApart } from './examineApart';
import { approversReader } from './namedPeople';
import { pageReader } from './reviewPages';
import { sendWakeUps } from './sendWakeUps';
import { placeOf, sharedStore } from './sharedStore';

export type NodeContext = IExecuteFunctions | ISupplyDataFunctions;

export interface NodeGuard extends GuardContext {
	credential?: Credential;
}

/** The store of the credential that the node has picked, or the embedded one. */
export async function openGuard(
	context: NodeContext | IWebhookFunctions | IPollFunctions | IHookFunctions,
	useCredential = true,
): Promise<NodeGuard> {
	const credential = useCredential ? await pickedCredential(asFirstGate(context)) : undefined;
	// As in a workflow that was just imported. The embedded store would know none of its keys.
	if (!credential && context.getNode().parameters.store === 'credential') {
		throw new ConfigurationError(
			'No Tool Guard credential is picked',
			'Pick one on this node, or set Store to "Embedded".',
		);
	}
	const request = 'getRequestObject' in context ? context.getRequestObject() : undefined;
	const port = request?.socket.localPort;
	let registry: Promise<Registry> | undefined;
	const guard: NodeGuard = {
		credential,
		store: await sharedStore(placeOf(context, credential?.data)),
		instanceId: context.getInstanceId(),
		workflowId: context.getWorkflow().id ?? '',
		executionId: context.getExecutionId() ?? '',
		parentExecutionId: context.getExecutionContext()?.parentExecutionId,
		timeZone: context.getTimezone(),
		manual: context.getMode() === 'manual',
		registryFile:
			credential?.data.registrySource === 'file' ? credential.data.registryFile?.trim() : undefined,
		isCancelled: () => isCancelled(context),
		examineApart,
		hasEnded: async (id) => (await executionHasEnded(id)) === true,
		approversOn: approversReader(),
		pageOf: pageReader(),
		wake: (wakeUps) => sendWakeUps(wakeUps, context.logger, port),
		async liveRegistry(credentialId) {
			if (credential?.id !== credentialId) {
				throw new ConfigurationError(
					"This call's registry is in a credential that this node does not have",
					'Set Store to "From Credential", and pick the same credential as on Validate Tool Call.',
				);
			}
			return await (registry ??= credentialRegistry(
				credential.data,
				'resolvePath' in context.helpers ? context.helpers : hostFileHelpers()!,
			));
		},
	};
	// Not awaited: no decision depends on it, and a store that is down fails the node by itself.
	Promise.all([tidyUp(guard), mendNowAndThen(guard)]).catch((error) =>
		context.logger.warn(`Tool Guard could not tidy its store: ${messageOf(error)}`),
	);
	return guard;
}
