import { RegistryError } from '../settings/entry';
import type { Registry } from './types';

/**
 * For a registry that its author can mend. One from the store or from attached tools must still
 * compile, and has these as warnings.
 */
export function refuseLikelyMistakes(registry: Registry): Registry {
	for (const tool of registry.tools.values()) {
		for (const side of ['input', 'output'] as const) {
			const [mistake] = tool[side]?.likelyMistakes ?? [];
			if (mistake)
				throw new RegistryError(['tools', tool.name, side, ...mistake.location], mistake.message);
		}
	}
	return registry;
}
