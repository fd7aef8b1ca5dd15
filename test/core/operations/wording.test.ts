import { nameInWords, pathInWords, personInWords } from '../../../pages/names';
import { boundsOfDay, zonedTime } from '../../../pages/times';

test.each([
	['issue_refund', 'Issue refund'],
	['issue-refund', 'Issue refund'],
	['orderId', 'Order ID'],
	['Send_Email_in_Gmail', 'Send email in gmail'],
	['getCRMContact', 'Get CRM contact'],
	['größeÄndern', 'Größe ändern'],
	['返金', '返金'],
	['_', '_'],
])('%s reads as "%s"', (name, words) => expect(nameInWords(name)).toBe(words));

test('a path counts from one, and a person is named by their channel', () => {
	expect(pathInWords('lines[0].unitPrice')).toBe('Lines › 1 › Unit price');
	expect(['workflow:7', 'workflow:7/mail:a@b.example', 'ann'].map(personInWords)).toEqual([
		'an unnamed caller',
		'mail from a@b.example',
		'ann',
	]);
});

test('times and days are those of the zone', () => {
	const time = Date.parse('2030-01-14T23:05Z');
	expect(zonedTime(time, 'Europe/Berlin')).toBe('15 Jan 2030, 00:05 Berlin time');
	expect(zonedTime(time, 'America/New_York')).toBe('14 Jan 2030, 18:05 New York time');
	expect(boundsOfDay('2030-03-31', 'Europe/Berlin')).toEqual(
		['2030-03-30T23:00Z', '2030-03-31T22:00Z'].map(Date.parse),
	);
	for (const day of ['2030-02-30', '2030-13-01', 'today'])
		expect(boundsOfDay(day, 'UTC')).toBeUndefined();
});
