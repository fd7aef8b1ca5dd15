import { isObject, type Json, type JsonObject } from '../base/json';
import { askedForStatus, editedRecord, type Asked } from './asked';

const FAILED =
	/^(error|errored|fail|failed|failure|declined|rejected|unsuccessful|ko|nok|not[ _-]?ok)$/i;
const STATUS_FIELD = /^(status|state|result|outcome)$/i;
const CODE_FIELD = /^(status|status_?code|http_?(status|code))$/i;
const FLAG_FIELD = /^(ok|success|successful|succeeded|is_?success(ful)?)$/i;
const ERROR_FIELD = /^(errors?|is_?error|has_?errors?|err_?code|error[_-]?(code|text|messages?))$/i;
/** GraphQL reports a refused mutation under `data`, as in `data.refundCreate.userErrors`. */
const ERROR_LIST = /errors$/i;
/** Fields that hold the answer itself, when it has no id of its own. */
const ENVELOPES = ['data', 'result', 'results', 'messages'];
const MAX_DEPTH = 6;
const ERROR_WORDS =
	/^(error|errors|message|details?|description|code|status|statusCode|ok|success|toolCall)$/;

function isSet(value: Json): boolean {
	if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
	return Boolean(value) && !/^(0+|none|null|false|ok|success|no[ _]?error)$/i.test(String(value));
}

function fieldReports(name: string, value: Json): boolean {
	if (ERROR_FIELD.test(name)) return isSet(value);
	if (FLAG_FIELD.test(name)) return value === false || value === 'false';
	if (CODE_FIELD.test(name) && typeof value === 'number') return value >= 400 && value < 600;
	return value === false && /^status$/i.test(name);
}

/** A status such as "failed" reports on the call, unless it was asked for or the record had it already. */
function statusReports(record: JsonObject, asked: Asked): boolean {
	const says = ([name, value]: [string, Json]): boolean =>
		STATUS_FIELD.test(name) &&
		typeof value === 'string' &&
		FAILED.test(value.trim()) &&
		!askedForStatus(value, asked);
	return Object.entries(record).some(says) && !editedRecord(record, asked);
}

function mutationReports(data: Json | undefined): boolean {
	return Object.values(isObject(data) ? data : {}).some(
		(answer) =>
			isObject(answer) &&
			Object.entries(answer).some(
				([name, value]) =>
					(ERROR_LIST.test(name) && Array.isArray(value) && value.length > 0) ||
					(FLAG_FIELD.test(name) && value === false),
			),
	);
}

function parsedText(text: string): Json {
	try {
		return /^\s*[[{]/.test(text) ? (JSON.parse(text) as Json) : null;
	} catch {
		return null;
	}
}

/** Whether a write's answer says that it failed. What only repeats an argument says nothing. */
export function reportsFailure(body: Json, asked: Asked = {}, depth = 0): boolean {
	const within = (part: Json): boolean =>
		depth < MAX_DEPTH && reportsFailure(part, asked, depth + 1);
	if (typeof body === 'string') return within(parsedText(body));
	if (Array.isArray(body)) return body.some(within);
	if (!isObject(body)) return false;
	const args = asked.arguments ?? {};
	const given = Object.values(args);
	const entries = Object.entries(body).filter(
		([name, value]) => !(typeof value === 'string' ? given.includes(value) : args[name] === value),
	);
	// HTTP Request puts an answer that is not sent as JSON under one name, as text.
	const [only] =
		entries.length === 1 && typeof entries[0][1] === 'string' ? entries[0].slice(1) : [];
	return (
		entries.some(([name, value]) => fieldReports(name, value)) ||
		statusReports(body, asked) ||
		mutationReports(body.data) ||
		(body.id === undefined && ENVELOPES.some((name) => within(body[name] ?? null))) ||
		(only !== undefined && within(only))
	);
}

/** Whether an answer is an error and nothing else, unlike a record that has an `error` column. */
export function isOnlyAnError(body: Json): boolean {
	if (!isObject(body)) return false;
	const others = Object.entries(body).filter(([name, v]) => v !== null && !ERROR_WORDS.test(name));
	const { status, ...rest } = body;
	return others.length === 0 && reportsFailure(typeof status === 'string' ? rest : body);
}
