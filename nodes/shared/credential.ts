import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import type { FileSystemHelperFunctions, IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError, messageOf } from '../../core';
import { loadUsableTools, settledFile, type Registry } from '../../core/registry';
import type { PostgresSettings } from '../../stores/postgres/openPostgresStore';

export const CREDENTIAL = 'toolGuardApi';

const FILE_PROBLEMS: Record<string, string> = {
	ENOENT: 'There is no such file.',
	EISDIR: 'It is a folder.',
	EACCES: "n8n's account may not read it.",
};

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

/** n8n's source control copies a credential with all its text blank, and a blank is no choice. */
export function checkChosen(label: string, value: string, choices: string[]): void {
	if (choices.includes(value)) return;
	throw new ConfigurationError(
		`${label} is not chosen in the Tool Guard credential`,
		'Open the credential, and check every field. One that came from source control has lost its values.',
	);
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

async function readBytes(files: FileSystemHelperFunctions, path: string): Promise<Buffer> {
	try {
		return await buffer(await files.createReadStream(await files.resolvePath(path)));
	} catch (error) {
		const { code } = error as NodeJS.ErrnoException;
		throw new ConfigurationError(
			`The registry file "${path}" cannot be read: ${FILE_PROBLEMS[code ?? ''] ?? messageOf(error)}`,
			"Give its whole path, as n8n sees it. It must be in .n8n-files in n8n's home folder, or in a folder that N8N_RESTRICT_FILE_ACCESS_TO names. In queue mode every worker needs it too.",
		);
	}
}

async function readRegistryFile(files: FileSystemHelperFunctions, path: string): Promise<string> {
	const bytes = await settledFile(path, () => readBytes(files, path));
	if (isUtf8(bytes)) return bytes.toString();
	// Read as UTF-8 all the same, a rule about "Zoë" would silently stop matching.
	throw new ConfigurationError(
		`The registry file "${path}" is not UTF-8 text`,
		'Save it as UTF-8.',
	);
}

export async function credentialRegistry(
	data: CredentialData,
	files: FileSystemHelperFunctions,
): Promise<Registry> {
	checkChosen('Registry', data.registrySource, ['text', 'file', 'none']);
	if (data.registrySource === 'none') {
		throw new ConfigurationError(
			'The Tool Guard credential holds no registry',
			'Give it one, or choose another source for the tools on this node.',
		);
	}
	const fromFile = data.registrySource === 'file';
	const typed = (fromFile ? data.registryFile : data.registry) ?? '';
	if (typed.trim() === '') {
		throw new ConfigurationError(
			`${fromFile ? 'Registry File' : 'Registry Text'} is empty in the Tool Guard credential`,
			'Fill it in, or set Registry to None if the tools are defined on the nodes.',
		);
	}
	return loadUsableTools(fromFile ? await readRegistryFile(files, typed.trim()) : typed);
}
