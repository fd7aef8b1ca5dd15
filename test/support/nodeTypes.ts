import type { INodeTypeDescription } from 'n8n-workflow';
import type { Connection } from '../../harness/n8n/n8nClient';

/** The descriptions that the editor draws every node from. */
export async function nodeTypes({ url, cookie }: Connection) {
	const response = await fetch(`${url}/types/nodes.json`, { headers: { cookie } });
	return (await response.json()) as INodeTypeDescription[];
}

export const isOurs = ({ name }: INodeTypeDescription) => name.startsWith('n8n-nodes-tool-guard.');
