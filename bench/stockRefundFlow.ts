import type { INodeParameters } from 'n8n-workflow';
import type { N8nClient, SavedWorkflow } from '../harness/n8n/n8nClient';
import type { Stage } from '../harness/stage';
import { baseline } from './baseline';

async function createTable(n8n: N8nClient, name: string, columns: string[]): Promise<string> {
	const project = await n8n.rest<{ id: string }>('GET', '/projects/personal');
	const table = await n8n.rest<{ id: string }>('POST', `/projects/${project.id}/data-tables`, {
		name,
		columns: columns.map((column) => ({ name: column, type: 'string' })),
	});
	return table.id;
}

/** The stock flow against this stage's model and shop. It answers when it ends, as ours does. */
export async function publishStockFlow(stage: Stage): Promise<SavedWorkflow> {
	const { n8n, shop, credentials } = stage;
	const claims = await createTable(n8n, 'claims', ['key', 'exec', 'args', 'state', 'result']);
	const audit = await createTable(n8n, 'audit', ['exec', 'outcome', 'detail']);
	const flow = baseline('stock-refund-flow.json', {
		credentials: {
			httpHeaderAuth: credentials['Shop: read only'],
			openAiApi: credentials.Model,
			smtp: credentials.Mail,
		},
		replace: { 'http://127.0.0.1:5740': shop.url },
		parameters: { Webhook: { responseMode: 'lastNode' } },
	});
	for (const node of flow.nodes) {
		const { name, type, parameters } = node;
		if (type.endsWith('.dataTable')) {
			(parameters.dataTableId as INodeParameters).value = name === 'Audit' ? audit : claims;
		} else if (type.endsWith('.httpRequest')) {
			parameters.authentication = 'genericCredentialType';
			parameters.genericAuthType = 'httpHeaderAuth';
			const key = credentials[name === 'Refund' ? 'Shop: refunds only' : 'Shop: read only'];
			node.credentials = { httpHeaderAuth: { id: key.id, name: key.name } };
		}
	}
	return await n8n.publish({ ...flow, settings: {} });
}
