import type { JsonObject } from '../../core';
import type { Verdict } from '../../core/agent';
import type { GraphNode } from '../graph';

/** A node's error. With On Error set to continue, n8n keeps little more than its message. */
export interface NodeFailure {
	node: GraphNode;
	args: JsonObject;
	message: string;
	description: string;
	/** The error and its causes, of which the last is usually the driver's own. */
	causes: JsonObject[];
}

/** How one kind of service says that nothing happened. Undefined leaves it to the general rules. */
export interface Dialect {
	error?(failure: NodeFailure): Verdict['kind'] | undefined;
	answer?(item: JsonObject): Verdict | undefined;
	noEffectStatuses?: number[];
}
