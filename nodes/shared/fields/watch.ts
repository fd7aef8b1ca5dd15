import type { INodeProperties } from 'n8n-workflow';

export const watchFields: INodeProperties[] = [
	{
		displayName: 'Watch Only',
		name: 'watch',
		type: 'boolean',
		noDataExpression: true,
		default: false,
		description: 'Whether to let every call through, and only log what would have been stopped',
	},
	{
		displayName:
			'No rule stops a call, and nobody is asked. Calls are kept for 7 days, so that you can try rules on them.',
		name: 'watchNotice',
		type: 'notice',
		default: '',
		displayOptions: { show: { watch: [true] } },
	},
];

/** A node's subtitle, which shows on the canvas. `otherwise` is an expression. */
export function watchSubtitle(otherwise: string): string {
	return `={{ $parameter.watch ? "watching only" : ${otherwise} }}`;
}
