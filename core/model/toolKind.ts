export const DATA_CLASSES = [
	'public',
	'internal',
	'confidential',
	'pii',
	'phi',
	'financial',
] as const;
export type DataClass = (typeof DATA_CLASSES)[number];

export type ToolClass = 1 | 2 | 3 | 4 | 5 | 6;

/** What an expression can read of its tool. */
export interface ToolIdentity {
	name: string;
	class: ToolClass;
	version: string;
	group?: string;
	data: { input: DataClass[]; output: DataClass[] };
}
