import { join } from 'node:path';
import { cachedFolder, runStep } from './services/cachedFolder';
import { missingFetchable, onPath } from './services/findProgram';

export function findChromium(): string | undefined {
	return ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean);
}

/** conda-forge has none. Debian 12 packs it with the server, which must not start, so it is only unpacked. */
export async function findPromtool(): Promise<string> {
	const found = onPath('promtool');
	if (found) return found;
	const script = `apt-get download "$(apt-cache pkgnames promtool | grep -x promtool || echo prometheus)" &&
		dpkg-deb --extract ./*.deb . && test -x usr/bin/promtool`;
	const folder = await cachedFolder('promtool', (draft) =>
		runStep('Fetching promtool', ['sh', '-c', script], draft),
	);
	return join(folder, 'usr', 'bin', 'promtool');
}

/** What the whole suite needs, and cannot fetch by itself. */
export async function missingPrograms(): Promise<string[]> {
	const found = { Chromium: findChromium(), promtool: await findPromtool().catch(() => undefined) };
	const missing = Object.entries(found).flatMap(([name, path]) => (path ? [] : name));
	return [...missing, ...missingFetchable()];
}
