import { redact } from '../core/audit/redact';
import type { Json } from '../core/json';
import { sanitize } from '../core/result/sanitize';
import { plantedInstructions } from '../demo/plantedInstructions';
import { airlineResults, hasAirlineData } from '../test/core/result/airlineResults';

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
