/** The documented setting, and n8n's own word for a worker that was started without it. */
export function isQueueMode(context: object): boolean {
	const role = (context as { instanceSettings?: { instanceType?: string } }).instanceSettings
		?.instanceType;
	return process.env.EXECUTIONS_MODE === 'queue' || role === 'worker' || role === 'webhook';
}
