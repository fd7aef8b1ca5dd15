import { node } from '../../../harness/n8n/workflow';

/** An HTTP Request tool that posts the model's `what`, and whatever `more` adds. */
export const postTool = (name: string, url: string, more = '', type = 'string') =>
	node(name, 'httpRequestTool', 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ { what: $fromAI('what', '', '${type}'), ${more} } }}`,
	});

export const whats = ({ received }) => received.map(({ body }) => body.what);
