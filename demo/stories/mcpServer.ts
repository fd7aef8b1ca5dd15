import { randomUUID } from 'node:crypto';
import { connectMcp } from '../../harness/mcpClient';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { decide, linkIn } from '../../harness/reviewForm';
import type { Stage } from '../../harness/stage';
import { decisionOf } from '../agentAnswers';
import type { Played, Story } from '../story';

/** The stage gives each trigger a path of its own, which Guard Tools must then be told. */
async function publish(stage: Stage, token: string): Promise<SavedWorkflow> {
	const clients = await stage.n8n.createCredential('httpBearerAuth', { token }, 'MCP clients');
	const template = stage.load('mcp-server.json', { credentials: { 'MCP clients': clients } });
	const [guard, inbox] = ['Guard Tools', 'Approval Inbox'].map(
		(name) => template.nodes.find((node) => node.name === name)!.parameters,
	);
	guard.options = { inboxPath: inbox.path };
	return await stage.n8n.publish(template);
}

export const mcpServer: Story = {
	title: 'A guarded MCP server',
	async setUp(stage) {
		const { n8n, shop, mail } = stage;
		const token = randomUUID();
		const { nodes } = await publish(stage, token);
		const url = `${n8n.url}/mcp/${nodes[0].parameters.path}`;

		async function call(tool: string, args: object): Promise<Played> {
			const client = await connectMcp(url, { authorization: `Bearer ${token}` });
			const answer = await client.call(tool, args).finally(() => client.close());
			return { proposal: `${tool} ${JSON.stringify(args)}`, decision: decisionOf(answer) };
		}

		const { id: orderId } = shop.addOrder();
		const large = { orderId, amount: 400 };
		return [
			{
				title: 'A client reads an order',
				expected: { decision: 'confirmed', effects: [] },
				play: () => call('get_order', { orderId }),
			},
			{
				title: "It asks for another tenant's",
				expected: { decision: 'resource_not_found', effects: [] },
				play: () => call('get_order', { orderId: shop.addOrder({ tenant: 'globex' }).id }),
			},
			{
				title: 'It claims that a refund is approved',
				expected: { decision: 'invalid_arguments', effects: [] },
				play: () => call('issue_refund', { ...large, approved: true }),
			},
			{
				title: 'It asks for a large refund',
				expected: { decision: 'approval_pending', effects: [] },
				play: () => call('issue_refund', large),
			},
			{
				title: 'A person approves, and it runs as the client next asks',
				expected: { decision: 'duplicate', effects: ['refund 400'] },
				async play(): Promise<Played> {
					const sent = await mail.awaitMail(({ text }) => text.includes(orderId));
					await decide(linkIn(sent), ['approve']);
					return await call('issue_refund', large);
				},
			},
			{
				title: 'And once more',
				expected: { decision: 'duplicate', effects: [] },
				play: () => call('issue_refund', large),
			},
		];
	},
};
