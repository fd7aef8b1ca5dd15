import { isObject, valueAt, type Json, type JsonObject } from '../../core';
import {
	isOnlyAnError,
	type ErrorFacts,
	type RespondingNode,
	type ResponderKind,
} from '../../core/agent';
import type { GraphNode } from '../graph';
import { kindOf } from '../nodeKind';
import { mySql, postgres, supabase } from './databases';
import type { Dialect } from './dialect';
import { mandrill, slack, smtp, vonage } from './messengers';
import { describeError, isNodeError, readError, withCauses } from './readError';

const HTTP = /\.(httpRequest|graphql)(Tool)?$|\.toolHttpRequest$/;
const ROWS =
	/\.(postgres|mySql|microsoftSql|oracleDatabase|snowflake|supabase|mongoDb|redis|googleBigQuery|googleSheets|microsoftExcel|airtable|baserow|nocoDb|dataTable|notion)(Tool)?$/;
const RELAYS = /^@n8n\/(n8n-nodes-langchain|mcp-registry)\.|\.executeWorkflow$/;

const DIALECTS = new Map(
	Object.entries({ postgres, mySql, supabase, emailSend: smtp, slack, vonage, mandrill }).map(
		([name, dialect]) => [`n8n-nodes-base.${name}`, dialect],
	),
);

/** How n8n's own tools word a failure that they return, and do not throw. */
const RETURNED_FAILURE =
	/^(?:(?:HTTP \d{3} )?There was an error: |Error during node execution: |Execution was cancelled$)/;
const RETURNED_FILE = /^"?Error: The Tool attempted to return binary data/;

const WORKFLOW: GraphNode = { name: '', type: 'n8n-nodes-base.executeWorkflow' };

function responderKind(node: GraphNode): ResponderKind {
	if (HTTP.test(node.type)) return 'http';
	if (ROWS.test(node.type)) return 'rows';
	const handsOn = ['flow', 'transform', 'guard'].includes(kindOf({ ...node, disabled: false }));
	return handsOn || RELAYS.test(node.type) ? 'relay' : 'app';
}

function requestSettings({ parameters = {} }: GraphNode): RespondingNode['request'] {
	const option = (path: string): Json | undefined =>
		valueAt(parameters as Json, ['options', ...path.split('.')]);
	return {
		isGet: (parameters.method ?? 'GET') === 'GET',
		showsStatus: Boolean(option('response.response.fullResponse')),
		neverFails: Boolean(option('response.response.neverError')),
		trimsBody: parameters.optimizeResponse === true,
		followsRedirects: option('redirect.redirect.followRedirects') !== false,
		paginates:
			option('pagination.pagination') !== undefined &&
			option('pagination.pagination.paginationMode') !== 'off',
	};
}

function errorInText(text: string): ErrorFacts | undefined {
	if (RETURNED_FAILURE.test(text)) return { detail: text };
	const detail = 'The tool gave a file, which n8n cannot hand to an agent.';
	return RETURNED_FILE.test(text) ? { detail, verdict: 'ambiguous' } : undefined;
}

/** How this node of n8n's words what became of a call. With none, a workflow gave the answer. */
export function respondingNode(node: GraphNode = WORKFLOW): RespondingNode {
	const kind = responderKind(node);
	const dialect: Dialect = DIALECTS.get(node.type.replace(/Tool$/, '')) ?? {};
	const continues = node.onError?.startsWith('continue') || node.continueOnFail === true;

	function read(error: unknown, args: JsonObject): ErrorFacts {
		const causes = withCauses(error);
		// For a tool, n8n has added the description to the message.
		const [message] = String(causes[0]?.message ?? error).split('\n\nDetails: ');
		const description = String(causes[0]?.description ?? '');
		const verdict = dialect.error?.({ node, args, message, description, causes });
		return { ...readError(error), verdict };
	}

	/** On the error output, the input's fields are merged in. */
	function errorInItem(item: JsonObject, args: JsonObject): ReturnType<RespondingNode['errorIn']> {
		const { error, message, ...rest } = item;
		if (!error || !(continues || kind === 'relay')) return undefined;
		// The database nodes put an error's message beside it.
		if (isNodeError(error)) return read({ message, ...(error as JsonObject) }, args);
		if (!isOnlyAnError(item) && !isObject(item.toolCall)) return undefined;
		const words = [message, error].filter(Boolean).map(describeError).join(': ');
		const saysMore = !item.toolCall && (isObject(error) || Object.keys(rest).length > 0);
		const detail = saysMore ? JSON.stringify(item) : words;
		return { detail, verdict: read(words, args).verdict, body: item };
	}

	return {
		name: node.name,
		kind,
		request: kind === 'http' ? requestSettings(node) : undefined,
		noEffectStatuses: dialect.noEffectStatuses ?? [],
		readError: read,
		errorIn(answer, args) {
			if (typeof answer === 'string') return errorInText(answer);
			return isObject(answer) ? errorInItem(answer, args) : undefined;
		},
		verdictOn: (item) => dialect.answer?.(item),
	};
}
