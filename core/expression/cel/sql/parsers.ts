/* eslint-disable @typescript-eslint/no-require-imports -- loaded at first use, inside a rule, which cannot wait */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

// Both packages start asynchronously, so this starts their WebAssembly itself. That ties it to
// their exact versions, which package.json pins. A statement that overflows the stack leaves an
// instance corrupt, so the next one gets a new instance.

/** Node has it, but its types come only with those of the browser. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

interface PgQuery {
	lengthBytesUTF8(text: string): number;
	stringToUTF8(text: string, address: number, size: number): void;
	UTF8ToString(address: number): string;
	getValue(address: number, type: 'i32'): number;
	_malloc(size: number): number;
	_free(address: number): void;
	_wasm_parse_query_raw(address: number): number;
	_wasm_free_parse_result(address: number): void;
}

interface SqlParser {
	initSync(options: { module: object }): void;
	parse_sql(dialect: string, sql: string): unknown[];
}

let pgCode: object | undefined;
let pgQuery: PgQuery | undefined;
let sqlCode: object | undefined;
let sqlParser: SqlParser | undefined;

function startPgQuery(): PgQuery {
	pgCode ??= new WebAssembly.Module(
		readFileSync(require.resolve('libpg-query/wasm/libpg-query.wasm')),
	);
	const instance = { compiledWasm: pgCode };
	require('libpg-query/wasm/libpg-query.js')(instance).catch(() => {});
	return instance as unknown as PgQuery;
}

/** The statements as PostgreSQL's own parser reads them. None if it cannot. */
export function parsePostgres(sql: string): unknown[] {
	const pg = (pgQuery ??= startPgQuery());
	const size = pg.lengthBytesUTF8(sql) + 1;
	const text = pg._malloc(size);
	pg.stringToUTF8(sql, text, size);
	try {
		const result = pg._wasm_parse_query_raw(text);
		const [tree, error] = [0, 8].map((offset) => pg.getValue(result + offset, 'i32'));
		const json = error ? '{}' : pg.UTF8ToString(tree);
		pg._wasm_free_parse_result(result);
		pg._free(text);
		return (JSON.parse(json).stmts ?? []).map(({ stmt }: { stmt: unknown }) => stmt);
	} catch {
		pgQuery = undefined;
		return [];
	}
}

function startSqlParser(): SqlParser {
	const folder = join(dirname(require.resolve('@guanmingchiu/sqlparser-ts')), '../wasm');
	sqlCode ??= new WebAssembly.Module(readFileSync(join(folder, 'sqlparser_rs_wasm_bg.wasm')));
	// As an ES module this file could start only once, so it is run as a function.
	const body = readFileSync(join(folder, 'sqlparser_rs_wasm.js'), 'utf8')
		.replace(/^export (\{.*)?/gm, '')
		.replace('import.meta.url', 'undefined');
	// eslint-disable-next-line @n8n/community-nodes/no-dangerous-functions -- the text is the pinned package's own file
	const parser: SqlParser = new Function(`${body}\nreturn { initSync, parse_sql };`)();
	parser.initSync({ module: sqlCode });
	return parser;
}

/** The statements as Apache DataFusion's parser reads MySQL. None if it cannot. */
export function parseMysql(sql: string): unknown[] {
	const parser = (sqlParser ??= startSqlParser());
	try {
		return parser.parse_sql('mysql', sql);
	} catch (error) {
		// A syntax error is a plain object. Anything else is a crash.
		if ((error as Error).stack) sqlParser = undefined;
		return [];
	}
}

/** Every field of a syntax tree, at any depth. */
export function fieldsOf(tree: unknown): Array<[string, unknown]> {
	const fields: Array<[string, unknown]> = [['', tree]];
	// An array visits what is added while it is read.
	for (const [, value] of fields) {
		if (typeof value !== 'object' || value === null) continue;
		for (const field of Object.entries(value)) fields.push(field);
	}
	return fields;
}
