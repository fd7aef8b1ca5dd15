import { mkdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Browser } from 'playwright-core';
import { startN8n } from '../harness/n8n/startN8n';
import { node, workflow } from '../harness/n8n/workflow';
import { deliver, refundRequest } from '../demo/refundFlow';
import { linkIn } from '../harness/reviewForm';
import { setStage, TEMPLATE_FOLDER, type Stage } from '../harness/stage';
import { launchBrowser } from '../test/support/browser';
import { Editor } from '../test/support/editor';
import { isOurs, nodeTypes } from '../test/support/nodeTypes';
import { sharedN8n } from '../test/support/sharedN8n';
import { TEMPLATE_FILES } from '../test/support/templates';

const DOCS_IMAGES = join(__dirname, '..', 'docs', 'images');
const KEPT_ADDRESS = { 'https://shop.example.com': 'https://shop.example.com' };
const WHOLE_FORM = '[data-test-id=node-parameters] .parameter-input-list-wrapper';
const MARGIN = 12;
/** Zooming and fading in signal no end. */
const SETTLE_MS = 1500;

/** Photographs the smallest rectangle around everything that `selector` finds. */
async function shoot({ page }: Editor, selector: string, path: string): Promise<void> {
	await page.mouse.move(0, 0);
	await page.waitForTimeout(SETTLE_MS);
	const found = await page.locator(selector).all();
	const boxes = (await Promise.all(found.map((part) => part.boundingBox()))).filter((box) => !!box);
	const x = Math.min(...boxes.map((box) => box.x)) - MARGIN;
	const y = Math.min(...boxes.map((box) => box.y)) - MARGIN;
	const width = Math.max(...boxes.map((box) => box.x + box.width)) + MARGIN - x;
	const height = Math.max(...boxes.map((box) => box.y + box.height)) + MARGIN - y;
	await page.screenshot({ path, clip: { x, y, width, height } });
	console.log(path);
}

async function shootCanvas(editor: Editor, path: string): Promise<void> {
	await editor.fit();
	await editor.page.locator('.vue-flow__pane').click({ position: { x: 5, y: 100 } });
	await shoot(editor, '.vue-flow__node, .vue-flow__node [class*=_description_]', path);
}

async function shootTemplate(editor: Editor, json: string, path: string): Promise<void> {
	await editor.import(json);
	await shootCanvas(editor, path);
	await editor.clear();
}

async function shootPanel(editor: Editor, name: string, path: string): Promise<void> {
	await editor.openPanel(name);
	await shoot(editor, WHOLE_FORM, path);
	await editor.closePanel();
}

async function shootReviewPage(browser: Browser, stage: Stage, path: string): Promise<void> {
	const { id: orderId } = stage.shop.addOrder();
	const message = `Order ${orderId}: I have sent the sofa back. Please refund 600.`;
	const args = { orderId, amount: 600, reason: 'customer_request' };
	stage.model.on(message, { output: { tool: 'issue_refund', arguments: args } });
	await deliver(stage, await stage.publish('refund.json'), refundRequest(message));
	const page = await browser.newPage({ viewport: { width: 760, height: 400 } });
	await page.goto(linkIn(await stage.mail.awaitMail()));
	await page.screenshot({ path, fullPage: true });
	console.log(path);
}

/** Takes the steps of docs/tutorial.md. */
async function shootTutorial(
	editor: Editor,
	stage: Stage,
	image: (name: string) => string,
): Promise<void> {
	const { page } = editor;
	await page.setViewportSize({ width: 1500, height: 1000 });
	const template = stage.load('everyday-mistakes.json');
	template.nodes = template.nodes.filter(
		({ name, type }) => !/Failure|stickyNote/.test(name + type),
	);
	template.connections = Object.fromEntries(
		Object.entries(template.connections).filter(([name]) => !name.includes('Failure')),
	);
	await editor.import(JSON.stringify(template));
	await shootCanvas(editor, image('tutorial-canvas'));
	// The chat takes a fixed share of the window.
	await page.setViewportSize({ width: 2000, height: 2600 });
	await page.getByRole('button', { name: 'Open chat' }).last().click();
	await editor.part('chat-input').fill('Cancel my appointment and deal with my mail');
	await page.keyboard.press('Enter');
	await page.locator('.chat-message-from-bot').getByText('Not done').waitFor();
	await shoot(editor, '.chat-message', image('tutorial-chat'));
	await editor.openPanel('Guard Tools');
	await editor.press('Add Rule');
	await editor.type('rules.rule[0].field', 'to');
	await editor.choose('rules.rule[0].comparison', 'Has an Address Outside');
	await editor.type('rules.rule[0].domains', 'example.com');
	await shoot(editor, '[data-test-id=fixed-collection-rules]', image('tutorial-rule'));
}

async function forDocs(browser: Browser, editor: Editor, stage: Stage): Promise<void> {
	const image = (name: string): string => join(DOCS_IMAGES, `${name}.png`);
	const refund = stage.load('refund-one-node.json', { keepPaths: true, replace: KEPT_ADDRESS });
	await shootTemplate(editor, JSON.stringify(refund), image('canvas'));
	await editor.page.setViewportSize({ width: 1700, height: 2200 });
	// A new order, so that the picture shows a first run on an n8n that has seen one.
	const replace = { 'A-1001': `A-${Date.now()}` };
	await editor.import(JSON.stringify(stage.load('first-guarded-tool.json', { replace })));
	await editor.execute();
	await editor.page.getByText('Workflow executed successfully').waitFor();
	await shootCanvas(editor, image('first-tool'));
	await shootTutorial(await Editor.open(browser, stage.n8n), stage, image);
	await shootReviewPage(browser, stage, image('review-page'));
}

async function everything(editor: Editor, stage: Stage, folder: string): Promise<void> {
	for (const file of TEMPLATE_FILES) {
		const json = await readFile(join(TEMPLATE_FOLDER, file), 'utf8');
		await shootTemplate(editor, json, join(folder, `${basename(file, '.json')}.png`));
	}
	const nodes = (await nodeTypes(stage.n8n)).filter(isOurs).map(({ name, displayName }, i) => ({
		...node(displayName, name, 1),
		position: [i * 400, 0],
	}));
	await editor.page.setViewportSize({ width: 1700, height: 1500 });
	await editor.import(JSON.stringify({ ...workflow('Every node'), nodes }));
	await shootCanvas(editor, join(folder, 'nodes.png'));
	for (const { name, type } of nodes) {
		await shootPanel(editor, name, join(folder, `${type.split('.')[1]}.png`));
	}
}

/** Writes the images of the docs or, with `--all FOLDER`, every template and every node's panel. */
async function main(): Promise<void> {
	const { all } = parseArgs({ options: { all: { type: 'string' } } }).values;
	await mkdir(all ?? DOCS_IMAGES, { recursive: true });
	const own = process.env.TOOL_GUARD_TEST_N8N ? undefined : await startN8n();
	const [stage, browser] = await Promise.all([setStage(own ?? sharedN8n()), launchBrowser()]);
	try {
		const editor = await Editor.open(browser, stage.n8n);
		await editor.page.setViewportSize({ width: 2200, height: 1300 });
		await (all ? everything(editor, stage, all) : forDocs(browser, editor, stage));
	} finally {
		await Promise.all([browser.close(), stage.stop(), own?.stop()]);
	}
}

void main();
