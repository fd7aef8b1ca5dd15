import { setStage } from '../../harness/stage';
import { playScene, type Story } from '../../demo/story';
import { sharedN8n } from '../support/sharedN8n';

/** Tests a story of the demo: each scene's decision, and its effects in the shop's ledger. */
export function testStory(story: Story) {
	test(`demo: ${story.title}`, async () => {
		const stage = await setStage(sharedN8n());
		try {
			const scenes = await story.setUp(stage);
			expect(scenes).not.toEqual([]);
			for (const scene of scenes) {
				const { decision, effects } = await playScene(stage, scene);
				expect([scene.title, { decision, effects }]).toEqual([scene.title, scene.expected]);
			}
		} finally {
			await stage.stop();
		}
	});
}
