import type { VNode } from 'preact';
import { refOfCall } from '../../core/operations';
import { link } from './Frame';
import { Tool } from './parts';

/** The tool's name, leading to the call's own page. */
export function CallLink({ call }: { call: Parameters<typeof refOfCall>[0] }): VNode {
	return (
		<a href={link({ page: 'call', ref: refOfCall(call) })}>
			<Tool name={call.tool} />
		</a>
	);
}
