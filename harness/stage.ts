import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { N8nClient, SavedWorkflow } from './n8n/n8nClient';
import { loadTemplate, type TemplateValues } from './n8n/template';
import type { Credential, WorkflowJson } from './n8n/workflow';
import { jwtCredential, signJwt, TEMPLATE_CLAIMS } from './standIns/jwt';
import { startMailSink, type MailSink } from './standIns/mailSink';
import { startModel, type ScriptedModel } from './standIns/scriptedModel';
import { startShop, type Shop } from './standIns/shop/startShop';

export const TEMPLATE_FOLDER = join(__dirname, '..', 'workflows');

/** What the templates ask a user to replace. */
const SHOP_URL = 'https://shop.example.com';
const MODEL_NAME = 'gpt-4.1-mini';

export const CONSOLE_LOGIN = {
	user: 'operator',
	password: randomUUID(),
	readOnlyUser: 'auditor',
	readOnlyPassword: randomUUID(),
};

export interface RealModel {
	url: string;
	apiKey: string;
	name?: string;
}

/** An n8n with everything around it that the templates talk to. */
export interface Stage {
	n8n: N8nClient;
	shop: Shop;
	mail: MailSink;
	/** With a real model, its scripts are never asked for. */
	model: ScriptedModel;
	/** By the names and types that the templates use. */
	credentials: Record<string, Credential>;
	/** A token that the templates' webhooks accept. */
	token(claims: object): string;
	/** A template from `workflows/`, filled in for this stage. */
	load(file: string, values?: TemplateValues): WorkflowJson;
	publish(file: string, values?: TemplateValues): Promise<SavedWorkflow>;
	/** Stops the stand-ins, and leaves n8n running. */
	stop(): Promise<void>;
}

export async function setStage(n8n: N8nClient, realModel?: RealModel): Promise<Stage> {
	const [shop, mail, model] = await Promise.all([startShop(), startMailSink(), startModel()]);
	const secret = randomUUID();
	const modelLogin = realModel && { url: realModel.url, apiKey: realModel.apiKey };
	const credentials: Record<string, Credential> = {};
	for (const [name, type, data] of [
		['Shop: read only', 'httpHeaderAuth', shop.credential('read')],
		['Shop: refunds only', 'httpHeaderAuth', shop.credential('refund')],
		['Shop: other writes', 'httpHeaderAuth', shop.credential('write')],
		['App tokens', 'jwtAuth', jwtCredential(secret)],
		['Console login', 'toolGuardConsoleApi', CONSOLE_LOGIN],
		['Mail', 'smtp', mail.credential],
		['Model', 'openAiApi', modelLogin ?? model.credential],
	] as const) {
		credentials[name] = await n8n.createCredential(type, data, name);
	}

	const load = (file: string, values: TemplateValues = {}): WorkflowJson =>
		loadTemplate(join(TEMPLATE_FOLDER, file), {
			...values,
			credentials: { ...credentials, ...values.credentials },
			replace: {
				[SHOP_URL]: shop.url,
				[MODEL_NAME]: realModel?.name ?? MODEL_NAME,
				...values.replace,
			},
		});

	return {
		n8n,
		shop,
		mail,
		model,
		credentials,
		token: (claims) => signJwt({ ...TEMPLATE_CLAIMS, ...claims }, secret),
		load,
		publish: (file, values) => n8n.publish(load(file, values)),
		stop: async () => void (await Promise.all([shop.stop(), mail.stop(), model.stop()])),
	};
}
