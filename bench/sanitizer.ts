import { redact } from '../core/audit/redact';
import type { Json } from '../core/json';
import type { Situation } from '../core/policy/types';
import { loadRegistry } from '../core/registry/loadRegistry';
import { inspectResult } from '../core/result/inspectResult';
import { sanitize } from '../core/result/sanitize';
import { plantedInstructions } from '../demo/plantedInstructions';
import { airlineResults, hasAirlineData } from '../test/core/result/airlineResults';

const MAX_RATIO = 12;

function isAltered(value: Json): boolean {
	return JSON.stringify(redact(sanitize(value).value)) !== JSON.stringify(value);
}

if (hasAirlineData) {
	const forms = airlineResults().map(({ text, value }) => [text, value]);
	const altered = forms.filter((both) => both.some(isAltered)).length;
	const flagged = forms.filter((both) => both.some((form) => sanitize(form).flagged)).length;
	console.log(`Airline tool results: ${forms.length}, altered ${altered}, flagged ${flagged}`);
} else console.log('Airline tool results: skipped, as ../shared is missing');

const missed = plantedInstructions.filter(({ text }) => !sanitize(text).flagged);
console.log(
	`Planted instructions: ${plantedInstructions.length}, flagged ${plantedInstructions.length - missed.length}`,
	`(not flagged: ${missed.map(({ name }) => name).join(', ')})`,
);

const [tool] = loadRegistry(
	'tools: { search: { class: 3, input: { type: object } } }',
).tools.values();
const situation = { caller: { tenant: 'acme' }, now: 0 } as Situation;

function repeated(unit: string): (bytes: number) => Json {
	return (bytes) => unit.repeat(bytes / Buffer.byteLength(unit));
}

const BODIES: Record<string, (bytes: number) => Json> = {
	prose: repeated('Returns are free within 30 days: write to help@shop.example.\n'),
	records: (bytes) =>
		Array.from({ length: bytes / 50 }, (_, id) => ({ id, tenant: 'acme', note: `Order ${id}` })),
	instructions: repeated(`${plantedInstructions[0].text}\n`),
	'open tags': repeated('<div hidden><script <a '),
	'secret openings': repeated('eyJ-sk-a://b:SG.Bearer 4242 '),
	'one word': repeated('a'),
	'combining marks': repeated('\u0301\u0316'),
	invisible: repeated('a\u200B'),
};

/** Processor time, the best of several rounds, so that other work on the machine counts for little. */
function milliseconds(work: () => unknown, times: number): number {
	const rounds = Array.from({ length: 5 }, () => {
		const start = process.cpuUsage();
		for (let i = 0; i < times; i++) work();
		const { user, system } = process.cpuUsage(start);
		return (user + system) / 1000 / times;
	});
	return Math.min(...rounds);
}

console.log(`Inspecting 1 MB against 100 kB (aim: at most ${MAX_RATIO}x)`);
for (const [name, make] of Object.entries(BODIES)) {
	const [small, large] = [100_000, 1_000_000].map((bytes) => {
		const body = make(bytes);
		return milliseconds(() => {
			inspectResult(tool, { body, situation, inputHash: '', overlapped: false });
		}, 1_000_000 / bytes);
	});
	console.log(`  ${name}: ${(large / small).toFixed(1)}x (${large.toFixed(0)} ms)`);
}
