import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { INodeParameters } from 'n8n-workflow';
import type { Credential, WorkflowJson } from './workflow';

export interface TemplateValues {
	/** By the credential's name in the template, or else by its type. */
	credentials?: Record<string, Credential>;
	/** Text to replace everywhere: a placeholder URL, an address, a sub-workflow's placeholder id. */
	replace?: Record<string, string>;
	/** Parameters to set, by node name. */
	parameters?: Record<string, INodeParameters>;
	errorWorkflow?: string;
	/** Leaves trigger paths as they are, where they would otherwise get a random suffix. */
	keepPaths?: boolean;
	/** Keeps the template's own alert. Its poll would otherwise send mail in the middle of a later scene. */
	keepAlert?: boolean;
}

const ALERT_NODES = ['A Call Ended Unknown', 'Tell Someone', 'Note: Alert'];

/** A template file, with what a user would fill in after importing it. */
export function loadTemplate(file: string, values: TemplateValues = {}): WorkflowJson {
	const replacements = Object.entries(values.replace ?? {});
	const template: WorkflowJson = JSON.parse(readFileSync(file, 'utf8'), (_key, value: unknown) =>
		typeof value === 'string'
			? replacements.reduce((text, [from, to]) => text.replaceAll(from, () => to), value)
			: value,
	);

	if (!values.keepAlert) {
		template.nodes = template.nodes.filter(({ name }) => !ALERT_NODES.includes(name));
		delete template.connections[ALERT_NODES[0]];
	}

	for (const [name, parameters] of Object.entries(values.parameters ?? {})) {
		const target = template.nodes.find((node) => node.name === name);
		if (!target) throw new Error(`${file} has no node named "${name}"`);
		Object.assign(target.parameters, parameters);
	}

	const suffix = randomUUID().slice(0, 8);
	for (const node of template.nodes) {
		const slots = node.credentials ?? {};
		for (const [type, { name }] of Object.entries(slots)) {
			const given = values.credentials?.[name] ?? values.credentials?.[type];
			if (!given) throw new Error(`"${node.name}" needs the credential "${name}" (${type})`);
			slots[type] = { id: given.id, name: given.name };
		}
		if (!node.webhookId || values.keepPaths) continue;
		node.webhookId = randomUUID();
		const { path } = node.parameters;
		if (!path) continue;
		node.parameters.path = `${path}-${suffix}`;
		for (const { parameters } of template.nodes) {
			const options = parameters.options as INodeParameters | undefined;
			if (options?.inboxPath === path) options.inboxPath = node.parameters.path;
		}
	}

	if (values.errorWorkflow)
		template.settings = { ...template.settings, errorWorkflow: values.errorWorkflow };
	return template;
}
