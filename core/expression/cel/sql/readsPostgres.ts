import { fieldsOf, parsePostgres } from './parsers';
import { POSTGRES_FUNCTIONS, POSTGRES_OPERATORS } from './postgresNames';

type Name = Array<{ String?: { sval: string } }>;

interface RangeFunction {
	functions: Array<{ List: { items: Array<{ FuncCall?: { funcname: Name } }> } }>;
	alias?: { aliasname: string; colnames?: Name };
	coldeflist?: unknown[];
}

const STATEMENTS = ['SelectStmt', 'ExplainStmt', 'VariableShowStmt'];
/** What the functions that give rows call their columns. */
const OWN_COLUMNS = ['*', 'key', 'value', 'ordinality'];
const MAX_FUNCTIONS_IN_FROM = 100;
/** The parser's time grows with the square of such a run. */
const LONG_RUN_OF_SIGNS = /[-+*/<>=~!@#%^&|`?]{256}/;
const BUILT_IN_SCHEMA = /^pg_catalog\./;

const wordsOf = (name: Name = []): string[] => name.map((part) => part.String?.sval ?? '*');
const isAmong = (known: ReadonlySet<string>, name: Name): boolean =>
	known.has(wordsOf(name).join('.').replace(BUILT_IN_SCHEMA, ''));

/**
 * PostgreSQL reads `x.f` as the call `f(x)` when x has no such column. If x stands for a function
 * in FROM, any function of one value can be called so. Gives the test of `x.f` for one of those.
 */
function columnTest({ functions, alias, coldeflist }: RangeFunction): (name: Name) => boolean {
	const table = alias?.aliasname ?? wordsOf(functions[0].List.items[0].FuncCall?.funcname).at(-1);
	const columns = [...OWN_COLUMNS, table, ...wordsOf(alias?.colnames)];
	return (name) => {
		const [column, parent] = wordsOf(name).reverse();
		if (table === undefined) return parent === undefined;
		return parent !== table || coldeflist !== undefined || columns.includes(column);
	};
}

function isHarmless([field, value]: [string, unknown]): boolean {
	switch (field) {
		case 'intoClause':
		case 'lockingClause':
			return false;
		case 'funcname':
			return isAmong(POSTGRES_FUNCTIONS, value as Name);
		case 'operName':
		case 'useOp':
			return isAmong(POSTGRES_OPERATORS, value as Name);
		case 'A_Expr': {
			const { kind, name } = value as { kind: string; name: Name };
			return kind.includes('BETWEEN') || isAmong(POSTGRES_OPERATORS, name);
		}
		// `(x).f` may be the call `f(x)` too.
		case 'indirection':
			return wordsOf(value as Name).every((word) => OWN_COLUMNS.includes(word));
		default:
			return !field.endsWith('Stmt') || STATEMENTS.includes(field);
	}
}

function reads(statement: unknown): boolean {
	const fields = fieldsOf(statement);
	const all = <Node>(kind: string): Node[] =>
		fields.filter(([field]) => field === kind).map(([, node]) => node as Node);
	const tests = all<RangeFunction>('RangeFunction').map(columnTest);
	return (
		STATEMENTS.includes(Object.keys(statement as object)[0]) &&
		tests.length <= MAX_FUNCTIONS_IN_FROM &&
		fields.every(isHarmless) &&
		all<{ fields: Name }>('ColumnRef').every((column) => tests.every((test) => test(column.fields)))
	);
}

export function readsPostgres(sql: string): boolean {
	if (LONG_RUN_OF_SIGNS.test(sql)) return false;
	const statements = parsePostgres(sql);
	return statements.length > 0 && statements.every(reads);
}
