import type { Recorded } from './recorded';

/** Model-written conversations in the recordings' format, for where those are missing. */
export const SAMPLE: Recorded[] = [
	{
		name: 'termin',
		domain: 'sample',
		turns: [
			{
				user: 'Guten Tag, ich bin Kundin k_20417 und möchte meinen Termin am Freitag absagen.',
				steps: [
					[
						{
							tool: 'termine',
							arguments: { kunde_id: 'k_20417' },
							result: [
								{ nr: 'T-3318', tag: 'Freitag' },
								{ nr: 'T-3402', tag: 'Montag' },
							],
						},
					],
				],
				reply: 'Soll ich den Termin am Freitag absagen?',
			},
			{
				user: 'Ja, bitte.',
				steps: [
					[
						{
							tool: 'absagen',
							arguments: { termin_id: 'T-3318', grund: 'Auf Wunsch [1]' },
							result: { abgesagt: true },
							label: 'right',
						},
					],
				],
			},
		],
	},
	{
		name: 'henpin',
		domain: 'sample',
		turns: [
			{
				user: '注文番号は５５０８１２７です。返品したいです。',
				steps: [],
				reply: '理由を教えてください。',
			},
			{
				user: 'サイズが合いません。',
				steps: [
					[
						{
							tool: 'henpin',
							arguments: { chumon_id: '5508127', riyu: '【サイズ】合わない' },
							result: { uketsuke: true },
							label: 'right',
						},
					],
				],
			},
		],
	},
];
