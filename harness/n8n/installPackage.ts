import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { cp, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import manifest from '../../package.json';
import tsconfig from '../../tsconfig.json';
import { cacheFolder } from '../services/cacheFolder';
import { cachedFolder, runStep } from '../services/cachedFolder';

const checkout = join(__dirname, '..', '..');

/** The flags with which n8n installs a community package's dependencies. */
const installerFlags = [
	'--audit=false',
	'--fund=false',
	'--bin-links=false',
	'--install-strategy=shallow',
	'--ignore-scripts=true',
	'--package-lock=false',
];

/** Packs the checkout and installs the tarball as n8n does. Gives a folder that can stand as `.n8n/nodes`. */
export async function installPackage(): Promise<string> {
	if (process.env.TOOL_GUARD_PACKAGE) return installFrom(process.env.TOOL_GUARD_PACKAGE);
	const sources = sourceFiles();
	const digest = createHash('sha256');
	for (const file of sources)
		digest.update(`\0${file}\0`).update(readFileSync(join(checkout, file)));

	return cachedFolder(`packages/${digest.digest('hex').slice(0, 16)}`, async (folder) => {
		await removeOldBuilds();
		await unpack(await pack(checkout, sources, folder), folder);
	});
}

/** The same for the package as it was at a commit of this repository. */
export function installCommit(commit: string): Promise<string> {
	return cachedFolder(`packages/commit-${commit}`, async (folder) => {
		const [archive, tree] = [join(folder, 'source.tar'), join(folder, 'source')];
		await mkdir(tree);
		await runStep(`Reading ${commit}`, ['git', 'archive', '-o', archive, commit], checkout);
		await runStep('Unpacking', ['tar', '-xf', archive], tree);
		await unpack(await pack(tree, readdirSync(tree), folder), folder);
	});
}

async function unpack(tarball: string, folder: string): Promise<void> {
	const target = join(folder, 'node_modules', manifest.name);
	await mkdir(target, { recursive: true });
	await runStep('Unpacking', ['tar', '-xzf', tarball, '--strip-components=1'], target);

	const packed = JSON.parse(readFileSync(join(target, 'package.json'), 'utf8'));
	for (const kind of ['dev', 'peer', 'optional']) delete packed[`${kind}Dependencies`];
	await writeFile(join(target, 'package.json'), JSON.stringify(packed, null, 2));
	await runStep('Installing the package', ['npm', 'install', ...installerFlags], target, {
		npm_config_prefer_offline: 'true',
	});
}

/** As a user would by hand, from anything that npm takes, such as a git URL. It may have moved on, so it is never reused. */
function installFrom(spec: string): Promise<string> {
	return cachedFolder(`packages/${randomUUID()}`, async (folder) => {
		await writeFile(join(folder, 'package.json'), '{"private":true}');
		// `npm run` passes this checkout's setting on, and it would keep npm from building.
		const env = { npm_config_ignore_scripts: undefined };
		await runStep(`Installing ${spec}`, ['npm', 'install', '--omit=peer', spec], folder, env);
	});
}

/** Each edit of the source makes a build. No n8n that we started runs for as long as this. */
async function removeOldBuilds(): Promise<void> {
	const weekAgo = Date.now() - 7 * 86_400_000;
	const builds = join(cacheFolder(), 'packages');
	for (const name of readdirSync(builds)) {
		const made = statSync(join(builds, name), { throwIfNoEntry: false })?.mtimeMs;
		if (made && made < weekAgo) await rm(join(builds, name), { recursive: true, force: true });
	}
}

function sourceFiles(): string[] {
	const shipped = manifest.files.filter((entry) => entry !== 'dist' && entry !== 'docs');
	return ['package.json', 'tsconfig.json', 'gulpfile.js', ...tsconfig.include, ...shipped]
		.filter((entry) => existsSync(join(checkout, entry)))
		.flatMap(filesUnder)
		.sort();
}

function filesUnder(entry: string): string[] {
	const path = join(checkout, entry);
	if (!statSync(path).isDirectory()) return [entry];
	return readdirSync(path).flatMap((name) => filesUnder(join(entry, name)));
}

/** Builds in a copy, so that runs never share a `dist`. Types are left to `npm run typecheck`. */
async function pack(root: string, sources: string[], destination: string): Promise<string> {
	const copy = join(destination, 'build');
	for (const file of sources) await cp(join(root, file), join(copy, file), { recursive: true });
	await symlink(join(checkout, 'node_modules'), join(copy, 'node_modules'));
	await runStep('Compiling the package', ['node_modules/.bin/tsc', '--noCheck'], copy);
	await runStep('Copying its assets', ['node_modules/.bin/gulp', 'assets'], copy);
	await runStep('Packing', ['npm', 'pack', '--ignore-scripts', '--pack-destination=..'], copy);
	await rm(copy, { recursive: true });
	return join(
		destination,
		readdirSync(destination).find((name) => name.endsWith('.tgz'))!,
	);
}
