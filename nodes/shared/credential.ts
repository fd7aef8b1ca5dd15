import { buffer } from 'node:stream/consumers';
import type { FileSystemHelperFunctions, IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError, messageOf } from '../../core/errors';
import { loadRegistry } from '../../core/registry/loadRegistry';
import type { Registry } from '../../core/registry/types';
import type { PostgresSettings } from '../../stores/postgres/openPostgresStore';

export const CREDENTIAL = 'toolGuardApi';

export interface CredentialData extends PostgresSettings {
	registrySource: 'text' | 'file' | 'none';
	registry?: string;
	registryFile?: string;
	environment?: string;
	store: 'embedded' | 'postgres';
}

export interface Credential {
	id: string;
	data: CredentialData;
}

export async function pickedCredential(
	context: Pick<IExecuteFunctions, 'getNode' | 'getCredentials'>,
): Promise<Credential | undefined> {
	const picked = context.getNode().credentials?.[CREDENTIAL];
	if (!picked) return undefined;
	return {
		id: picked.id ?? picked.name,
		data: await context.getCredentials<CredentialData>(CREDENTIAL),
	};
}

async function readRegistryFile(files: FileSystemHelperFunctions, path: string): Promise<string> {
	try {
		// n8n 1.x checks the path when it opens it, and has no step that resolves it.
		const resolved = await (files.resolvePath?.(path) ?? path);
		return (await buffer(await files.createReadStream(resolved))).toString();
	} catch (error) {
		throw new ConfigurationError(
			`The registry file cannot be read: ${messageOf(error)}`,
			'Check the path in the Tool Guard credential, and that N8N_RESTRICT_FILE_ACCESS_TO allows it.',
		);
	}
}

export async function credentialRegistry(
	data: CredentialData,
	files: FileSystemHelperFunctions,
): Promise<Registry> {
	if (data.registrySource === 'none') {
		throw new ConfigurationError(
			'The Tool Guard credential holds no registry',
			'Give it one, or choose another source for the tools on this node.',
		);
	}
	const fromFile = data.registrySource === 'file';
	return loadRegistry(
		fromFile
			? await readRegistryFile(files, data.registryFile?.trim() ?? '')
			: (data.registry ?? ''),
	);
}
