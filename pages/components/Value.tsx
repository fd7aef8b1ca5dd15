import type { ComponentChildren, VNode } from 'preact';
import type { Json } from '../../core';
import { labelsOf } from '../title';
import { firstCharacters } from '../visibleText';
import { counted } from '../wording';
import { Fold, Row } from './parts';
import { Text } from './Text';

const OPEN_CHARACTERS = 600;
/** On a phone, a longer text goes below its name, where it has the whole width. */
const BESIDE_ITS_NAME = 24;
const OPEN_LINES = 12;
const OPEN_ROWS = 25;
/** Deeper than this there is no room to indent on a phone, and a value is written as JSON. */
const INDENTED_LEVELS = 4;

type Entries = Array<[string, Json]>;

function entriesOf(value: Json | undefined, level: number): Entries {
	if (typeof value !== 'object' || value === null || level >= INDENTED_LEVELS) return [];
	const labels = labelsOf(value);
	return Object.values(value).map((item, i) => [labels[i], item]);
}

/** The whole of a value. Text is in quotes, which sets it apart from numbers, true, false and null. */
export function Value({ value, level = 0 }: { value: Json | undefined; level?: number }): VNode {
	if (value === undefined) return <span class="muted">not set</span>;
	if (typeof value === 'string')
		return folded(value, (text) => (
			<span class={value.length > BESIDE_ITS_NAME ? 'text full' : 'text'}>"{text}"</span>
		));
	const entries = entriesOf(value, level);
	if (entries.length) return <ValueRows entries={entries} level={level + 1} />;
	return folded(JSON.stringify(value), (text) => <code>{text}</code>);
}

export function ValueRows({ entries, level = 1 }: { entries: Entries; level?: number }): VNode {
	const list = (rows: Entries): VNode => (
		<dl>
			{rows.map(([key, value]) => (
				<Row label={key ? <Text value={key} /> : '""'} group={entriesOf(value, level).length > 0}>
					<Value value={value} level={level} />
				</Row>
			))}
		</dl>
	);
	const rest = entries.slice(OPEN_ROWS);
	return (
		<>
			{list(entries.slice(0, OPEN_ROWS))}
			{rest.length > 0 && <Fold summary={counted(rest.length, 'more value')}>{list(rest)}</Fold>}
		</>
	);
}

function folded(text: string, wrap: (text: ComponentChildren) => VNode): VNode {
	const start = firstCharacters(text, OPEN_CHARACTERS).split('\n', OPEN_LINES).join('\n');
	const whole = wrap(<Text value={text} />);
	if (start === text) return whole;
	return (
		<div class="long">
			<Fold summary={`Show all ${counted([...text].length, 'character')}`}>{whole}</Fold>
			<div>{wrap([<Text value={start} />, '…'])}</div>
		</div>
	);
}
