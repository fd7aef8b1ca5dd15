import type { FileSystemHelperFunctions } from 'n8n-workflow';
import { unlessChanged } from './changes';

const MODULE =
	'n8n-core/dist/execution-engine/node-execution-context/utils/file-system-helper-functions';

/** n8n's file-access rules, for a credential test, which is not handed them. Undefined if they moved. */
export function hostFileHelpers(): FileSystemHelperFunctions | undefined {
	return unlessChanged('fileRules', () =>
		// eslint-disable-next-line @typescript-eslint/no-require-imports -- n8n shares its packages through require only
		require(MODULE).getFileSystemHelperFunctions({ name: 'Tool Guard', type: 'toolGuardApi' }),
	);
}
