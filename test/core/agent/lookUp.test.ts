import { factsWanted } from '../../../core/agent/factsWanted';
import { lookUp } from '../../../core/agent/lookUp';
import { toolWith } from '../checks/ruleInputs';

const response = (statusCode: number) => ({
	returned: JSON.stringify([{ statusCode, statusMessage: '', headers: {}, body: { id: 1 } }]),
});
const noItem = 'There was an error: "The workflow did not return a response"';
const [absent, failed] = [{ facts: {} }, { failed: 'block' }];

test.each([
	['a record', response(200), { facts: { block: { id: 1 } } }],
	['404', response(404), absent],
	['410', response(410), absent],
	['no item', { returned: '[]' }, absent],
	['a workflow with no item', { unknown: noItem }, absent],
	['401', response(401), failed],
	['403', response(403), failed],
	['400', response(400), failed],
	['500', response(500), failed],
	['a lookup that could not be called', { argumentMismatch: 'id: Required' }, failed],
])('%s', async (_, reply, expected) => {
	expect(await lookUp(new Map([['block', 'record']]), async () => reply)).toEqual(expected);
});

test('state with no item is an empty list, so that a created record shows as a change', async () => {
	const looked = await lookUp(new Map([['tickets', 'state']]), async () => ({ returned: '[]' }));
	expect(looked).toEqual({ facts: { tickets: [] } });
});

test('the facts that a tool reads, and their shapes, come from its expressions', () => {
	const tool = toolWith({
		rules: [
			{ require: 'facts.order.total > 0 && size(facts.open) < 2 && "facts.none" != ""' },
			{ require: 'facts.notes.all(n, n.ok) && has(facts.block)' },
		],
		effect: { changes: { 'stock.count': 'before["shelf"].count' } },
	});
	expect(Object.fromEntries(factsWanted(tool, []))).toEqual({
		order: 'record',
		open: 'list',
		notes: 'list',
		block: 'any',
		stock: 'state',
		shelf: 'state',
	});
});
