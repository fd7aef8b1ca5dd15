import { node } from '../../harness/n8n/workflow';

/** What the editor writes when ✨ is pressed on a text field. */
export const byButton = (key: string) =>
	`={{ /*n8n-auto-generated-fromAI-override*/ $fromAI('${key}', \`\`, 'string') }}`;

export const buttonRows = (names: string[]) => ({
	parameters: names.map((name, i) => ({ name, value: byButton(`parameters${i}_Value`) })),
});

/** An HTTP Request tool that posts these fields, each left to the model with ✨. */
export const buttonTool = (name: string, url: string, ...fields: string[]) =>
	node(name, 'httpRequestTool', 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		bodyParameters: buttonRows(fields),
	});
