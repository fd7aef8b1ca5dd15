const { readdir, rm } = require('node:fs/promises');
const { src, dest, series } = require('gulp');
const { include: sourceFolders } = require('./tsconfig.json');

// tsc emits code only. n8n also needs each node's icons and codex file beside it.
const copyAssets = () =>
	src('{nodes,credentials,core,n8n}/**/*.{svg,png,json,css}', { base: '.', encoding: false }).pipe(
		dest('dist'),
	);

// `n8n-node build` copies every image in the repository, the manual's screenshots included.
async function dropStrayImages() {
	for (const entry of await readdir('dist', { withFileTypes: true })) {
		if (entry.isDirectory() && !sourceFolders.includes(entry.name)) {
			await rm(`dist/${entry.name}`, { recursive: true });
		}
	}
}

exports.assets = series(copyAssets, dropStrayImages);
