import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

function onPath(...names: string[]): string | undefined {
	const folders = (process.env.PATH ?? '').split(delimiter);
	return names
		.flatMap((name) => folders.map((folder) => join(folder, name)))
		.find((path) => existsSync(path));
}

export function findChromium(): string | undefined {
	return onPath('chromium', 'chromium-browser', 'google-chrome');
}

/** What the whole suite needs, and does not fetch by itself. */
export function missingPrograms(): string[] {
	const found = { Chromium: findChromium(), promtool: onPath('promtool') };
	return Object.entries(found).flatMap(([name, path]) => (path ? [] : name));
}
