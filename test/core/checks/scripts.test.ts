import { domain, mentionsMoney, quotes } from '../../../core/expression/cel/text';

it.each([
	['本店支持七天内无理由退货，运费自理。', '七天内无理由退货', true],
	['本店支持十七天内无理由退货', '七天内无理由退货', false],
	['生鲜不可以退货', '可以退货', false],
	['支持30天内退货', '30 天内退货', true],
	['支持130天内退货', '30天内退货', false],
	['商品は到着後３０日以内に返品できます。', '30日以内に返品できます', true],
	['商品は到着後30日以内に返品できません。', '30日以内に返品できます', false],
	['ลูกค้าสามารถคืนสินค้าได้ภายใน 7 วันหลังได้รับ', 'คืนสินค้าได้ภายใน 7 วัน', true],
	['ลูกค้าไม่สามารถคืนสินค้า', 'สามารถคืนสินค้า', false],
	['ويُمكن إرجاع المنتج خلال ٣٠ يوماً، مجاناً', 'يمكن إرجاع المنتج خلال 30 يوما', true],
	['يمكن إرجاع المنتج خلال ٣٠ يوما', 'خلال ٣', false],
	['کالا را می\u200Cتوانید تا ۷ روز برگردانید', 'ميتوانيد تا ۷ روز', true],
	['सामान 30 दिनों में लौटाया जा सकता है।', 'लौटाया जा सकता है', true],
	['सामान लौटाया जा सकता है।', 'मान लौटाया', false],
	['Refunds take 5–7 days.', 'take 5-7 days', true],
	['Items are non-refundable', 'non\u2011refundable', true],
	['Items are non\u2011refundable', 'refundable', false],
	['Wait—refunds take time', 'refunds take time', true],
	['İade süresi 14 gün', 'iade süresi', true],
	['Items are non-refundable', 'refundable', false],
])('quotes(%s, %s) is %s', (source, quote, expected) => {
	expect(quotes(source, quote)).toBe(expected);
});

it.each(['सीमा', 'สมศักดิ์', 'مُحمد', 'علی\u200Cرضا', '用户', 'やまだ'])(
	'reads the domain after %s',
	(name) => {
		expect(domain(`${name}@corp.example`)).toBe('corp.example');
	},
);

it('gives a domain in another script as it is sent', () => {
	expect(domain('a@उदाहरण.example')).toBe('xn--p1b6ci4b4b3a.example');
});

it.each([
	['٥٠ ريال', true],
	['500 रुपये', true],
	['300บาท', true],
	['五十元', true],
	['3000円', true],
	['元旦快乐', false],
])('mentionsMoney(%s) is %s', (text, expected) => {
	expect(mentionsMoney(text)).toBe(expected);
});
