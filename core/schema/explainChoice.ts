import type { Json } from '../base/json';
import { valueAt } from '../base/path';
import { clip } from '../proposal/echo';
import { valueProblem, type Problem } from './problems';
import { typeMessage } from './wording';

const MAX_ALTERNATIVES = 5;

const isWrongType = ({ path, rule }: Problem): boolean => rule === 'type' && !path.length;
const isWrongTag = ({ path, rule, expected }: Problem): boolean =>
	rule !== 'type' &&
	expected !== undefined &&
	(!path.length || (path.length === 1 && expected.length === 1));
const samePath = (one: Problem, other: Problem): boolean => String(one.path) === String(other.path);
const allExpected = (problems: Problem[]): Json[] => [
	...new Set(problems.flatMap((problem) => problem.expected ?? [])),
];

/** Of branches that are equally near, what they all ask for, or else one line that lists them. */
function summarize(rule: string, branches: Problem[][]): Problem[] {
	const shared = branches[0].filter((problem) =>
		branches.every((others) =>
			others.some((other) => samePath(problem, other) && problem.message === other.message),
		),
	);
	if (shared.length) return shared;
	// Only a missing field's name surely comes from the schema, and so can be no redacted text.
	const options = branches.slice(0, MAX_ALTERNATIVES).map(([{ path, rule: broken, message }]) => {
		if (!path.length) return message;
		return broken === 'required' ? `${path.at(-1)} ${message}` : `a field ${message}`;
	});
	const message = clip(`fits none of the allowed forms: ${options.join(', or ')}`, 400);
	return [{ path: [], rule, message }];
}

/** For a failed `anyOf` or `oneOf`: the problems of the branch that was most likely meant. */
export function explainChoice(rule: string, branches: Problem[][], value: Json): Problem[] {
	if (branches.some((problems) => !problems.length)) {
		return [{ path: [], rule, message: 'fits more than one of the allowed forms; send just one' }];
	}
	const rightType = branches.filter((problems) => !problems.some(isWrongType));
	if (!rightType.length) {
		const expected = allExpected(branches.flat().filter(isWrongType));
		return [{ path: [], rule: 'type', expected, message: typeMessage(expected, value) }];
	}

	const rightTag = rightType.filter((problems) => !problems.some(isWrongTag));
	if (!rightTag.length && rightType.length > 1) {
		const tags = rightType.map((problems) => problems.find(isWrongTag)!);
		const [{ path }] = tags;
		if (tags.every((tag) => samePath(tag, tags[0]))) {
			return [valueProblem(path, 'enum', allExpected(tags), valueAt(value, path) ?? null)];
		}
	}

	const candidates = rightTag.length ? rightTag : rightType;
	// A field that is there but wrong shows that its branch was meant; a missing one does not.
	const distance = (problems: Problem[]): number =>
		problems.filter(
			({ path, rule: broken }) =>
				path.length === 1 && /^(required|additionalProperties)$/.test(broken),
		).length;
	const least = Math.min(...candidates.map(distance));
	const nearest = candidates.filter((problems) => distance(problems) === least);
	return nearest.length === 1 ? nearest[0] : summarize(rule, nearest);
}
