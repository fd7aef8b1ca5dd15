import type { INodeParameters } from 'n8n-workflow';
import type { Stage } from '../../harness/stage';
import type { Played, Story } from '../story';

/** The decision is read from the mail that the auditor gets. */
async function report(stage: Stage, verifyLog: INodeParameters = {}): Promise<Played> {
	const { n8n, mail } = stage;
	const earlier = new Set(mail.mails);
	const parameters = { 'Verify Log': verifyLog };
	const { error } = await n8n.run(stage.load('audit-report.json', { parameters }));
	if (error) throw new Error(error);
	const { text } = await mail.awaitMail(
		(one) => !earlier.has(one) && one.to.includes('audit@example.com'),
	);
	const decision = text.startsWith('The audit log is sound') ? 'sound' : 'damaged';
	return { proposal: `(no call) ${text.split(/\r?\n/)[0]}`, decision };
}

export const auditReport: Story = {
	title: 'The weekly audit report',
	setUp: async (stage) => [
		{
			title: 'The log verifies, and the report is mailed',
			expected: { decision: 'sound', effects: [] },
			play: () => report(stage),
		},
		{
			title: 'The log does not reach the head that the auditor kept',
			expected: { decision: 'damaged', effects: [] },
			play: () =>
				report(stage, { expectedHead: JSON.stringify({ seq: 1e9, mac: '0'.repeat(64) }) }),
		},
	],
};
