import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { engines } from '../../package.json';
import { ok, problem, skipped, warning, type Finding } from './finding';

const OLDEST_NODE = engines.node.replace('>=', '');
export const TESTED_N8N = '2.41.1';

/** n8n's published advisories that we know of, by the version that fixes each. */
const FIXED_IN = {
	'CVE-2026-119408': '2.42.6',
	'CVE-2026-126389': '2.45.5',
	'CVE-2026-126391': '2.45.5',
};

export const isBefore = (version: string, other: string): boolean =>
	version.localeCompare(other, 'en', { numeric: true }) < 0;

export const SAFE_N8N = Object.values(FIXED_IN).reduce((a, b) => (isBefore(a, b) ? b : a));

export function checkNode(version: string): Finding {
	if (!isBefore(version, OLDEST_NODE)) return ok(`Node.js is ${version}.`);
	return problem(
		`Node.js is ${version}, and the package needs ${OLDEST_NODE} or later.`,
		'Install Node.js 24, which n8n itself needs.',
	);
}

/** Of the first `n8n` on the path, which is not run. On Windows that is a script beside the package. */
export function findN8nVersion(path = ''): string | undefined {
	for (const folder of path.split(delimiter)) {
		const program = join(folder, 'n8n');
		if (!existsSync(program)) continue;
		const roots = [join(realpathSync(program), '..', '..'), join(folder, 'node_modules', 'n8n')];
		for (const file of roots.map((root) => join(root, 'package.json')).filter(existsSync)) {
			const { name, version } = JSON.parse(readFileSync(file, 'utf8'));
			if (name === 'n8n') return version;
		}
	}
	return undefined;
}

export function checkN8n(version: string | undefined): Finding {
	if (!version) {
		return skipped(
			"n8n's version: there is no n8n on the PATH.",
			`Run this where n8n runs, or see that it is ${TESTED_N8N} or later.`,
		);
	}
	if (isBefore(version, TESTED_N8N)) {
		return problem(`n8n is ${version}.`, `Update n8n to ${TESTED_N8N} or later.`);
	}
	const open = Object.entries(FIXED_IN).filter(([, fixed]) => isBefore(version, fixed));
	if (open.length > 0) {
		return warning(
			`n8n is ${version}, which has known security faults: ${open.map(([id]) => id).join(', ')}.`,
			`Update n8n to ${SAFE_N8N} or later.`,
		);
	}
	if (parseInt(version) === parseInt(TESTED_N8N)) return ok(`n8n is ${version}.`);
	return warning(
		`n8n is ${version}, and the package was tested on ${TESTED_N8N}.`,
		'Run the template self-check.json before you rely on it.',
	);
}
