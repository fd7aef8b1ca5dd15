import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, validateCalls, type Delivery } from '../../core';
import { pathSteps, readingFor } from '../../core/registry';
import { entrySettings } from '../shared/entrySettings';
import { callerReader } from '../shared/fields/caller';
import { readRegistry } from '../shared/fields/registry';
import { showHints, showWiringHints } from '../shared/hints';
import { openGuard } from '../shared/openGuard';
import { perItem } from '../shared/perItem';
import { registryHints } from '../shared/registryHints';
import { REFUSED_OR_NOT, routeAnswers, type Routed } from '../shared/routeAnswers';
import { takeProposals } from './takeProposals';

function fixedTool(context: IExecuteFunctions, index: number): string | undefined {
	if (context.getNodeParameter('inputHolds', 0) !== 'arguments') return undefined;
	const tool = String(context.getNodeParameter('tool', index) ?? '').trim();
	// With no name, the item would be read as a whole call, and so choose its own tool.
	if (!tool)
		throw new ConfigurationError('No tool is chosen', 'Pick the tool that the arguments are for.');
	return tool;
}

/** Takes `body.call`, and the `{{ $json.body.call }}` that people write from habit. */
function inputPath(context: IExecuteFunctions): string[] {
	const typed = String(context.getNodeParameter('options.inputField', 0, '')).trim();
	return pathSteps(typed.replace(/^\{\{\s*(.*?)\s*\}\}$/s, '$1').replace(/^\$json\b/, ''));
}

export async function validate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	showWiringHints(context);
	const guard = await openGuard(context);
	const settings = { ...(await readRegistry(context, guard)), ...entrySettings(context, guard) };
	const callerOf = callerReader(context);
	const toolOf = perItem(context, ['tool'], (index) => fixedTool(context, index));
	const path = inputPath(context);

	const deliveries: Delivery[] = [];
	const origins: Array<Omit<Routed, 'answer'>> = [];
	for (const [index, item] of context.getInputData().entries()) {
		const { json, binary } = item;
		const { proposals, rest } = takeProposals(
			json,
			path,
			readingFor(settings.registry, toolOf(index)),
		);
		const bound = callerOf(index, [item]);
		for (const proposal of proposals) {
			deliveries.push({ proposal, ...bound });
			origins.push({ item: { json: rest, binary }, from: [index] });
		}
	}
	const answers = await validateCalls(guard, settings, deliveries);
	const source = context.getNodeParameter('registrySource', 0);
	showHints(context, 'info', () => registryHints(settings.registry, source));
	const routed = answers.map((answer, i) => ({ answer, ...origins[i] }));
	return routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}
