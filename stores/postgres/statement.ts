import type { SqlValue } from '../driver';

export interface Statement {
	sql: string;
	values: SqlValue[];
}

const COLUMNS = {
	records: {
		key: 'text',
		state: 'text',
		owner: 'text',
		due_at: 'float8',
		prune_at: 'float8',
		body: 'text',
	},
	counters: { counter: 'text', total: 'text' },
	spends: { counter: 'text', ref: 'text', amount: 'text', expires_at: 'float8' },
	audit: { seq: 'bigint', time: 'bigint', trace: 'text', entry: 'text', mac: 'text' },
};

export type Table = keyof typeof COLUMNS;
export const TABLES = Object.keys(COLUMNS) as Table[];

/**
 * Reads a value made by `packed` as an array. Stored text is JSON or a storage key, so it holds no
 * raw line break or tab, and a whole column travels without being escaped a second time.
 */
export const UNPACK = "(string_to_array(?, E'\\n', E'\\t'))[2:]";

export function packed(values: SqlValue[]): string {
	// The empty first element tells a list of one empty text from an empty list.
	return ['', ...values.map((value) => value ?? '\t')].join('\n');
}

export function insertRows(table: Table, rows: object[], onConflict = ''): Statement {
	const columns = Object.entries(COLUMNS[table]);
	const arrays = columns.map(([, type]) => `${UNPACK}::${type}[]`);
	return {
		sql: `INSERT INTO @${table} (${columns.map(([name]) => name).join(', ')})
			SELECT * FROM unnest(${arrays.join(', ')}) ${onConflict}`,
		values: columns.map(([name]) =>
			packed(rows.map((row) => (row as Record<string, SqlValue>)[name])),
		),
	};
}
