import { SHARED_REFUSALS } from '../model/refusal';
import { agents } from './agents';
import { approval } from './approval';
import { attestation } from './attestation';
import type { Check } from './check';
import { data } from './data';
import { group } from './group';
import { invented } from './invented';
import { limits } from './limits';
import { loop } from './loop';
import { planted } from './planted';
import { rules } from './rules';
import { scopes } from './scopes';
import { tenant } from './tenant';
import { unfilled } from './unfilled';

/** In the order in which they are read and asked. The first that denies gives the refusal. */
const LIST = [
	agents,
	scopes,
	tenant,
	data,
	group,
	attestation,
	rules,
	limits,
	unfilled,
	invented,
	planted,
	loop,
	approval,
] as const;

/** Each check's setting, under its key. */
export type CheckSettings = {
	[One in (typeof LIST)[number] as One['key']]: ReturnType<One['read']>;
};

export const CHECKS = LIST as unknown as Array<Check<keyof CheckSettings, unknown>>;

/** Every refusal code, with its category. */
export const REFUSAL_CATEGORIES: Record<string, string> = {
	...SHARED_REFUSALS,
	...Object.fromEntries(
		CHECKS.flatMap(({ refusal }) => (refusal ? [[refusal.code, refusal.category]] : [])),
	),
};
