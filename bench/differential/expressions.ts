import { extractFromAICalls, type FromAIArgument } from 'n8n-workflow';

export const TRIGGER = 'Sample Chat';

function fromAi({ key, description = '', type = 'string', defaultValue }: FromAIArgument): string {
	// As JSON, so that nothing in it is code. n8n would take two braces for the expression's end.
	const given = [key, description.replace(/[{}]/g, ''), type, defaultValue];
	const literals = given.filter((part) => part !== undefined).map((part) => JSON.stringify(part));
	return `{{ $fromAI(${literals.join(', ').replace(/\}(?=\})/g, '} ')}) }}`;
}

/** An expression of ours that reads from where the workflow's own did. */
function standIn(code: string): string {
	const calls = extractFromAICalls(code);
	if (calls.length > 0) return calls.map(fromAi).join('');
	if (/\$\(.*\)\.item\b/.test(code)) return `{{ $('${TRIGGER}').item.json.sample }}`;
	if (/\$\(|\$node\b/.test(code)) return `{{ $('${TRIGGER}').first().json.sample }}`;
	return /\$json\b|\$input\b/.test(code) ? '{{ $json.sample }}' : '{{ 7 }}';
}

/** The parameters with every expression written anew, so that none of the workflow's code runs. */
export function withOwnExpressions<Value>(value: Value): Value {
	if (typeof value === 'string') {
		const rewritten = value.replace(/\{\{([^]*?)(?:\}\}(?!\})|$)/g, (_, code) => standIn(code));
		return (value.startsWith('=') ? rewritten : value) as Value;
	}
	if (typeof value !== 'object' || value === null) return value;
	if (Array.isArray(value)) return value.map(withOwnExpressions) as Value;
	const entries = Object.entries(value).map(([key, field]) => [key, withOwnExpressions(field)]);
	return Object.fromEntries(entries);
}
