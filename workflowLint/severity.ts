import {
	COLUMNS,
	effectOf,
	GATES,
	isAiNode,
	isBaseNode,
	isGuardNode,
	kindOf,
	nodeNamed,
	ownNodes,
	startsWithChange,
	type Graph,
	type GraphNode,
} from '../n8n';
import type { NodeFinding } from './finding';
import { isModelData } from './modelData';
import { referencesIn } from './references';

/** `info` is true, and seldom worth a change: a tool that reads, or a model's text that is saved. */
export type Severity = 'error' | 'warning' | 'info';

const NAMED_AS_READ =
	/^(tool\W*)?(get|list|search|find|read|retrieve|return|fetch|look ?up|check|query|download|describe|show|view|count)(s|es)?(?![a-z])/i;
const NAMED_AS_GRAVE =
	/(?<![a-z])(delete|remove|cancel|pay|charge|refund|transfer|publish)(?![a-z])/i;
const NAMED_AS_SEARCH = /(?<![a-z])(search|scrape|\w*crawl|lookup|list)(?![a-z])/i;
const NAMED_AS_ACT = /add|create|update|delete|remove|send|set|clear|save/i;
/** Parameters that say what is run, or who or what is acted on. */
const TARGET =
	/^(to|sendTo|to(Email|List|Recipients)|b?cc(Email|List)?|recipient\w*|attendees|url|query|sqlQuery|command|amount|(chat|channel|user|event|message|task|contact|order)Id)$/;
const PUBLISHERS = ['twitter', 'linkedIn', 'facebookGraphApi', 'reddit', 'wordpress', 'youTube'];

function targetsIn(parameter: unknown): unknown[] {
	if (typeof parameter !== 'object' || parameter === null) return [];
	return Object.entries(parameter).flatMap(([name, value]) =>
		TARGET.test(name) ? [value] : COLUMNS.includes(name) ? [] : targetsIn(value),
	);
}

function ofTool(node: GraphNode): Severity {
	const { name, type, parameters = {} } = node;
	const { operation, method, query, url } = parameters;
	const isLeftToModel = (value: unknown): boolean => /^=\s*\{\{[^}]*\$fromAI/i.test(String(value));
	if (operation === 'executeQuery' && isLeftToModel(query)) return 'error';
	if (type.endsWith('.executeCommandTool')) return 'error';
	const { does } = effectOf({ node });
	// An app's default operation, and a POST, are only presumed to write.
	const isPresumed = operation === undefined && (method === undefined || method === 'POST');
	const namedAsRead =
		NAMED_AS_READ.test(name) || (NAMED_AS_SEARCH.test(name) && !NAMED_AS_ACT.test(name));
	if (does === 'writes' || startsWithChange(name))
		return isPresumed && namedAsRead ? 'info' : 'error';
	// A whole server's tools, or a request with a credential to wherever the model says.
	const isServer = isAiNode(node, 'mcpClientTool') || operation === 'executeTool';
	const leaks = isLeftToModel(url) && parameters.authentication !== undefined;
	return leaks || (isServer && !namedAsRead) ? 'warning' : 'info';
}

function ofEffect(graph: Graph, node: GraphNode): Severity {
	const { parameters = {} } = node;
	if (parameters.resource === 'draft') return 'info';
	const targets = referencesIn(targetsIn(parameters));
	if (targets.some((reference) => isModelData(graph, node, reference))) return 'error';
	const words = [node.name, parameters.operation, parameters.method].join(' ');
	// A node that takes all its values from elsewhere only tidies up after the model.
	const read = referencesIn(parameters);
	const isSteered = read.length === 0 || read.some((one) => isModelData(graph, node, one));
	if ((NAMED_AS_GRAVE.test(words) && isSteered) || isBaseNode(node, ...PUBLISHERS))
		return 'warning';
	// The model's own answer is the request.
	const body = referencesIn(isBaseNode(node, 'httpRequest') ? parameters : undefined);
	return body.some(({ path }) => ['args', 'arguments', 'tool_calls'].some((f) => path.includes(f)))
		? 'warning'
		: 'info';
}

export function severityOf(graph: Graph, { rule, node: name }: NodeFinding): Severity {
	if (['no-error-workflow', 'unknown-name', 'one-caller'].includes(rule)) return 'warning';
	if (rule !== 'unguarded-tool' && rule !== 'unguarded-effect') return 'error';
	const node = nodeNamed(graph, name)!;
	const severity = rule === 'unguarded-tool' ? ofTool(node) : ofEffect(graph, node);
	// Where there is a guard, whatever goes around it is likely to be an oversight.
	const isGuarded = ownNodes(graph).some((one) =>
		rule === 'unguarded-tool' ? kindOf(one) === 'guard' : isGuardNode(one, ...GATES, 'runToolCall'),
	);
	if (!isGuarded || severity === 'error') return severity;
	return rule === 'unguarded-effect' ? 'error' : 'warning';
}
