import type { Run } from '../run';
import { asText, EvaluationError, type Value } from '../values';
import { readsMysql } from './readsMysql';
import { readsPostgres } from './readsPostgres';

const MAX_LENGTH = 100_000;
/**
 * n8n's database nodes run `{{ … }}` in a statement as an expression, even inside quotes, so the
 * database would get other text than was checked. An array of numbers can only give a number.
 */
const N8N_EXPRESSION = /\{\{(?![\d\s,.{}-]{0,200}\}\})/;

type Reads = (sql: string) => boolean;

const DIALECTS = new Map<string, Reads>([
	['postgres', readsPostgres],
	['postgresql', readsPostgres],
	['mysql', readsMysql],
]);

export function dialect(name: Value): Reads {
	const reads = DIALECTS.get(asText(name).trim().toLowerCase());
	if (!reads) throw new EvaluationError('expected the dialect "postgres" or "mysql"');
	return reads;
}

/** A parser in C would take a NUL for the end of the text. */
const isParsable = (sql: string): boolean =>
	sql.length <= MAX_LENGTH && !/[\0\p{Surrogate}]/u.test(sql);

/** Whether every statement is known to change nothing. What cannot be proven is false. */
export function sqlOnlyReads(sql: string, name: Value): boolean {
	const reads = dialect(name);
	return isParsable(sql) && !N8N_EXPRESSION.test(sql) && reads(sql);
}

export function onlyReads([text, name]: Value[], run: Run): boolean {
	const sql = asText(text);
	if (isParsable(sql)) run.spend(sql.length);
	return sqlOnlyReads(sql, name);
}
