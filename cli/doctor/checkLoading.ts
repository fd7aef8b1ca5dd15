import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { n8n, name } from '../../package.json';
import { ok, problem, warning, type Finding } from './finding';
import { switchOf, type N8nSettings } from './n8nSettings';

const NODE_TYPES = n8n.nodes.map(
	(file) => `${name}.${basename(file, '.node.js').replace(/^./, (first) => first.toLowerCase())}`,
);

export function checkInstalled({ folder }: N8nSettings): Finding {
	const nodes = join(folder, 'nodes');
	const root = join(nodes, 'node_modules', name);
	if (!existsSync(join(root, 'package.json'))) {
		return problem(
			`The package is not in ${nodes}, where n8n looks for it.`,
			`Run this as n8n's account, with its N8N_USER_FOLDER. Or install it: npm install --prefix "${nodes}" --omit=peer TARBALL_OR_GIT_URL`,
		);
	}
	const installed = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
	if (installed.n8n.nodes.every((file: string) => existsSync(join(root, file)))) {
		return ok(`Version ${installed.version} of the package is in ${nodes}.`);
	}
	return problem(
		`The package in ${nodes} was not built, so it has no nodes.`,
		"Install it from a tarball. From git, it is built only if npm's ignore-scripts is off.",
	);
}

/** n8n 2 asks only when it installs a package from the editor. n8n 3 also asks when it loads one. */
export function checkUnverified(settings: N8nSettings, n8nVersion = ''): Finding {
	const allowed = switchOf(settings.N8N_UNVERIFIED_PACKAGES_ENABLED);
	const fix = 'Set N8N_UNVERIFIED_PACKAGES_ENABLED=true, and restart n8n.';
	if (allowed) return ok('Unverified packages, such as this one, are switched on.');
	if (allowed === false || parseInt(n8nVersion) >= 3) {
		return problem('Unverified packages, such as this one, are switched off.', fix);
	}
	return warning('Unverified packages, such as this one, are off by default from n8n 3.', fix);
}

/** n8n takes anything but a JSON list for an empty one. */
function listOf(json = ''): unknown[] {
	try {
		const list: unknown = JSON.parse(json);
		return Array.isArray(list) ? list : [];
	} catch {
		return [];
	}
}

export function checkNotBlocked(settings: N8nSettings): Finding[] {
	const [included, excluded] = [settings.NODES_INCLUDE, settings.NODES_EXCLUDE].map(listOf);
	const notIncluded = NODE_TYPES.filter((type) => included.length > 0 && !included.includes(type));
	const leftOut = NODE_TYPES.filter((type) => excluded.includes(type));
	const off = 'n8n loads no community package.';
	const found = [
		switchOf(settings.N8N_COMMUNITY_PACKAGES_ENABLED) === false &&
			problem('Community packages are switched off.', 'Remove N8N_COMMUNITY_PACKAGES_ENABLED.'),
		switchOf(settings.N8N_COMMUNITY_PACKAGES_PREVENT_LOADING) &&
			problem(off, 'Remove N8N_COMMUNITY_PACKAGES_PREVENT_LOADING.'),
		settings.N8N_DISABLED_MODULES?.split(',').includes('community-packages') &&
			problem(off, 'Take community-packages out of N8N_DISABLED_MODULES.'),
		notIncluded.length > 0 &&
			problem('Some nodes are not loaded.', `Add to NODES_INCLUDE: ${notIncluded.join(', ')}`),
		leftOut.length > 0 &&
			problem('Some nodes are not loaded.', `Take out of NODES_EXCLUDE: ${leftOut.join(', ')}`),
	].filter((finding) => !!finding);
	return found.length > 0 ? found : [ok('No setting keeps its nodes from loading.')];
}
