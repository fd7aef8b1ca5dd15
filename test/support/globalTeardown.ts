export default async function globalTeardown() {
	await (globalThis as { stopSharedN8n?: () => Promise<void> }).stopSharedN8n?.();
}
