import { missingFetchable, onPath } from './services/findProgram';

export function findChromium(): string | undefined {
	return ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
}

/** What the whole suite needs, and cannot fetch by itself. conda-forge has no Chromium. */
export function missingPrograms(): string[] {
	return [...(findChromium() ? [] : ['Chromium']), ...missingFetchable()];
}
