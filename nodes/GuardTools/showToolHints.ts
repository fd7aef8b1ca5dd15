import { profileLine } from '../../n8n';
import { unknownToolHints } from '../shared/fields/everydayChecks';
import { showHints, showList, showWiringHints } from '../shared/hints';
import { registryHints } from '../shared/registryHints';
import { heldBackHint } from './serverTools';
import type { SetUp } from './setUp';

function hintsOnRegistry({ context, attachments, settings: { registry } }: SetUp): string[] {
	const source = context.getNodeParameter('registrySource', 0) as string;
	if (source === 'attached') return [];
	const hidden = attachments.on('Tools').filter(({ name }) => !registry.tools.has(name));
	return [
		...hidden.map(({ name }) => `${name} is not in the registry, so the model cannot call it.`),
		...registryHints(registry, source),
	];
}

export function showToolHints(ready: SetUp): void {
	const { context, heldBack } = ready;
	showHints(context, 'warning', () => heldBack.map(heldBackHint));
	showHints(context, 'warning', () => {
		const names = ready.attachments.on('Tools').flatMap(({ name, node }) => [name, node.name]);
		return unknownToolHints(context.getNode().parameters, names);
	});
	showWiringHints(context);
	showHints(context, 'info', () => hintsOnRegistry(ready));
	showList(context, 'What the guard takes each tool to be', () =>
		[...ready.offered.values()].map(({ tool, attached }) => profileLine(tool, attached)),
	);
}
