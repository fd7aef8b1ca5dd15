import { argumentRoles } from '../../n8n';

const ai = (name: string) =>
	`={{ /*n8n-auto-generated-fromAI-override*/ $fromAI('${name}', \`\`, 'string') }}`;
const roles = (type: string, parameters: Record<string, unknown>) =>
	argumentRoles({
		name: 'Tool',
		type: type.includes('.') ? type : `n8n-nodes-base.${type}`,
		parameters,
	});

test.each([
	[
		'gmailTool',
		{ sendTo: ai('a'), message: ai('to'), options: { bccList: ai('b') } },
		['a', 'b'],
		false,
		['b'],
	],
	[
		'googleCalendarTool',
		{ start: ai('a'), additionalFields: { attendees: [ai('b')] } },
		['b'],
		false,
		['b'],
	],
	['googleSheetsTool', { columns: { value: { to: ai('a') } } }, [], false, ['a']],
	['httpRequestTool', { url: ai('a'), jsonBody: ai('b') }, ['a'], true, []],
	['httpRequestTool', { url: "=https://api.example/{{ $fromAI('a') }}" }, [], true, []],
	['@n8n/n8n-nodes-langchain.toolWorkflow', { to: ai('a') }, [], true, []],
])('%s with %j', (type, parameters, destinations, guessesOthers, mayBeBlank) => {
	expect(roles(type, parameters)).toEqual({ destinations, guessesOthers, mayBeBlank });
});
