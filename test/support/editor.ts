import type { Browser, Locator, Page } from 'playwright-core';
import type { Connection } from '../../harness/n8n/n8nClient';
import { openEditor } from './browser';

/** Does in n8n's editor what a user does there. */
export class Editor {
	constructor(readonly page: Page) {}

	static async open(browser: Browser, n8n: Connection, workflowId = 'new') {
		const page = await openEditor(browser, n8n, `/workflow/${workflowId}`);
		// The list of nodes loads after the canvas. Until then, a Tool plus opens the wrong list.
		await page.locator('aside[class*=nodeCreatorScrim]').waitFor({ state: 'attached' });
		return new Editor(page);
	}

	part(testId: string, within: Page | Locator = this.page) {
		return within.locator(`[data-test-id="${testId}"]`);
	}

	node(name: string) {
		return this.page.locator(`[data-test-id=canvas-node][data-node-name="${name}"]`);
	}

	/** Imports onto an empty canvas, as "Import from File" does. */
	async import(json: string) {
		await this.part('canvas-plus-button').first().waitFor();
		const file = { name: 'workflow.json', mimeType: 'application/json', buffer: Buffer.from(json) };
		await this.part('workflow-import-input').setInputFiles(file);
		await this.part('canvas-plus-button').first().waitFor({ state: 'hidden' });
		await this.fit();
	}

	/** Quicker by far than loading the editor again. */
	async clear() {
		await this.page.keyboard.press('ControlOrMeta+a');
		await this.page
			.locator('.vue-flow__node:not(.selected)')
			.first()
			.waitFor({ state: 'detached' });
		await this.page.keyboard.press('Delete');
		await this.part('canvas-plus-button').first().waitFor();
	}

	/** The id of the execution that the Execute Workflow button starts. */
	async execute(): Promise<string> {
		const started = this.page.waitForResponse(/\/rest\/workflows\/[^/]+\/run$/);
		await this.part('execute-workflow-button').click();
		return (await (await started).json()).data.executionId;
	}

	async fit() {
		await this.part('zoom-to-fit').click();
	}

	/** Clicks the plus on a node's connector, such as `outputs/main/1` or `inputs/ai_tool/0`. */
	async plus(node: string, connector = 'outputs/main/0') {
		await this.fit();
		const handle = this.page.locator(`[data-node-name="${node}"][data-handleid="${connector}"]`);
		await this.part('canvas-handle-plus', handle).click();
	}

	/** In the open list of nodes. `then` is the action or button that a community node shows next. */
	async pick(search: string, name: string, then?: string) {
		await this.part('node-creator-search-bar').last().fill(search);
		await this.part('node-creator-item-name').getByText(name, { exact: true }).click();
		if (then) await this.part('node-creator').getByText(then, { exact: true }).click();
	}

	async openPanel(name: string) {
		await this.node(name).dblclick();
		await this.part('node-parameters').waitFor();
	}

	async closePanel() {
		await this.part('ndv-close-button').click();
		await this.part('node-parameters').waitFor({ state: 'hidden' });
	}

	field(path: string) {
		return this.part('ndv').locator(`[data-parameter-path="parameters.${path}"]`);
	}

	async fill(path: string, text: string) {
		const box = this.field(path).getByRole('textbox');
		await box.fill(text);
		await box.blur();
	}

	async choose(path: string, option: string) {
		// A list takes no click while it loads.
		await this.field(path).locator('input:enabled').first().waitFor({ state: 'attached' });
		await this.field(path).getByPlaceholder('Loading').waitFor({ state: 'detached' });
		await this.field(path).click();
		await this.page.getByRole('option', { name: option }).first().click();
	}

	async toggle(path: string) {
		await this.field(path).locator('.el-switch, button[role=switch]').click();
	}

	async press(button: string) {
		await this.part('ndv').getByRole('button', { name: button }).last().click();
	}
}
