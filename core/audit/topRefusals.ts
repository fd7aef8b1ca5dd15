import type { Store } from '../model/store';
import { auditPages } from './auditPages';
import { reasonLabel } from './entry';
import type { AuditRow } from '../model/auditRow';

/** A model can invent tool and field names without end. */
const MAX_GROUPS = 10_000;
const MAX_NAME_LENGTH = 200;

export interface RefusalCount {
	tool: string;
	code: string;
	/** Empty for a refusal that gave no reason. */
	reason: string;
	count: number;
}

/**
 * The fields and rules that refuse most, commonest first. A row counts once for each of its labels.
 * Counts are exact up to 10,000 groups; past that the rarest are forgotten, so counts may run low.
 */
export async function topRefusals(
	store: Store,
	range: { from?: number; to?: number },
	limit: number,
): Promise<RefusalCount[]> {
	let groups = new Map<string, RefusalCount>();
	for await (const rows of auditPages(store, { from: range.from, to: range.to })) {
		for (const row of rows) {
			if (!row.refusal_code) continue;
			for (const reason of labelsOf(row)) {
				const key = JSON.stringify([shortened(row.tool_name), row.refusal_code, reason]);
				const group = groups.get(key) ?? newGroup(key);
				group.count++;
				groups.set(key, group);
				if (groups.size > MAX_GROUPS) groups = new Map(ranked(groups).slice(0, MAX_GROUPS / 2));
			}
		}
	}
	return ranked(groups)
		.slice(0, limit)
		.map(([, group]) => group);
}

/** Made from the key, as a slice of a row's long text would keep all of that text in memory. */
function newGroup(key: string): RefusalCount {
	const [tool, code, reason] = JSON.parse(key) as string[];
	return { tool, code, reason, count: 0 };
}

function labelsOf(row: AuditRow): Set<string> {
	const labels = [...row.validation_reasons, ...row.authz_reasons]
		.map(reasonLabel)
		.map((label) => (label.startsWith('field.') ? label.replace(/\.\d+(?=\.|$)/g, '.*') : label));
	return new Set(labels.length > 0 ? labels.map(shortened) : ['']);
}

function shortened(name: string): string {
	return name.slice(0, MAX_NAME_LENGTH);
}

function ranked(groups: Map<string, RefusalCount>): Array<[string, RefusalCount]> {
	return [...groups].sort(([aKey, a], [bKey, b]) => b.count - a.count || (aKey < bKey ? -1 : 1));
}
