const { src, dest } = require('gulp');

// tsc emits code only. n8n also needs each node's icons and codex file beside it.
exports.assets = () =>
	src('{nodes,credentials,core}/**/*.{svg,json,css}', { base: '.', encoding: false }).pipe(
		dest('dist'),
	);
