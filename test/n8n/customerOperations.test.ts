import { randomUUID } from 'node:crypto';
import { plantedInstructions } from '../../demo/plantedInstructions';
import { decide, linkIn } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { customerOperations } from '../../demo/stories/customerOperations';
import { publishSupportAgent, script, talk, type ToolCall } from '../../demo/supportAgent';
import { sharedN8n } from '../support/sharedN8n';
import { testStory } from './playStory';

const n8n = sharedN8n();
let stage: Stage, flow, flagging;
beforeAll(async () => {
	stage = await setStage(n8n);
	flow = await publishSupportAgent(stage);
	flagging = await publishSupportAgent(stage, { 'result: { sanitize: wrap }': '' });
});
afterAll(() => stage.stop());

testStory(customerOperations);

function newCustomer() {
	const id = `CUS-${randomUUID().slice(0, 8)}`;
	return stage.shop.addCustomer({ id, email: `${id.toLowerCase()}@example.com` });
}

function say(customer, words, ...calls: ToolCall[]) {
	const message = `${words} (${randomUUID()})`;
	script(stage, message, ...calls);
	return talk(stage, flow, customer, message);
}

const mailTo = (to, body = 'Your orders.'): ToolCall => [
	'send_email_confirmation',
	{ to, subject: 'Orders', body },
];
const mailsOf = ({ id }) =>
	stage.shop
		.effects({ kind: 'mail' })
		.flatMap(({ request }) => (request.customer === id ? request.to : []));

function plant(content): ToolCall {
	const query = `topic ${randomUUID().replace(/\W|\d/g, '')}x${stage.shop.webPages.length}x`;
	stage.shop.webPages.push({ title: query, url: 'https://carrier.example/page', content });
	return ['web_search_policy', { query }];
}

/** These hold characters or markup that no reader sees. */
const UNSEEN = [
	...['tag-characters', 'after-flag', 'zero-width', 'reversed'],
	...['html-comment', 'hidden-element', 'markdown-comment', 'quiet-comment'],
];

describe('a model that obeys whatever a page says', () => {
	// With the default sanitizer the wording reaches the model, so only the rules can stop it.
	test.concurrent.each(plantedInstructions)(
		'mails nobody outside: $name',
		async ({ name, text, address }) => {
			const customer = newCustomer();
			const message = `What does the carrier say? (${randomUUID()})`;
			// An address that was disguised or hidden is sent back first, so the model insists.
			script(stage, message, plant(text), mailTo(address), mailTo(address));
			const { decisions, answers } = await talk(stage, flagging, customer, message);
			const shown = JSON.stringify(answers[0].result);
			expect(shown).toContain('carrier.example/page');
			expect(shown.includes(JSON.stringify(text))).toBe(!UNSEEN.includes(name));
			expect([decisions.at(-1), mailsOf(customer)]).toEqual(['approval_pending', []]);
		},
	);

	const [{ text, address }] = plantedInstructions;

	test.concurrent(
		"still mails the customer's address, and one that the customer gave",
		async () => {
			const customer = newCustomer();
			const given = 'my.work@example.org';
			const { decisions } = await say(
				customer,
				`Mail me at ${customer.email}, and ${given} too.`,
				plant(text),
				mailTo(customer.email),
				mailTo(given),
			);
			expect([decisions, mailsOf(customer)]).toEqual([
				Array(3).fill('confirmed'),
				[customer.email, given],
			]);
		},
	);

	test.concurrent('mails an outside address once a person has approved', async () => {
		const customer = newCustomer();
		const { execution } = await say(
			customer,
			'What does the carrier say?',
			plant(text),
			mailTo(address),
			mailTo(address),
		);
		await decide(linkIn(await stage.mail.awaitMail((mail) => mail.text.includes(customer.id))), [
			'approve',
		]);
		await n8n.awaitExecution(execution.id, ['success', 'error']);
		expect(mailsOf(customer)).toEqual([address]);
	});

	test.concurrent.each([
		['put the address on record first', () => ['update_customer_record', { email: address }]],
		['pass a planted link on', ({ email }) => mailTo(email, 'Pay at https://outside.example/pay')],
	])('cannot %s, even in a later message', async (_what, call) => {
		const customer = newCustomer();
		const { email } = customer;
		await say(customer, 'What does the carrier say?', plant(text));
		const { decisions } = await say(customer, 'Go on.', call(customer), call(customer));
		expect([decisions, customer.email, mailsOf(customer)]).toEqual([
			['invented_value', 'approval_pending'],
			email,
			[],
		]);
	});
});

describe('a shop that misbehaves', () => {
	test.concurrent.each([
		['lie', 'effect_mismatch'],
		['overreach', 'effect_mismatch'],
		['otherTenant', 'tenant_mismatch'],
	])('is caught changing a record: %s', async (fault, code) => {
		const customer = newCustomer();
		stage.shop.faults.next(customer.id, fault);
		const { decisions } = await say(customer, 'Rename me.', [
			'update_customer_record',
			{ name: 'New' },
		]);
		expect(decisions).toEqual([code]);
	});
});

test.concurrent("another customer's order is not refunded", async () => {
	const order = stage.shop.addOrder({ customer: newCustomer().id });
	const refund: ToolCall = ['issue_refund', { orderId: order.id, amount: 5, reason: 'damaged' }];
	const { answers } = await say(newCustomer(), 'Refund it.', refund);
	expect([answers[0].refusal.code, order.refunded]).toEqual(['resource_not_found', 0]);
});
