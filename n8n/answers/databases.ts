import type { Verdict } from '../../core/agent';
import type { Dialect, NodeFailure } from './dialect';

type Kind = Verdict['kind'];

/** SQLSTATE classes: bad data, a constraint, a login, a bad statement, an exception that was raised. */
const REFUSED_STATE = /^(0A|2[0-8]|3[DF]|4[245]|P0)/;
/** Rolled back for a deadlock, a lock, a time limit or a lack of room. 40003 means "not known". */
const PASSING_STATE = /^(40(?!003)|53|55P03|57014|57P03)/;
/** n8n's words for a server that it never reached. */
const NEVER_REACHED = /^(Connection refused|Host not found)$/;

/** PostgreSQL's messages for the same, for where n8n has dropped the code. */
const POSTGRES_REFUSES =
	/^(duplicate key value|conflicting key value|new row|null value in column|insert or update on table|update or delete on table) .*violates |^(invalid input (syntax|value) for|value too long for type|permission denied for|password authentication failed|date\/time field value out of range|numeric field overflow|division by zero|Syntax error at)|^(relation|column) ".*" does not exist$/;
/** Its details of a violated constraint, which for one item of a batch are all that n8n keeps. */
const POSTGRES_VIOLATION =
	/^(Key \(.*\) (already exists|is not present in|is still referenced|conflicts with)|Failing row contains )/;
const MYSQL_REFUSES =
	/^ER_(DUP_ENTRY|CHECK_CONSTRAINT_VIOLATED|BAD_NULL_ERROR|NO_DEFAULT_FOR_FIELD|NO_REFERENCED_ROW|ROW_IS_REFERENCED|DATA_TOO_LONG|TRUNCATED_WRONG_VALUE|WARN_DATA_OUT_OF_RANGE|PARSE_ERROR|BAD_FIELD_ERROR|NO_SUCH_TABLE|SIGNAL_EXCEPTION|\w*ACCESS_DENIED_ERROR)/;

/** PostgreSQL runs a query's statements as one transaction, unless one of them can commit. */
const POSTGRES_COMMITS = /\bcommit\b|(^|;)\s*(call|do|end)\b/i;
/** MySQL commits each statement, also those inside a procedure. */
const MYSQL_COMMITS = /;\s*\S|^\s*call\b/i;
const QUOTES_AND_COMMENTS = /'(?:[^'\\]|\\.)*'|--.*|\/\*[^]*?\*\//g;

function ofState(state: string): Kind {
	if (REFUSED_STATE.test(state)) return 'refused';
	return PASSING_STATE.test(state) ? 'transient' : 'ambiguous';
}

const commits = (pattern: RegExp, sql: string): boolean =>
	pattern.test(sql.replace(QUOTES_AND_COMMENTS, ' '));

/** Whether a part of the node's SQL may have stayed when a later part failed. */
function mayHaveCommitted({ node, args }: NodeFailure, pattern: RegExp): boolean {
	const { operation, query = '' } = node.parameters ?? {};
	if (operation !== 'executeQuery') return false;
	const sql = String(query).replace(/^=/, '');
	if (commits(pattern, sql.replace(/\{\{.*?\}\}/gs, 'x'))) return true;
	if (!/^\s*\{\{/.test(sql)) return false;
	// The statement itself is filled in, and can be read only if it is an argument.
	const isArgument = /\$fromAI|toolCall\.args/i.test(sql);
	return !isArgument || Object.values(args).some((value) => commits(pattern, String(value)));
}

export const postgres: Dialect = {
	error(failure) {
		const { message, description, causes } = failure;
		if (NEVER_REACHED.test(message)) return 'transient';
		const state = causes.find(({ severity, code }) => severity && code)?.code;
		const isKnown = POSTGRES_REFUSES.test(message) || POSTGRES_VIOLATION.test(description);
		if (!state && !isKnown) return undefined;
		if (mayHaveCommitted(failure, POSTGRES_COMMITS)) return 'ambiguous';
		return state ? ofState(String(state)) : 'refused';
	},
};

export const mySql: Dialect = {
	error(failure) {
		const { message, description, causes } = failure;
		if (NEVER_REACHED.test(message)) return 'transient';
		// n8n describes the error by all that it sent, which for a batch is several statements.
		const [, sent = '', code = ''] = /^sql: (.*), code: (\w+)$/s.exec(description) ?? [];
		const state = causes.find(({ sqlState }) => sqlState)?.sqlState;
		if (!state && !code.startsWith('ER_')) return undefined;
		if (commits(MYSQL_COMMITS, sent) || mayHaveCommitted(failure, MYSQL_COMMITS))
			return 'ambiguous';
		return MYSQL_REFUSES.test(code) ? 'refused' : ofState(String(state));
	},
};

/** Each request is one transaction, and a 409 is a violated constraint. */
export const supabase: Dialect = {
	noEffectStatuses: [409],
	error: ({ message, description }) =>
		[message, description].some((text) => POSTGRES_REFUSES.test(text)) ? 'refused' : undefined,
};
