import { addresses } from '../../../core/expression/cel/addresses';

const [A, B] = ['a@acme.example', 'b@other.example'];

test.each([
	[`Ann Lee <${A}>, ${B}`, [A, B]],
	[` A@Acme.Example ;${B}; `, [A, B]],
	[`${A},\r\n${B}\n`, [A, B]],
	[`"Lee, Ann (Sales: EU)" <${A}>, Dr. Bo O'Neil (IT)<${B}>`, [A, B]],
	[`${A} (Ann Lee), <${B}> (Bo)`, [A, B]],
	[`"${A}" <${A}>, B@other.example < ${B} >`, [A, B]],
	[
		[`李安 <${A}>`, `${B}, ${A}`],
		[A, B, A],
	],
	["o'neil+news@bücher.example", ["o'neil+news@bücher.example"]],
	['', []],
	[null, []],
	[[], []],
])('%j holds %j', (line, found) => {
	expect(addresses(line)).toEqual(found);
});

test.each([
	'Ann Lee',
	`Lee, Ann <${A}>`,
	`${A} ${B}`,
	`${B} <${A}>`,
	`"${B}" <${A}>`,
	`"x, ${B}, y" <${A}>`,
	`"b＠other.example" <${A}>`,
	`"${A}.other.example" <${A}>`,
	`${A} (${B})`,
	`<${A}> <${B}>`,
	`<${A}> ${B}`,
	`"Ann <${A}>`,
	`(Ann <${A}>`,
	`"Ann\\" <${A}>`,
	`${A}@other.example`,
	'b%other.example@acme.example',
	`"${B}"@acme.example`,
	`<@other.example:${A}>`,
	`Team: ${A};`,
	`${A}\r\nBcc: ${B}`,
	'=?utf-8?q?b=40other.example=3e?=@acme.example',
	'a@[192.0.2.1]',
	[[{ address: A }]],
	7,
])('in %j, an address cannot be told apart', (line) => {
	expect(() => addresses(line)).toThrow(expect.objectContaining({ name: 'EvaluationError' }));
});
