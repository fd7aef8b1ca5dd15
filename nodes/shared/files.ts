import type { IBinaryKeyData, INodeExecutionData } from 'n8n-workflow';

/**
 * The files that a tool made, without those that it was given and handed on. Several items often use
 * one name, so the later files are numbered: `data`, `data_1`.
 */
export function newFiles(
	items: INodeExecutionData[],
	given: IBinaryKeyData = {},
): IBinaryKeyData | undefined {
	const files = new Map<string, IBinaryKeyData[string]>();
	for (const [name, file] of items.flatMap(({ binary }) => Object.entries(binary ?? {}))) {
		if (file.data === given[name]?.data && file.id === given[name]?.id) continue;
		let free = name;
		for (let n = files.size; files.has(free); n++) free = `${name}_${n}`;
		files.set(free, file);
	}
	return files.size > 0 ? Object.fromEntries(files) : undefined;
}

export function withFiles(item: INodeExecutionData, files?: IBinaryKeyData): INodeExecutionData {
	return files ? { ...item, binary: { ...item.binary, ...files } } : item;
}
