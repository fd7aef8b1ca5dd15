import type { GraphNode } from '../graph';
import { isExpression, mayWrite, reads, wordsOf, writes, type Effect } from './effect';

/** Verbs that do not also name a kind of record, as "post" and "refund" do. */
const COMMAND =
	/^(?:(?:send|create|insert|update|delete|remove|cancel|submit|(?:un)?subscribe)(?!(?:s|l?e?d|e?rs?|l?ings?|l?ations?)\b)|(?:add(?! on)|set|trigger)\b)/;
const COMMAND_PARAMETER = /^(action|cmd|command|do|method|op)$/i;
const SEARCH = /^(search|lookup)$/;
/** Often a question, but the same address may also start a job or run a statement. */
const MAY_ASK =
	/\/_?(search|lookup|check|query|status|find|list|scrape|extract|graphql)\b|\/v1\/data\//i;

export const MODEL_URL =
	/\/(chat\/completions|v1\/responses|api\/(chat|generate)|converse)\b|:generateContent|anthropic\.com\/v1\/messages/;

type Parameters = Record<string, unknown>;

/** The steps of the path. One that is filled in at run time is `*`. */
function stepsOf(url: string): string[] {
	const fixed = url.replace(/\{\{.*?\}\}|\{\w+\}/gs, '*').replace(/^=?(\w+:\/\/)?[^/]*/, '');
	return fixed
		.split(/[?#]/)[0]
		.split(/[/:]/)
		.filter((step) => step !== '' && !/^v\d+$/.test(step));
}

const isCommand = (text: string): boolean => COMMAND.test(wordsOf(text).join(' '));

/** Some services act on a GET, and say so in the address: `/sendsms`, `?action=delete`. */
function commandIn(url: string, { queryParameters }: Parameters): string | undefined {
	const { parameters: listed } = (queryParameters ?? {}) as { parameters?: unknown };
	const query: Array<[unknown, unknown]> = [
		...new URLSearchParams(url.split('?')[1]),
		...(Array.isArray(listed) ? listed : []).map((row): [unknown, unknown] => [
			row?.name,
			row?.value,
		]),
	];
	const asked = query.filter(([name]) => COMMAND_PARAMETER.test(String(name)));
	const last = stepsOf(url).findLast((step) => step !== '*') ?? '';
	return [last, ...asked.map(([, value]) => String(value))].find(isCommand);
}

export function requestEffect({ name, parameters = {} }: GraphNode): Effect {
	const method = String(parameters.method ?? parameters.requestMethod ?? 'GET');
	const url = String(parameters.url ?? '');
	if (isExpression(method)) return mayWrite('its method is chosen as it runs');
	if (['GET', 'HEAD', 'OPTIONS'].includes(method)) {
		const command = commandIn(url, parameters);
		if (command) return writes(`its address says "${command}"`);
		// A webhook's address says nothing, and n8n's own take a GET by default.
		return isCommand(name) ? writes('its name says so') : reads(`it sends a ${method}`);
	}
	if (method !== 'POST') return writes(`it sends a ${method}`);
	if (SEARCH.test(wordsOf(stepsOf(url).at(-1) ?? '').join(' '))) return reads('it posts a search');
	return (MAY_ASK.test(url.replace('//', '')) || MODEL_URL.test(url) ? mayWrite : writes)(
		'it sends a POST',
	);
}

export function graphqlEffect({ query }: Parameters): Effect {
	const text = String(query ?? '').replace(/^\s*#.*$/gm, '');
	if (/(^=?|\})\s*mutation\b/.test(text)) return writes('it sends a GraphQL mutation');
	return /^=?\s*(query\b|\{(?!\{))/.test(text)
		? reads('it sends a GraphQL query')
		: mayWrite('its GraphQL is written as it runs');
}
