import { checkToldApart } from '../../../n8n/tools/checkSetUp';
import { ownRegistry } from '../../../n8n/tools/ownRegistry';

function isRefused(expression: string, knowsSender: boolean) {
	const node = { name: 'Send', type: 'any', parameters: { text: `={{ ${expression} }}` } };
	const own = { name: 'Send', node, description: '', schema: { type: 'object' } };
	const { tools } = ownRegistry([own], { readOnly: [], runOnce: ['Send'], askFirst: [] });
	try {
		checkToldApart(tools.get('Send')!, node, knowsSender);
		return false;
	} catch (error) {
		return (error as Error).message.includes('do not tell its calls apart');
	}
}

test.each([
	["$('Telegram').item.json.message.chat.id", false],
	['$json.sessionId', false],
	["$('WhatsApp').first().json.messages[0].from", false],
	['$json.message.text', true],
	['$json.user.note', true],
	['$json.sessionId + $json.chatInput', true],
])('a run-once tool that reads %s is refused for a known sender: %s', (expression, refused) => {
	expect([isRefused(expression, true), isRefused(expression, false)]).toEqual([refused, true]);
});
