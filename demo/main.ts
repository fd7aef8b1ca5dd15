import { parseArgs } from 'node:util';
import { messageOf } from '../core/base/errors';
import { owner } from '../harness/n8n/owner';
import { startN8n } from '../harness/n8n/startN8n';
import { CONSOLE_LOGIN, setStage, type RealModel, type Stage } from '../harness/stage';
import { stories } from './stories';
import { CONSOLE_PATH } from './stories/console';
import { playScene, type Scene } from './story';

function realModel(): RealModel | undefined {
	const { OPENAI_BASE_URL: url, OPENAI_API_KEY: apiKey, OPENAI_MODEL: name } = process.env;
	if (!url && !apiKey) return undefined;
	return { url: url || 'https://api.openai.com/v1', apiKey: apiKey || 'none', name };
}

const listed = (effects: string[]): string => effects.join(', ') || 'no effect';

/** Prints the scene, and tells whether it went as expected. */
async function show(stage: Stage, scene: Scene, links: string[]): Promise<boolean> {
	console.log(`  ${scene.title}`);
	try {
		const { proposal, decision, effects, link, asExpected } = await playScene(stage, scene);
		console.log(`    ${proposal} → ${decision} → ${listed(effects)}`);
		if (link) links.push(link);
		if (asExpected) return true;
	} catch (error) {
		console.log(`    ${messageOf(error)}`);
	}
	console.log(`    EXPECTED ${scene.expected.decision} → ${listed(scene.expected.effects)}`);
	return false;
}

async function playAll(stage: Stage): Promise<{ wrong: number; links: string[] }> {
	const results: boolean[] = [];
	const links: string[] = [];
	for (const story of stories) {
		console.log(`\n${story.title}`);
		for (const scene of await story.setUp(stage)) results.push(await show(stage, scene, links));
	}
	const wrong = results.filter((asExpected) => !asExpected).length;
	console.log(`\n${results.length - wrong} scenes as expected, ${wrong} not`);
	return { wrong, links };
}

async function main(): Promise<number> {
	const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
	const model = realModel();
	console.log(`Starting n8n, the sample shop and ${model ? model.url : 'a scripted model'}…`);
	const n8n = await startN8n();
	const interrupted = new Promise<number>((resolve) => {
		for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve(check ? 1 : 0));
	});
	const run = async (): Promise<number> => {
		const { wrong, links } = await playAll(await setStage(n8n, model));
		if (check) return wrong === 0 ? 0 : 1;
		const { user, password } = CONSOLE_LOGIN;
		console.log(
			`\nEvery call is in the console: ${n8n.url}/${CONSOLE_PATH} (${user}, ${password})`,
		);
		console.log(`Editor: ${n8n.url} (${owner.email}, ${owner.password})`);
		for (const link of links) console.log(`Waiting for your approval: ${link}`);
		console.log('Ctrl+C stops everything.');
		return await interrupted;
	};
	try {
		return await Promise.race([run(), interrupted]);
	} finally {
		await n8n.stop();
	}
}

main().then(
	(code) => process.exit(code),
	(error: unknown) => {
		console.error(messageOf(error));
		process.exit(2);
	},
);
