import { jsonParse } from 'n8n-workflow';
import { valueAt, type JsonObject } from '../../../core';
import { isAiNode, type GraphNode } from '../../../n8n';

function filledIn(template: string, args: JsonObject, texts: Set<unknown>): string {
	let text = template;
	for (const [name, value] of Object.entries(args)) {
		const given = typeof value === 'string' ? value : JSON.stringify(value);
		const needsQuotes = texts.has(name) && !given.startsWith('"') && !text.includes(`"{${name}}"`);
		text = text.replace(`{${name}}`, needsQuotes ? `"${given}"` : given);
	}
	return text;
}

function isJson(text: string): boolean {
	try {
		jsonParse(text, { repairJSON: true });
		return true;
	} catch {
		return false;
	}
}

/**
 * The older HTTP Request Tool pastes arguments into its JSON. If that breaks it, the tool says that
 * the input is not valid, and yet sends the request without that part. So this pastes them first.
 * What it misses has an unknown outcome.
 */
export function placeholderMismatch(node: GraphNode, args: JsonObject): string | undefined {
	if (!isAiNode(node, 'toolHttpRequest')) return undefined;
	const parameters = (node.parameters ?? {}) as JsonObject;
	const declared = (valueAt(parameters, ['placeholderDefinitions', 'values']) ??
		[]) as JsonObject[];
	const texts = new Set(declared.filter(({ type }) => type === 'string').map(({ name }) => name));
	for (const part of ['Body', 'Query', 'Headers']) {
		if (!parameters[`send${part}`] || parameters[`specify${part}`] !== 'json') continue;
		const typed = String(parameters[`json${part}`] ?? '');
		const template = typed.startsWith('=') ? typed.slice(1).replace(/\{\{.*?\}\}/gs, '0') : typed;
		const used = Object.keys(args).filter((name) => template.includes(`{${name}}`));
		if (used.length > 0 && !isJson(filledIn(template, args, texts)))
			return `a quotation mark, bracket or backslash in ${used.join(' or ')} would break the request`;
	}
	return undefined;
}
