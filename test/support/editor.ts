import type { Locator, Page } from 'playwright-core';

/** Does in n8n's editor what a user does there. */
export class Editor {
	constructor(readonly page: Page) {}

	part(testId: string, within: Page | Locator = this.page) {
		return within.locator(`[data-test-id="${testId}"]`);
	}

	node(name: string) {
		return this.page.locator(`[data-test-id=canvas-node][data-node-name="${name}"]`);
	}

	async importFile(file: string) {
		await this.part('canvas-plus-button').first().waitFor();
		await this.part('workflow-import-input').setInputFiles(file);
		await this.part('canvas-node').first().waitFor();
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

	async open(name: string) {
		await this.node(name).dblclick();
		await this.part('node-parameters').waitFor();
	}

	async close() {
		await this.part('ndv-close-button').click();
		await this.part('node-parameters').waitFor({ state: 'hidden' });
	}

	field(path: string) {
		return this.part('ndv').locator(`[data-parameter-path="parameters.${path}"]`);
	}

	/** Text that starts with "=" becomes an expression, as it does when it is typed. */
	async fill(path: string, text: string) {
		const box = this.field(path).getByRole('textbox');
		await box.fill(text);
		await box.blur();
	}

	async choose(path: string, option: string) {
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
