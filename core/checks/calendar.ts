import { zoneFormat } from '../expression/cel/time';

export const PERIODS = ['day', 'month'] as const;

export interface Calendar {
	period: (typeof PERIODS)[number];
	timeZone: string;
}

const DAY_SECONDS = 86_400;

/** When the next day or month begins there. It is searched for, as some days have no midnight. */
export function periodEnd({ period, timeZone }: Calendar, now: number): number {
	const format = zoneFormat(timeZone);
	const nameAt = (second: number): string =>
		format.format(second * 1000).slice(0, period === 'day' ? 10 : 7);
	let within = Math.floor(now / 1000);
	let beyond = within + (period === 'day' ? 2 : 32) * DAY_SECONDS;
	const current = nameAt(within);
	while (beyond - within > 1) {
		const middle = Math.floor((within + beyond) / 2);
		if (nameAt(middle) > current) beyond = middle;
		else within = middle;
	}
	return beyond * 1000;
}
