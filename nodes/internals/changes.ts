import { LoggerProxy } from 'n8n-workflow';
import { ConfigurationError, messageOf } from '../../core';

/** Each part of n8n that can change under us, and what users must then do without. */
const PARTS = {
	runRecord: ['its record of a running workflow', 'No call passes the guard.'],
	wiring: ["its record of a workflow's wiring", 'No call passes the guard.'],
	queue: [
		'its list of the nodes that run next',
		'A workflow cannot wait for an approval. Have it answer pending, and add an Approval Inbox.',
	],
	hooks: [
		'the way it says that a node has ended',
		"No line is added to an agent's reply, and n8n's Retry is not held back on a sub-workflow. An action after Idempotent Execute must have On Error set to Continue.",
	],
	runStart: [
		'the way it begins a run',
		'An action that is wired around the gates can run before they fail, and a second Execute Step sends a call again.',
	],
	agentInput: [
		'what it gives the tools of an agent',
		'Guard Tools runs nothing. The five gates work.',
	],
	attachedNodes: [
		'the way it sets up attached nodes',
		'No attached tool runs, nor a node on Notify. The five gates work.',
	],
	langChain: [
		'the library behind its tools',
		'Guard Tools and Run Tool Call run nothing. The five gates work.',
	],
	modelLog: [
		'its record of what a model was shown',
		'Invented IDs and planted addresses are not noticed. Rules, approvals and running once work.',
	],
	requests: [
		'the way it sends requests',
		'A call that a service turned down counts as unknown, until a person resolves it.',
	],
	tables: [
		'its tables of workflows and executions',
		'Approval links last only while their execution waits, and an approver who is taken off a node keeps their link.',
	],
	fileRules: [
		'its rules for reading files',
		'A registry file cannot be read on a page or in a list of the editor.',
	],
	nodeTypes: [
		'its descriptions of nodes',
		'Whether a tool reads or writes is judged from its settings alone.',
	],
	mcpClient: ['its MCP client', 'Every tool of an MCP server is guarded as one that writes.'],
} as const;

export type Part = keyof typeof PARTS;

export function describeChange(part: Part): { problem: string; meanwhile: string } {
	const [name, meanwhile] = PARTS[part];
	return { problem: `Tool Guard cannot use a part of this n8n: ${name}`, meanwhile };
}

const logged = new Set<Part>();

/** For a part that the guard can do without. It is logged once in each process. */
export function noteChange(part: Part, cause?: unknown): undefined {
	if (logged.has(part)) return;
	logged.add(part);
	const { problem, meanwhile } = describeChange(part);
	const why = cause === undefined ? '' : ` (${messageOf(cause).split('\n')[0]})`;
	LoggerProxy.warn(`${problem}${why}. ${meanwhile} Update n8n-nodes-tool-guard.`);
}

/** For a part without which a call must not run. */
export function refusalForChange(part: Part, cause?: unknown): ConfigurationError {
	noteChange(part, cause);
	const { problem, meanwhile } = describeChange(part);
	return new ConfigurationError(problem, `${meanwhile} Update this package.`);
}

/** What `use` gives, or undefined if it throws. */
export function unlessChanged<Result>(part: Part, use: () => Result): Result | undefined {
	try {
		return use();
	} catch (error) {
		return noteChange(part, error);
	}
}
