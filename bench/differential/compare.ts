import { canonicalJson, isObject, type Json } from '../../core/base/json';
import type { HostRun, Observed, Offered } from './observe';
import { argumentsInText } from './sampleArguments';

export type Verdict = 'same' | 'refused' | 'different' | 'fails unguarded';

export interface Comparison {
	verdict: Verdict;
	/** The differences, or the error. */
	notes: string[];
}

const FAILURE =
	/^(HTTP \d+ )?(There was an error|Input provided by model is not valid|\w*Error\b)|^$/;

function parsed(value: Json): Json {
	try {
		return typeof value === 'string' ? JSON.parse(value) : value;
	} catch {
		return value;
	}
}

/** The content, without n8n's wrappers: JSON as text, a list of one, `response`, an MCP text block. */
function content(given: Json): Json {
	const value = parsed(given);
	if (Array.isArray(value)) return value.length === 1 ? content(value[0]) : value.map(content);
	if (!isObject(value)) return typeof value === 'string' ? value.trim() : value;
	const keys = Object.keys(value).sort().join();
	if (keys === 'response') return content(value.response);
	return keys === 'text,type' ? content(value.text) : value;
}

function failed(value: Json): boolean {
	if (isObject(value)) return 'error' in value || 'refusal' in value;
	return typeof value === 'string' && FAILURE.test(value);
}

function sameResult(plain: string, guarded: string): boolean {
	const [before, answer] = [content(plain), content(guarded)];
	if (failed(before) && failed(answer)) return true;
	// A sub-agent is not behind the guard, so its result has no wrapper.
	const after = isObject(answer) && 'result' in answer ? content(answer.result) : answer;
	return canonicalJson(before) === canonicalJson(after) || plain === guarded;
}

/** A tool that takes its arguments as one text counts as having those. */
function outline(tool: Offered): string {
	const { name, parameters } = tool;
	const inText = argumentsInText(tool).map(([argument]) => argument);
	if (inText.length > 0) return `${name}(${inText.sort()})`;
	const { properties } = parameters ?? {};
	return `${name}(${Object.keys(properties ?? {}).sort()})`;
}

const required = ({ parameters }: Offered): string =>
	[parameters?.required ?? []].flat().sort().join();

function hostDifferences(plain: HostRun, guarded: HostRun): string[] {
	if (guarded.error) return [`the host failed: ${guarded.error}`];
	const notes: string[] = [];
	const [before, after] = [plain, guarded].map(({ offered }) => offered.map(outline));
	for (const [i, tool] of plain.offered.entries()) {
		const twin = guarded.offered[after.indexOf(before[i])];
		const [described] = (tool.description ?? '').split('\nTool expects valid');
		const hasSchema = argumentsInText(tool).length === 0;
		if (!twin) notes.push(`not offered: ${before[i]}`);
		else if (!(twin.description ?? '').includes(described.trim()))
			notes.push(`described otherwise: ${tool.name}`);
		else if (hasSchema && required(tool) !== required(twin))
			notes.push(`needs other arguments: ${tool.name}`);
	}
	notes.push(...after.filter((tool) => !before.includes(tool)).map((tool) => `offered: ${tool}`));
	for (const [i, { name, result }] of plain.calls.entries()) {
		const got = guarded.calls[i]?.result;
		if (result === undefined || (got !== undefined && sameResult(result, got))) continue;
		notes.push(`${name} gave ${got?.slice(0, 400)} for ${result.slice(0, 400)}`);
	}
	return notes;
}

function without(list: string[], others: string[]): string[] {
	const left = [...others];
	return list.filter((one) => !left.includes(one) || !left.splice(left.indexOf(one), 1));
}

export function failedCalls({ hosts }: Observed): number {
	return hosts.flatMap(({ calls }) => calls).filter(({ result = '' }) => failed(content(result)))
		.length;
}

export function failureOf({ error, hosts }: Observed): string | undefined {
	return error ?? hosts.find((host) => host.error)?.error;
}

export function compare(plain: Observed, guarded: Observed): Comparison {
	const notes = [
		...(guarded.error ? [`the run failed: ${guarded.error}`] : []),
		...plain.hosts.flatMap((host, i) => hostDifferences(host, guarded.hosts[i])),
		...without(plain.requests, guarded.requests).map((line) => `not sent: ${line.slice(0, 400)}`),
		...without(guarded.requests, plain.requests).map((line) => `also sent: ${line.slice(0, 400)}`),
	];
	if (notes.length === 0) return { verdict: 'same', notes };
	const refusal = failureOf(guarded);
	const nothingRan =
		guarded.requests.length === 0 && guarded.hosts.every(({ calls }) => calls.length === 0);
	return refusal && nothingRan
		? { verdict: 'refused', notes: [refusal] }
		: { verdict: 'different', notes };
}
