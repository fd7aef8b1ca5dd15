import { DATA_CLASSES, type DataClass, type ToolIdentity } from '../model/toolKind';
import { Entry } from '../settings/entry';
import { described, mapping, oneOrMany } from '../settings/kinds';
import type { Check } from './check';

const CLASSES = oneOrMany({ enum: [...DATA_CLASSES] });
const KEYS = { input: CLASSES, output: CLASSES };

function readClasses(entry: Entry): DataClass[] {
	return [...new Set(entry.names().map((name) => name.choice(DATA_CLASSES)))];
}

export const data: Check<'data', ToolIdentity['data']> = {
	key: 'data',
	schema: described(mapping(KEYS))('The caller needs clearance for each class.'),
	read(entry) {
		const { input, output } = entry.fields(KEYS);
		return { input: readClasses(input), output: readClasses(output) };
	},
	coverage: {
		title: 'Data class',
		neededBy: [5, 6],
		isOn: (tool) => tool.data.input.length + tool.data.output.length > 0,
	},
	refusal: {
		code: 'clearance_missing',
		category: 'data',
		message: "The caller is not cleared for this tool's data.",
	},
	guardsAccess: true,
	examine: ({ input, output }, { caller }) =>
		[...new Set([...input, ...output])]
			.filter((dataClass) => dataClass !== 'public' && !caller.clearance.includes(dataClass))
			.map((dataClass) => `data: lacks clearance for ${dataClass}`),
};
