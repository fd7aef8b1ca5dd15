import type { INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import type { GraphNode } from '../../n8n';

const FILE_SETTING = /binary|attachment|file|inputDataField/i;

function namesFile(setting: unknown, names: string[], isAboutFiles = false): boolean {
	if (typeof setting === 'string') {
		if (setting.startsWith('=') && /\$binary\b|\.binary\b/.test(setting)) return true;
		return isAboutFiles && setting.split(',').some((name) => names.includes(name.trim()));
	}
	return Object.entries(setting ?? {}).some(([key, value]) =>
		namesFile(value, names, isAboutFiles || FILE_SETTING.test(key)),
	);
}

/** Files stay with their execution. A call that another one runs would go out without them. */
export function refuseLosingFiles(tool: GraphNode, { binary = {} }: INodeExecutionData): void {
	const names = Object.keys(binary);
	if (names.length === 0 || !namesFile(tool.parameters, names)) return;
	throw new ConfigurationError(
		`"${tool.name}" needs approval and sends a file, which would be gone by the time it is approved`,
		'Under Options, leave Pause for Approval on and Confirm in Chat off. The execution then keeps the file while it waits.',
	);
}
