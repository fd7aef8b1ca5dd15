import type { ReadOptions } from '../proposal/readProposals';
import type { Registry } from './types';

/** How to read a model's answer: as calls, or as the bare arguments of `tool`. */
export function readingFor({ sizeLimits, tools }: Registry, tool?: string): ReadOptions {
	return { limits: sizeLimits, tool, fields: tools.get(tool ?? '')?.input.fieldsAt([]) };
}
