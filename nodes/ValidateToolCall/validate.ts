import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { validateCalls, type Delivery } from '../../core/gates/validateCalls';
import { entrySettings } from '../shared/entrySettings';
import { callerReader } from '../shared/fields/caller';
import { readRegistry } from '../shared/fields/registry';
import { showHints } from '../shared/hints';
import { openGuard } from '../shared/openGuard';
import { perItem } from '../shared/perItem';
import { registryHints } from '../shared/registryHints';
import { REFUSED_OR_NOT, routeAnswers, type Routed } from '../shared/routeAnswers';
import { takeProposals } from './takeProposals';

export async function validate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openGuard(context);
	const settings = { ...(await readRegistry(context, guard)), ...entrySettings(context, guard) };
	const limits = settings.registry.sizeLimits;
	const callerOf = callerReader(context);
	const bare = context.getNodeParameter('inputHolds', 0) === 'arguments';
	const toolOf = perItem(context, ['tool'], (index) =>
		bare ? String(context.getNodeParameter('tool', index)) : undefined,
	);
	const field = context.getNodeParameter('options.inputField', 0, '') as string;
	const path = field
		.trim()
		.split(/[.[\]]/)
		.filter(Boolean);

	const deliveries: Delivery[] = [];
	const origins: Array<Omit<Routed, 'answer'>> = [];
	for (const [index, { json, binary }] of context.getInputData().entries()) {
		const { proposals, rest } = takeProposals(json, path, { limits, tool: toolOf(index) });
		const bound = callerOf(index);
		for (const proposal of proposals) {
			deliveries.push({ proposal, ...bound });
			origins.push({ item: { json: rest, binary }, from: [index] });
		}
	}
	const answers = await validateCalls(guard, settings, deliveries);
	showHints(context, 'info', () => registryHints(settings.registry));
	const routed = answers.map((answer, i) => ({ answer, ...origins[i] }));
	return routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}
