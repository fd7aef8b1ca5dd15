import { coverage, lintRegistry, type Registry } from '../../core/registry';

/** Loose schemas, then the controls that a tool's class calls for and that it lacks. */
export function registryHints(registry: Registry, registrySource?: unknown): string[] {
	const loose = lintRegistry(registry).map(({ tool, message }) =>
		tool ? `${tool}: ${message}` : message,
	);
	// With forms, those controls are on Policy Check, which this node cannot see.
	if (registrySource === 'fields') return loose;
	const gaps = coverage(registry).flatMap(({ tool, controls }) => {
		const missing = Object.entries(controls).filter(([, { status }]) => status === 'gap');
		const names = missing.map(([control]) => control).join(', ');
		return names ? [`${tool}: a tool of this kind usually also has these checks: ${names}.`] : [];
	});
	return [...loose, ...gaps];
}
