import type { INode } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import { isGuardNode, nearestBefore } from '../../n8n';
import { CREDENTIAL } from '../shared/credential';
import { workflowGraph } from './workflowGraph';

const credentialOf = (node: INode): string | null | undefined => node.credentials?.[CREDENTIAL]?.id;

/**
 * For a later gate with no credential of its own: the context as Validate Tool Call or Approval Inbox
 * has it, whose credential it then reads. Should n8n stop allowing that, the gate fails.
 */
export function asFirstGate<Context extends { getNode(): INode }>(context: Context): Context {
	const own = context.getNode();
	const isLater = isGuardNode(
		own,
		'policyCheck',
		'approvalGate',
		'idempotentExecute',
		'verifyResult',
	);
	if (!isLater || credentialOf(own) || own.parameters.store === 'credential') return context;
	const graph = workflowGraph(context);
	const entries = nearestBefore(
		graph,
		graph.nodes.find(({ name }) => name === own.name) ?? own,
		(node) => isGuardNode(node, 'validateToolCall', 'approvalInboxTrigger'),
	).map(({ node }) => node as INode);
	const [entry] = entries.filter(credentialOf);
	if (!entry) return context;
	if (entries.some((other) => credentialOf(other) !== credentialOf(entry))) {
		const names = [...new Set(entries.map(({ name }) => `"${name}"`))];
		throw new ConfigurationError(
			`${names.join(' and ')} lead here, and do not have the same Store`,
			'Pick the same credential on each.',
		);
	}
	return Object.create(context, { node: { value: entry } });
}
