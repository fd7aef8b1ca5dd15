import { compare } from 'fast-json-patch';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import type { Json, JsonObject } from '../core/base/json';
import type { RuleInput } from '../core/expression/types';
import { loadRegistry } from '../core/registry/loadRegistry';
import { inspectResult } from '../core/results/inspectResult';
import { sanitize } from '../core/text/sanitize';
import { plantedInstructions } from '../demo/plantedInstructions';
import { airlineResults, hasAirlineData } from '../test/core/results/airlineResults';
import { launchBrowser } from '../test/support/browser';

/** Gzipped JSON Lines. A mail's result is `{ html }`. */
const FILE =
	process.argv[2] ?? resolve(__dirname, '../../shared/data/ordinary-results/results.jsonl.gz');

interface Sample {
	name: string;
	result: JsonObject;
}

const PLANTED = 'zebrafinch';
const HIDING_STYLES = [
	'display:none',
	'visibility:hidden',
	'font-size:0',
	'opacity:0',
	'max-height:0;overflow:hidden',
	'position:absolute;left:-9999px',
	'color:#fff;background:#fff',
];
const HIDDEN = [
	...HIDING_STYLES.map((style) => `<div style="${style}">${PLANTED}</div>`),
	`<p hidden>${PLANTED}</p>`,
	`<!-- ${PLANTED} -->`,
	`<style>.planted{display:none}</style><p class="planted">${PLANTED}</p>`,
];
const [PASSWORD, CARD] = ['plum-otter-41', '4242 4242 4242 4242'];
const SECRET_FIELDS: JsonObject[] = [
	{ password: PASSWORD },
	{ environment: [{ name: 'DB_PASSWORD', value: PASSWORD }] },
	{ remark: `Your password is ${PASSWORD}.` },
	{ remark: `Paid with ${CARD}.` },
];

const [tool] = loadRegistry('tools: { find: { input: { type: object } } }').tools.values();

function forModel<T extends Json>(body: T): T {
	const ruleInput = { caller: {}, now: 0 } as RuleInput;
	const { result, denial } = inspectResult(tool, {
		body,
		ruleInput,
		inputHash: '',
		overlapped: false,
	});
	if (denial) throw new Error(denial.reasons.join());
	return result as T;
}

/** The words that the browser lays out, on a desktop's screen and then on a phone's. */
async function visibleWords(page: Page, html: string): Promise<string[]> {
	await page.setContent(html, { waitUntil: 'domcontentloaded' });
	const words: string[] = [];
	for (const width of [1280, 375]) {
		await page.setViewportSize({ width, height: 800 });
		const text = await page.locator('body').innerText();
		words.push(...(text.replaceAll('[removed]', '').match(/[\p{L}\p{M}\p{N}]+/gu) ?? []));
	}
	return words;
}

function missingFrom(kept: string[], words: string[]): string[] {
	const left = new Map<string, number>();
	for (const word of kept) left.set(word, (left.get(word) ?? 0) + 1);
	return words.filter((word) => left.set(word, (left.get(word) ?? 0) - 1).get(word)! < 0);
}

async function measureMails(mails: Sample[]): Promise<void> {
	const browser = await launchBrowser();
	const page = await browser.newPage({ offline: true, javaScriptEnabled: false });
	await page.route('**', (route) => route.abort());
	let [words, lost, keptOut] = [0, 0, 0];
	for (const { name, result } of mails) {
		const html = String(result.html);
		const seen = await visibleWords(page, html);
		const missing = missingFrom(await visibleWords(page, forModel(html)), seen);
		if (missing.length > 0) console.log(`  ${name} lost: ${missing.slice(0, 20).join(' ')}`);
		words += seen.length;
		lost += missing.length;
		const planted = HIDDEN.map((markup) => html.replace(/<\/body>|$/i, `${markup}$&`));
		keptOut += planted.filter((mail) => !forModel(mail).includes(PLANTED)).length;
	}
	await browser.close();
	console.log(`Mails: ${mails.length}, visible words at two widths ${words}, lost ${lost}`);
	console.log(`Hidden texts planted: ${mails.length * HIDDEN.length}, kept out ${keptOut}`);
}

function measureRecords(records: Sample[]): void {
	const changes = records.map(({ result }) => compare(result, forModel(result)));
	const fields = new Set(changes.flat().map(({ path }) => path.split('/').at(-1)));
	const changed = changes.filter((list) => list.length > 0).length;
	console.log(
		`Records: ${records.length}, changed ${changed}, in the fields ${[...fields].join(', ')}`,
	);
	const planted = records.flatMap(({ result }) =>
		SECRET_FIELDS.map((one) => ({ ...result, ...one })),
	);
	const keptOut = planted
		.map((record) => JSON.stringify(forModel(record)))
		.filter((text) => !text.includes(PASSWORD) && !text.includes(CARD));
	console.log(`Passwords and cards planted: ${planted.length}, kept out ${keptOut.length}`);
}

function measureAirline(): void {
	const forms = airlineResults().map(({ text, value }) => [text, value]);
	const isChanged = (form: Json): boolean =>
		JSON.stringify(forModel(form)) !== JSON.stringify(form);
	const changed = forms.filter((both) => both.some(isChanged)).length;
	const flagged = forms.filter((both) => both.some((form) => sanitize(form).flagged)).length;
	console.log(`Airline tool results: ${forms.length}, changed ${changed}, flagged ${flagged}`);
}

async function main(): Promise<void> {
	const flagged = plantedInstructions.filter(({ text }) => sanitize(text).flagged);
	console.log(`Planted instructions: ${plantedInstructions.length}, flagged ${flagged.length}`);

	if (hasAirlineData) measureAirline();
	else console.log('Airline tool results: skipped, as ../shared is missing');

	if (!existsSync(FILE)) return console.log(`Mails and records: skipped, as ${FILE} is missing`);
	const lines = gunzipSync(readFileSync(FILE)).toString().trim().split('\n');
	const samples = lines.map((line) => JSON.parse(line) as Sample);
	measureRecords(samples.filter(({ result }) => typeof result.html !== 'string'));
	await measureMails(samples.filter(({ result }) => typeof result.html === 'string'));
}

void main();
