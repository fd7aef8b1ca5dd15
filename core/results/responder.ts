import { messageOf } from '../base/errors';
import type { Json, JsonObject } from '../base/json';
import type { Failure } from './types';

/**
 * - `http`: makes the one request that its settings describe.
 * - `rows`: gives records as they are stored, whatever their columns are called.
 * - `app`: may make several requests.
 * - `relay`: hands on what something else did, as a workflow, code or an MCP client does.
 */
export type ResponderKind = 'http' | 'rows' | 'app' | 'relay';

/** What a service's own protocol says became of a call. It needs no further evidence. */
export type Verdict = Pick<Failure, 'kind' | 'detail'>;

export interface ErrorFacts {
	detail: string;
	status?: number;
	headers?: Json;
	neverConnected?: boolean;
	verdict?: Failure['kind'];
}

/** The settings of an `http` node that decide what its answer shows. */
export interface RequestSettings {
	isGet: boolean;
	showsStatus: boolean;
	neverFails: boolean;
	/** It hands on only a part of the body. */
	trimsBody: boolean;
	followsRedirects: boolean;
	paginates: boolean;
}

/** How one node words what became of a call. The host, which knows its nodes, supplies it. */
export interface RespondingNode {
	name: string;
	kind: ResponderKind;
	request?: RequestSettings;
	/** Statuses with which its service always says that it did nothing. */
	noEffectStatuses: number[];
	readError(error: unknown, args: JsonObject): ErrorFacts;
	/** The host's own report that the node failed, in an item or a text where a result would be. */
	errorIn(answer: Json, args: JsonObject): (ErrorFacts & { body?: Json }) | undefined;
	/** A failure that the node hands on as a result. */
	verdictOn(item: JsonObject): Verdict | undefined;
}

/** Stands in where nothing is known of who answered. Its errors prove nothing. */
export const UNKNOWN_NODE: RespondingNode = {
	name: '',
	kind: 'relay',
	noEffectStatuses: [],
	readError: (error) => ({ detail: messageOf(error) }),
	errorIn: () => undefined,
	verdictOn: () => undefined,
};

/** If it never fails and shows no status, a failure looks like a success. */
export function hidesFailures({ request }: RespondingNode): boolean {
	return request !== undefined && request.neverFails && !request.showsStatus;
}
