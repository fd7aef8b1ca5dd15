import { isObject, type Json, type JsonObject } from '../base/json';
import { isOpenObject } from './declaredFields';
import { mapOf, typesOf } from './keywords';
import { membersOf, otherFieldsOf, schemasForItem } from './members';
import { safePattern } from './patterns';
import { readSchema, type SchemaDocument } from './readSchema';
import { renewTimeLimit } from './timeLimit';
import type { Schema } from './types';

export const SCHEMA_RULES = [
	'open-object',
	'blank-string',
	'unbounded-number',
	'unbounded-array',
	'identity-argument',
	'catch-all-tool',
] as const;

type Rule = (typeof SCHEMA_RULES)[number];

export interface LintFinding {
	rule: Rule;
	/** The argument, dotted, with `*` for the items of an array; empty for the tool as a whole. */
	path: string;
	message: string;
}

const IDENTITY =
	/^((tenant|org|organi[sz]ation|workspace|user|caller|actor)(id)?|roles?|scopes?|permissions?|isadmin|onbehalfof|approved(by)?|apikey|(access|auth)token)$/;
const CATCH_ALL_TOOL =
	/^((run|exec|execute|eval|call|invoke|raw)(any|raw|an?)?(postgres(ql)?|mysql|db|database|python|js|javascript)?(sql|query|statement|command|code|script|shell|bash|api|action|tool){0,3}|shell|bash|sql|httprequest|apirequest)$/;
const CATCH_ALL_FIELD =
	/^(raw)?(sql(query|statement|command|text)?|(shell|bash)?(command|cmd|script)|shell)$/;

const fold = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
const isListed = (node: JsonObject): boolean => 'enum' in node || 'const' in node;
const hasAny = (nodes: JsonObject[], ...keywords: string[]): boolean =>
	nodes.some((node) => keywords.some((keyword) => keyword in node));

function refusesBlank({ pattern, format }: JsonObject): boolean {
	if (typeof format === 'string' && /^(date|time|email|ur[il]$|uuid|ipv|host|dur)/.test(format)) {
		return true;
	}
	return typeof pattern === 'string' && !['', ' '].some((text) => safePattern(pattern).test(text));
}

/** Each finding is a rule and what is wrong. `nodes` all apply to the value at once. */
function looseness(type: Json, nodes: JsonObject[], name: string): Array<[Rule, string]> {
	if (nodes.some(isListed)) return [];
	const found: Array<[Rule, string]> = [];
	if (type === 'string' && !nodes.some(refusesBlank)) {
		found.push(['blank-string', 'may be blank. Add minLength: 1, a pattern or an enum.']);
	}
	if (type === 'string' && CATCH_ALL_FIELD.test(fold(name))) {
		found.push(['catch-all-tool', 'takes code to run. Give each job a tool of its own.']);
	}
	if (type === 'number' || type === 'integer') {
		const missing = [
			...(hasAny(nodes, 'minimum', 'exclusiveMinimum') ? [] : ['minimum']),
			...(hasAny(nodes, 'maximum', 'exclusiveMaximum') ? [] : ['maximum']),
		];
		if (missing.length) found.push(['unbounded-number', `has no ${missing.join(' and no ')}.`]);
	}
	const isTuple = nodes.some((node) => node.items === false || node.additionalItems === false);
	if (type === 'array' && !isTuple && !hasAny(nodes, 'maxItems')) {
		found.push(['unbounded-array', 'has no maxItems.']);
	}
	return found;
}

function lintValue(document: SchemaDocument, head: Json, name: string): Array<[Rule, string]> {
	const members = [...membersOf(document, [head])];
	const found = members.flatMap(([node, choices]) => {
		const applying = members
			.filter(([, route]) => [...route].every(([at, branch]) => choices.get(at) === branch))
			.map(([other]) => other);
		return typesOf(node).flatMap((type) => looseness(type, applying, name));
	});
	if (isOpenObject(document, head)) {
		const typed = members.some(([node]) => node.type || node.properties);
		const advice = typed
			? 'takes fields that are not listed. List them under properties, and allow no others.'
			: 'takes any value. Give it a type.';
		found.push(['open-object', advice]);
	}
	return found;
}

/** Where an enforced schema gives a model more room than a tool is likely to need. */
export function lintSchema(toolName: string, schema: Schema): LintFinding[] {
	const document = readSchema(schema);
	const findings = new Map<string, LintFinding>();
	const report = (rule: Rule, steps: string[], problem: string): void => {
		const path = steps.join('.');
		const message = `${path || toolName} ${problem}`;
		if (!findings.has(`${rule} ${path}`)) findings.set(`${rule} ${path}`, { rule, path, message });
	};

	const seen = new Set<JsonObject>();
	const visit = (head: Json, path: string[]): void => {
		renewTimeLimit();
		for (const [rule, problem] of lintValue(document, head, path.at(-1) ?? '')) {
			report(rule, path, problem);
		}
		for (const node of membersOf(document, [head]).keys()) {
			if (seen.has(node)) continue;
			seen.add(node);
			for (const [key, child] of Object.entries(mapOf(node.properties))) {
				if (IDENTITY.test(fold(key))) {
					const advice = 'lets the model say who is acting. Take that from the caller.';
					report('identity-argument', [...path, key], advice);
				}
				if (!isRefinement(node, key, head)) visit(child, [...path, key]);
			}
			for (const child of [...schemasForItem(node), otherFieldsOf(node)].filter(isObject)) {
				visit(child, [...path, '*']);
			}
		}
	};
	visit(document.root, []);

	if (CATCH_ALL_TOOL.test(fold(toolName))) {
		report('catch-all-tool', [], 'can do anything. Give each job a tool of its own.');
	}
	return [...findings.values()];
}

/** A branch that only narrows a field is not that field's whole schema. */
function isRefinement(node: JsonObject, key: string, head: Json): boolean {
	return node !== head && Object.hasOwn(mapOf(mapOf(head).properties), key);
}
