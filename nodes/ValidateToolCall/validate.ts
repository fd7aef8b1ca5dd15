import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { mapInSlices, validateCalls, type Delivery } from '../../core';
import { entrySettings } from '../shared/entrySettings';
import { readRegistry } from '../shared/fields/registry';
import { showHints, showWiringHints } from '../shared/hints';
import { openGate } from '../shared/openGate';
import { proposalReader } from '../shared/proposalReader';
import { registryHints } from '../shared/registryHints';
import { REFUSED_OR_NOT, routeAnswers, type Routed } from '../shared/routeAnswers';

export async function validate(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	showWiringHints(context);
	const guard = await openGate(context);
	const settings = { ...(await readRegistry(context, guard)), ...entrySettings(context, guard) };
	const proposedIn = proposalReader(context, settings.registry);

	const deliveries: Delivery[] = [];
	const origins: Array<Omit<Routed, 'answer'>> = [];
	await mapInSlices(context.getInputData().keys(), (index) => {
		const proposed = proposedIn(index);
		for (const delivery of proposed.deliveries()) {
			deliveries.push(delivery);
			origins.push({ item: proposed.rest, from: [index] });
		}
	});
	const answers = await validateCalls(guard, settings, deliveries);
	const source = context.getNodeParameter('registrySource', 0);
	showHints(context, 'info', () => registryHints(settings.registry, source));
	const routed = answers.map((answer, i) => ({ answer, ...origins[i] }));
	return await routeAnswers(context, guard, routed, REFUSED_OR_NOT);
}
