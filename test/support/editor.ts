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

	/** Presses Execute Step in the open panel, and gives the execution's id. */
	async step(): Promise<string> {
		const started = this.page.waitForResponse(/\/rest\/workflows\/[^/]+\/run$/);
		await this.part('node-execute-button', this.part('ndv')).first().click();
		const { executionId } = (await (await started).json()).data;
		await this.part('ndv-data-container', this.part('output-panel')).waitFor();
		return executionId;
	}

	/** Gives a function that says how many clicks there have been since. */
	async countClicks() {
		let clicks = 0;
		await this.page.exposeFunction('countClick', () => clicks++);
		await this.page.evaluate('addEventListener("pointerdown", () => countClick(), true)');
		return () => clicks;
	}

	handle(node: string, connector: string) {
		return this.page.locator(`[data-node-name="${node}"][data-handleid="${connector}"]`);
	}

	async #centre(part: Locator) {
		await part.hover({ force: true });
		const { x, y, width, height } = (await part.boundingBox())!;
		return [x + width / 2, y + height / 2] as const;
	}

	async wire(from: Locator, to: Locator) {
		await this.fit();
		await from.hover({ trial: true });
		const [end, start] = [await this.#centre(to), await this.#centre(from)];
		await this.page.mouse.move(...start);
		await this.page.mouse.down();
		await this.page.mouse.move(...end, { steps: 5 });
		await this.page.mouse.up();
	}

	async deleteWire(from: string, to: string) {
		const between = `[data-source-node-name="${from}"][data-target-node-name="${to}"]`;
		const wire = this.page.locator(`[data-test-id=edge]${between}`);
		await this.fit();
		// The button stays at the wire's middle, which may be under a node.
		const label = this.page.locator(`[data-test-id=edge-label]${between}`);
		await label.dispatchEvent('mouseenter');
		await this.part('delete-connection-button', label).dispatchEvent('click');
		await wire.waitFor({ state: 'detached' });
	}

	/** Renames the node whose panel is open. */
	async rename(name: string) {
		await this.part('inline-edit-preview', this.part('ndv')).first().click();
		const box = this.part('inline-edit-input', this.part('ndv')).first();
		await box.fill(name);
		await box.press('Enter');
		await this.node(name).waitFor({ state: 'attached' });
	}

	workflowId() {
		return /workflow\/([^/?]+)/.exec(this.page.url())![1];
	}

	/** From the open panel, whether or not there is a credential of that type already. */
	async newCredential() {
		const first = this.part('node-credentials-empty-state').getByRole('button').last();
		await first.or(this.part('node-credentials-select')).first().waitFor();
		if (await first.isVisible()) return await first.click();
		await this.part('node-credentials-select').click();
		await this.part('node-credentials-select-item-new').click();
	}

	async pickCredential(name: string) {
		await this.part('node-credentials-select').click();
		await this.page.getByRole('option', { name }).click();
	}

	async closeCredential() {
		const form = this.part('editCredential-modal');
		await form
			.getByText('Connection tested successfully')
			.or(this.page.getByText('Credential successfully created'))
			.first()
			.waitFor();
		if (await form.isVisible()) await form.getByRole('button', { name: /close/i }).first().click();
		await form.waitFor({ state: 'hidden' });
	}

	async fit() {
		await this.part('zoom-to-fit').click();
	}

	/** Clicks the plus on a node's connector, such as `outputs/main/1` or `inputs/ai_tool/0`. */
	async plus(node: string, connector = 'outputs/main/0') {
		await this.fit();
		await this.part('canvas-handle-plus', this.handle(node, connector)).click();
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

	/** As a user does, and unlike `fill`, it clicks into the field first. */
	async type(path: string, text: string) {
		await this.field(path).getByRole('textbox').click();
		await this.fill(path, text);
	}

	/** Presses ✨ beside a field. */
	async leaveToModel(path: string) {
		const button = '[data-test-id="from-ai-override-button"]';
		await this.field(path)
			.locator(`xpath=ancestor::*[.//*[@data-test-id="from-ai-override-button"]][1]`)
			.locator(button)
			.first()
			.click();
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

	async press(button: string | RegExp) {
		await this.part('ndv').getByRole('button', { name: button }).last().click();
	}
}
