import { effectOf } from './effect/effectOf';
import { MODEL_URL } from './effect/requestEffect';
import { isOwnNode, type GraphNode } from './graph';

/**
 * - `model`: its output is a model's.
 * - `flow`: routes items and leaves them as they are.
 * - `transform`: makes items from items, and touches nothing outside.
 * - `lookup`: reads from outside.
 * - `message`: sends to a recipient. It may be a tool's effect, or only a reply or an alert.
 * - `write`: changes something outside, or is not known not to.
 */
export type NodeKind = 'guard' | 'model' | 'flow' | 'transform' | 'lookup' | 'message' | 'write';

const BASE = 'n8n-nodes-base.';
const AI = '@n8n/n8n-nodes-langchain.';

const types = (prefix: string, names: string): string[] =>
	names.split(/\s+/).map((name) => prefix + name);

const KINDS: Partial<Record<NodeKind, string[]>> = {
	model: [
		...types(
			AI,
			`agent chainLlm chainRetrievalQa chainSummarization informationExtractor openAi
			openAiAssistant anthropic googleGemini ollama alibabaCloud minimax moonshot
			microsoftAgent365Trigger`,
		),
		...types(BASE, 'openAi perplexity mistralAi messageAnAgent'),
	],
	flow: [
		// A classifier picks an output and writes no arguments. A reply goes to whoever asked.
		...types(AI, 'textClassifier sentimentAnalysis guardrails chat'),
		...types(
			BASE,
			`if switch filter noOp wait limit sort splitInBatches splitOut removeDuplicates stopAndError
			executionData timeSaved evaluation stickyNote respondToWebhook form`,
		),
	],
	transform: [
		...types(AI, 'code memoryManager memoryChatRetriever'),
		...types(
			BASE,
			`set merge code function functionItem aiTransform aggregate summarize itemLists renameKeys
			compareDatasets dateTime crypto jwt totp html htmlExtract markdown xml compression editImage
			convertToFile extractFromFile moveBinaryData spreadsheetFile readPDF iCal quickChart
			debugHelper`,
		),
	],
	lookup: types(BASE, 'rssFeedRead readBinaryFile readBinaryFiles openWeatherMap'),
};

const KIND_OF_TYPE = new Map(
	Object.entries(KINDS).flatMap(([kind, names]) => names.map((name) => [name, kind as NodeKind])),
);

const MESSENGERS = types(
	BASE,
	`emailSend gmail microsoftOutlook mailgun mailjet mandrill sendGrid awsSes slack discord telegram
	whatsApp microsoftTeams googleChat mattermost rocketchat matrix zulip twilio vonage messageBird
	pushover pushbullet gotify pagerDuty signl4`,
);
const MESSAGE_RESOURCE = /^(e?mail|sms|incident|alert|push|\w*message)$/i;
/** Their default resource is a channel or a list. */
const NOT_MESSAGE_BY_DEFAULT = types(BASE, 'discord microsoftTeams sendGrid');
const SENDS = /^(send|post|reply|create|push)/;

/** The policy engines OPA and OpenFGA take a question by POST. */
const POLICY_URL = /\/check\/?(\?|$)|\/v1\/data\//;
const MESSAGE_URL =
	/^=?https:\/\/(hooks\.slack\.com|discord\.com\/api\/webhooks|chat\.googleapis\.com|events\.pagerduty\.com|ntfy\.sh)\//;

const CODE_REQUEST =
	/\bhelpers\s*\.\s*(httpR|r)equest|\bfetch\s*\(|\b(axios|requests|https?)\s*[.(]/;
const CODE_SENDS =
	/["'`](POST|PUT|PATCH|DELETE)["'`]|\.(post|put|patch)\s*\(|\b(axios|requests)\.delete\b/i;

function codeWrites({ jsCode, pythonCode, functionCode }: Record<string, unknown>): boolean {
	const code = [jsCode, pythonCode, functionCode].join('\n');
	return CODE_REQUEST.test(code) && CODE_SENDS.test(code);
}

export function isBaseNode({ type }: GraphNode, ...names: string[]): boolean {
	return names.some((name) => type === BASE + name);
}

export function isAiNode({ type }: GraphNode, ...names: string[]): boolean {
	return names.some((name) => type === AI + name);
}

export function isTrigger(node: GraphNode): boolean {
	return /Trigger$/.test(node.type) || isBaseNode(node, 'webhook', 'emailReadImap', 'cron');
}

function postKind(url: string): NodeKind {
	if (MODEL_URL.test(url)) return 'model';
	if (MESSAGE_URL.test(url)) return 'message';
	return POLICY_URL.test(url) ? 'lookup' : 'write';
}

export function asksPolicyEngine(node: GraphNode): boolean {
	const { method, url } = node.parameters ?? {};
	const isPost = isBaseNode(node, 'httpRequest') && method === 'POST';
	return isPost && !node.disabled && POLICY_URL.test(String(url));
}

/** An export leaves out every parameter that has its default value, the operation included. */
function appKind(type: string, parameters: Record<string, unknown>): NodeKind {
	const { resource = '', operation } = parameters;
	const isMessage = resource
		? MESSAGE_RESOURCE.test(String(resource))
		: !NOT_MESSAGE_BY_DEFAULT.includes(type) || parameters.authentication === 'webhook';
	const sends = isMessage && (!operation || SENDS.test(String(operation)));
	return sends && MESSENGERS.includes(type) ? 'message' : 'write';
}

export function kindOf(node: GraphNode): NodeKind {
	const { type, parameters = {} } = node;
	if (node.disabled) return 'flow';
	if (isOwnNode(node)) return 'guard';
	if (isBaseNode(node, 'code', 'function', 'functionItem') && codeWrites(parameters))
		return 'write';
	const listed = KIND_OF_TYPE.get(type);
	if (listed) return listed;
	if (isTrigger(node)) return 'lookup';
	if (effectOf({ node }).does === 'reads') return 'lookup';
	const method = parameters.method ?? parameters.requestMethod;
	if (isBaseNode(node, 'httpRequest') && method === 'POST') return postKind(String(parameters.url));
	return appKind(type, parameters);
}

export function isEffect(node: GraphNode): boolean {
	return ['write', 'message'].includes(kindOf(node));
}

export function waitsForPerson({ type, parameters }: GraphNode): boolean {
	// The Chat node waits for the chat page even when it only sends.
	return /(Hitl|langchain\.chat)Tool$/.test(type) || parameters?.operation === 'sendAndWait';
}
