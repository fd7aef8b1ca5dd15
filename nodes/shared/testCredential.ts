import type {
	ICredentialsDecrypted,
	ICredentialTestFunctions,
	INodeCredentialTestResult,
} from 'n8n-workflow';
import { ConfigurationError, messageOf } from '../../core';
import { inDoubt } from '../../stores/inDoubt';
import { hostFileHelpers } from '../internals';
import { credentialRegistry, type CredentialData } from './credential';
import { openDurable, placeOf } from './sharedStore';

async function testRegistry(data: CredentialData): Promise<string> {
	if (data.registrySource === 'none') return '';
	const files = hostFileHelpers();
	if (!files && data.registrySource === 'file')
		return 'The registry file is read when a workflow runs.';
	const { tools, warnings, stopped } = await credentialRegistry(data, files!);
	if (stopped)
		throw new ConfigurationError([...stopped.values()].join(' '), 'The other tools work.');
	return [
		`The registry has ${tools.size} ${tools.size === 1 ? 'tool' : 'tools'}.`,
		...warnings,
	].join(' ');
}

/** Takes the write lock, which a moved store and a read-only replica refuse. It writes nothing. */
async function testStore(context: object, data: CredentialData): Promise<void> {
	// A connection of its own, so that settings which are only tried leave no pool behind.
	const store = await openDurable(placeOf(context, data));
	const doubt = await store.doubt().finally(() => store.close());
	if (doubt !== undefined) throw inDoubt(store.kind, doubt);
}

export async function testToolGuard(
	this: ICredentialTestFunctions,
	credential: ICredentialsDecrypted,
): Promise<INodeCredentialTestResult> {
	const data = credential.data as unknown as CredentialData;
	try {
		const registry = await testRegistry(data);
		await testStore(this, data);
		return { status: 'OK', message: `The store works. ${registry}`.trim() };
	} catch (error) {
		const help = error instanceof ConfigurationError ? error.help : undefined;
		const problem = messageOf(error);
		return { status: 'Error', message: help ? `${problem.replace(/\.$/, '')}. ${help}` : problem };
	}
}
