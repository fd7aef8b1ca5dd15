import type { VNode } from 'preact';
import type { Json } from '../../core';
import { flatFields, valuesIn, wordsIn } from '../../core/operations';
import { Row } from '../components/parts';
import { Text } from '../components/Text';
import { Value } from '../components/Value';
import { nameInWords, pathInWords, personInWords } from '../names';
import { firstCharacters } from '../visibleText';

const NAME_LENGTH = 40;
const VALUES_SHOWN = 4;

export function shortened(text: string, length = NAME_LENGTH): string {
	const start = firstCharacters(text, length);
	return start.replace(/\s+/g, ' ') + (start === text ? '' : '…');
}

export function toolInWords(tool: string): string {
	return tool ? nameInWords(tool) : 'A call that could not be read';
}

/** In a table, it breaks between words only. */
export function Name({ value }: { value: string }): VNode {
	const words = value.split(' ').map((word) => shortened(word));
	return (
		<span class="name">
			<Text value={shortened(words.join(' '), 2 * NAME_LENGTH)} />
		</span>
	);
}

export const Tool = ({ name }: { name: string }): VNode => <Name value={toolInWords(name)} />;

export const Person = ({ name }: { name: string }): VNode => (
	<Name value={personInWords(name) || 'nobody'} />
);

export function people(names: string[]): string {
	return names.map(personInWords).join(', ');
}

/** A few of a call's arguments in one line. Those that have a word of `search` come first. */
export function valuesLine(args: Json | undefined, search = ''): string {
	const wanted = wordsIn(search);
	const hits = ([, value]: [string, Json]): number =>
		wanted.length > 0 ? wordsIn(value).filter((word) => wanted.includes(word)).length : 0;
	const fields = flatFields(args).sort((a, b) => hits(b) - hits(a));
	const shown = fields.slice(0, VALUES_SHOWN).map(([path, value]) => {
		const text = valuesIn(value).join(', ') || JSON.stringify(value);
		return `${shortened(pathInWords(path))}: ${shortened(text)}`;
	});
	return [...shown, ...(fields.length > shown.length ? ['…'] : [])].join(' · ');
}

/** The whole of a value, with its fields' names in words. */
export function Fields({ value }: { value: Json }): VNode {
	const fields = flatFields(value);
	if (fields.length === 0) return <Value value={value} />;
	return (
		<dl>
			{fields.map(([path, field]) => (
				<Row
					label={<Text value={pathInWords(path)} />}
					group={Array.isArray(field) && field.length > 0}
				>
					<Value value={field} />
				</Row>
			))}
		</dl>
	);
}
