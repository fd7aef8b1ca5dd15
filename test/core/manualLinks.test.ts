import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

const ROOT = join(__dirname, '../..');
const pages = globSync(['*.md', 'docs/**/*.md'], { cwd: ROOT });
const prose = (page) => readFileSync(join(ROOT, page), 'utf8').replace(/^( *)```[^]*?^\1```/gm, '');

/** As GitHub makes them from headings. */
const anchorsOf = (page) =>
	[...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
		heading
			.toLowerCase()
			.replace(/[^\p{L}\p{N} _-]/gu, '')
			.replaceAll(' ', '-'),
	);

const links = pages.flatMap((page) =>
	[
		...prose(page)
			.replace(/`[^`\n]*`/g, '')
			.matchAll(/(?:\]\(|src=")(?!https?:)([^#)"]*)#?([^)"]*)/g),
	].map(([, path, anchor]) => ({
		page,
		target: path ? relative(ROOT, join(ROOT, dirname(page), path)) : page,
		anchor,
	})),
);

test('every relative link and anchor in the manual resolves', () => {
	expect(links).toContainEqual({ page: 'README.md', target: 'docs/tutorial.md', anchor: '' });
	const broken = links.filter(
		({ target, anchor }) =>
			!existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
	);
	expect(broken).toEqual([]);
});

test('every page is in the README, and every image is shown', () => {
	const inReadme = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
	expect(pages.filter((page) => !inReadme.includes(page))).toEqual(['README.md']);
	const images = globSync('docs/images/*', { cwd: ROOT });
	expect(images.filter((image) => !links.some(({ target }) => target === image))).toEqual([]);
});
