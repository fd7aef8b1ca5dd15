import { isObject, type Json, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { RecentCache } from '../base/recentCache';
import { RegistryError } from '../settings/entry';
import { SELECTORS } from '../settings/sharedPolicy';
import { compileRegistry, REGISTRY_KEYS } from './compileRegistry';
import { TOOL_KEYS } from './compileTool';
import { loadRegistry } from './loadRegistry';
import { parseRegistryText, RegistrySyntaxError, type RegistryText } from './parseRegistryText';
import { refuseLikelyMistakes } from './refuseLikelyMistakes';
import type { Registry } from './types';

/** Each costs one more reading of the registry. */
const MAX_STOPPED = 20;
const STOPPED = { enabled: false, input: { type: 'object', additionalProperties: true } };
const KEYS = Object.keys({ ...REGISTRY_KEYS, ...TOOL_KEYS });
/** Inside a tool, these are policy for other tools that was indented too far. */
const SHARED_KEYS = Object.keys({ ...REGISTRY_KEYS, ...SELECTORS }).filter(
	(key) => !(key in TOOL_KEYS),
);
const SHARED_KEY_IN_TEXT = new RegExp(`(?<![\\w.])(${Object.keys(SELECTORS).join('|')}):`);

const byText = new RecentCache<string, Registry>(32);

/** A key that has slipped to the level of the tools would leave another tool without it. */
function isWholeTool(name: string, entry: Json | undefined): entry is JsonObject {
	if (KEYS.includes(name) || !isObject(entry)) return false;
	const policies = [entry.rules ?? [], entry.limits ?? []].flat().filter(isObject);
	const hasInput = Object.keys(entry).some((key) => key === 'input' || didYouMean(key, ['input']));
	return (
		(hasInput || (!didYouMean(name, KEYS) && Object.keys(entry).some((key) => key in TOOL_KEYS))) &&
		!SHARED_KEYS.some((key) => key in entry) &&
		!policies.some((policy) => Object.keys(SELECTORS).some((key) => key in policy))
	);
}

/** Replaces the tool around a line that is not YAML, if its extent is plain. Lines keep their numbers. */
function blankToolAt(lines: string[], line: number): string | undefined {
	const indents = lines.map((text) => (/^\s*(#|$)/.test(text) ? Infinity : text.search(/[^ ]/)));
	const top = indents.findLastIndex((indent, i) => i < line && indent === 0);
	if (!/^tools:\s*(#.*)?$/.test(lines[top] ?? '')) return undefined;
	const level = indents.find((indent, i) => i > top && indent < Infinity)!;
	const start = indents.findLastIndex((indent, i) => i < line && indent <= level);
	const [, name] = /^ +([\w.-]+):\s*(#.*)?$/.exec(lines[start]) ?? [];
	if (!name || KEYS.includes(name) || indents[start] !== level || start === line - 1)
		return undefined;
	const next = indents.findIndex((indent, i) => i > start && indent <= level);
	const end = next < 0 ? lines.length : next;
	const inner = indents.slice(start + 1, end).filter((indent) => indent < Infinity);
	const body = lines.slice(start + 1, end).join('\n');
	if (inner.some((indent) => indent < inner[0]) || SHARED_KEY_IN_TEXT.test(body)) return undefined;
	const kept = new RegExp(`^ {${inner[0]}}(class: [1-6]|group: [\\w-]+)\\s*$`, 'gm');
	const fields = [...body.matchAll(kept)].map(([, field]) => `${field}, `).join('');
	lines.fill('', start, end);
	lines[start] = `${' '.repeat(level)}${name}: { ${fields}${JSON.stringify(STOPPED).slice(1)}`;
	return name;
}

function parseAround(text: string, stopped: Map<string, string>): RegistryText | undefined {
	const lines = text.replace(/^\ufeff/, '').split(/\r\n?|\n/);
	while (stopped.size <= MAX_STOPPED) {
		try {
			return parseRegistryText(lines.join('\n'));
		} catch (error) {
			const name = error instanceof RegistrySyntaxError && blankToolAt(lines, error.line);
			if (!name || stopped.has(name)) break;
			stopped.set(name, error.message);
		}
	}
	return undefined;
}

function loadAround(text: string): Registry | undefined {
	const stopped = new Map<string, string>();
	const parsed = parseAround(text, stopped);
	if (!parsed || !isObject(parsed.value) || !isObject(parsed.value.tools)) return undefined;
	const tools = { ...parsed.value.tools };
	while (stopped.size <= MAX_STOPPED && stopped.size < Object.keys(tools).length) {
		try {
			const registry = refuseLikelyMistakes(
				compileRegistry({ ...parsed.value, tools: { ...tools } }),
			);
			const notices = [...stopped].map(([name, why]) => `${name}: This tool is turned off. ${why}`);
			return { ...registry, stopped, warnings: [...notices, ...registry.warnings] };
		} catch (error) {
			if (!(error instanceof RegistryError)) throw error;
			const [section, name] = error.location.map(String);
			const entry = tools[name];
			if (section !== 'tools' || stopped.has(name) || !isWholeTool(name, entry)) break;
			stopped.set(name, `Registry line ${parsed.lineOf(error.location)}, ${error.message}`);
			// Top-level rules select by these.
			const { class: toolClass, group } = entry;
			tools[name] = {
				...STOPPED,
				...(/^[1-6]$/.test(String(toolClass)) && { class: Number(toolClass) }),
				...(typeof group === 'string' && group.trim() && { group }),
			};
		}
	}
	return undefined;
}

/**
 * As `loadRegistry`, except that a mistake within one tool stops only that tool. A mistake that could
 * take a check from any other tool still throws, and so does one that leaves no tool.
 */
export function loadUsableTools(text: string): Registry {
	return byText.getOrCreate(text, () => {
		try {
			return loadRegistry(text);
		} catch (error) {
			const usable = loadAround(text);
			if (!usable) throw error;
			return usable;
		}
	});
}
