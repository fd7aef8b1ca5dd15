import { isObject, type Json } from '../base/json';

/** Where n8n's model nodes, and the APIs behind them, keep what the model wrote. */
const ANSWER_KEYS = ['choices', 'candidates', 'output', 'message', 'kwargs', 'content', 'parts'];
/** Where those nodes repeat the answer, or the reasoning that led to it. */
export const REPEATING_KEYS = [
	'merged_response',
	'mergedResponse',
	'reasoning_content',
	'output_text',
];

const MAX_DEPTH = 8;
const THOUGHT_START = /^(?:<(?:think|thinking|thought|reasoning)>|\[THINK\])/i;

const isSaid = (block: Json): boolean =>
	isObject(block) &&
	block.text !== undefined &&
	!block.thought &&
	/^(undefined|text|output_text)$/.test(String(block.type));

function inBlocks(blocks: Json[]): Json[] {
	const said = blocks.filter(isSaid).map((block) => (block as { text: Json }).text);
	// The OpenAI node has parsed the text already, if JSON was asked for.
	return said.length > 0 && said.every((text) => typeof text === 'string') ? [said.join('')] : said;
}

/** What the model wrote in a provider's answer, without its reasoning: one value for each message. */
export function writtenAnswers(value: Json, depth = 0): Json[] {
	if (!isObject(value) || depth > MAX_DEPTH) return [];
	if (!/^(undefined|assistant|model)$/.test(String(value.role))) return [];
	return ANSWER_KEYS.flatMap((key) => {
		const content = value[key];
		if (typeof content === 'string') return key === 'content' ? [content] : [];
		if (!Array.isArray(content)) return writtenAnswers(content, depth + 1);
		if (key === 'content' || key === 'parts') return inBlocks(content);
		return content.flatMap((entry) => writtenAnswers(entry, depth + 1));
	});
}

/** The text after a model's thoughts. Undefined if they never end. */
export function afterThoughts(text: string): string | undefined {
	const trimmed = text.trim();
	const tag = THOUGHT_START.exec(trimmed)?.[0];
	if (!tag && /^([[{"]|```)/.test(trimmed)) return trimmed;
	// Some chat templates write the opening tag themselves, so the answer has only the closing one.
	const closing = (tag ?? '<think>').replace(/^./, '$&/');
	const end = trimmed.indexOf(closing);
	if (end >= 0) return trimmed.slice(end + closing.length);
	return tag ? undefined : trimmed;
}
