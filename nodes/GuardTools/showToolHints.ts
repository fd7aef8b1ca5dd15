import { problemInWords } from '../../core/operations';
import { profileLine } from '../../n8n';
import { unknownToolHints } from '../shared/fields/everydayChecks';
import { showHints, showList, showWiringHints } from '../shared/hints';
import { registryHints } from '../shared/registryHints';
import { heldBackHint } from './serverTools';
import { problemsToShow, type SetUp } from './setUp';

function hintsOnRegistry({
	context,
	attachments,
	offered,
	settings: { registry },
}: SetUp): string[] {
	const source = context.getNodeParameter('registrySource', 0) as string;
	if (source === 'attached') return [];
	const hidden = attachments
		.on('Tools')
		.filter(({ name }) => !registry.tools.has(name))
		.filter((tool) => ![...offered.values()].some(({ attached }) => attached === tool));
	return [
		...hidden.map(({ name }) => `${name} is not in the registry, so the model cannot call it.`),
		...registryHints(registry, source),
	];
}

export function showToolHints(ready: SetUp): void {
	const { context, heldBack, names, settings } = ready;
	showHints(context, 'warning', () => problemsToShow(names, settings.watching).map(problemInWords));
	showHints(context, 'info', () => [...names.notes]);
	showHints(context, 'warning', () => heldBack.map(heldBackHint));
	showHints(context, 'warning', () => {
		const known = ready.attachments.on('Tools').flatMap((tool) => names.namesOf(tool));
		return unknownToolHints(context.getNode().parameters, known);
	});
	showWiringHints(context);
	showHints(context, 'info', () => hintsOnRegistry(ready));
	showList(context, 'What the guard takes each tool to be', () =>
		[...ready.offered.values()].map(({ tool, attached }) => profileLine(tool, attached)),
	);
}
