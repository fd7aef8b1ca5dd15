import type { Store } from '../model/store';
import { readStops, STOP_SCOPES } from '../state/stops';
import type { Totals } from './callCounts';

type Sample = [labels: Record<string, string>, value: number];

function family(name: string, type: 'counter' | 'gauge', help: string, samples: Sample[]): string {
	const escaped = (value: string): string =>
		value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');
	const lines = samples.map(([labels, value]) => {
		const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escaped(text)}"`);
		return `tool_guard_${name}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${value}\n`;
	});
	return `# HELP tool_guard_${name} ${help}\n# TYPE tool_guard_${name} ${type}\n${lines.join('')}`;
}

/** In Prometheus's text format. All of it is read from the store, so every worker gives the same. */
export async function metrics(store: Store, rowsBehind: number): Promise<string> {
	const totals = ((await store.read('callCounts', 'totals')) ?? {}) as Totals;
	const calls = Object.entries(totals).flatMap(([tool, tally]) =>
		Object.entries(tally).map(([outcome, count]): Sample => [
			{ tool: tool.replace(/^=/, ''), outcome },
			count,
		]),
	);
	const stops = await readStops(store);
	const gauge = (name: string, help: string, value: number): string =>
		family(name, 'gauge', help, [[{}, value]]);
	return [
		family('calls_total', 'counter', 'Calls that have reached an outcome.', calls),
		gauge(
			'unknown_calls',
			'Calls whose outcome nobody knows.',
			await store.count('claim', 'unknown'),
		),
		gauge(
			'pending_approvals',
			'Requests that wait for a person.',
			await store.count('approval', 'pending'),
		),
		family(
			'stops',
			'gauge',
			'Stop switches that are on.',
			STOP_SCOPES.map((scope) => [{ scope }, stops.filter((stop) => stop.scope === scope).length]),
		),
		family('audit_rows_total', 'counter', 'Rows ever written to the audit log.', [
			[{}, (await store.auditBounds()).head.seq],
		]),
		gauge('store_bytes', 'The size of the store.', await store.size()),
		gauge('audit_rows_behind', 'Rows that these figures do not count yet.', rowsBehind),
	].join('');
}
