import { statfs } from 'node:fs/promises';

/** Linux's numbers for a container's own layer, and for a folder in memory. */
const OVERLAYFS = 0x794c7630;
const TMPFS = 0x01021994;

/** Whether what is written in the folder ends with its container, or at the next boot. */
export async function isFleeting(folder: string): Promise<boolean> {
	const { type } = await statfs(folder);
	return type === OVERLAYFS || type === TMPFS;
}
