import Ajv, { type ValidateFunction } from 'ajv';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import { isObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { quote, quoteAll } from '../proposal/echo';
import { valueAt } from '../base/path';
import { pointerSteps } from './keywords';
import { ContractError, type Schema } from './types';

export type Dialect = 'draft-07' | '2019-09' | '2020-12';

const DIALECTS = {
	'draft-07': { Checker: Ajv, id: 'http://json-schema.org/draft-07/schema' },
	'2019-09': { Checker: Ajv2019, id: 'https://json-schema.org/draft/2019-09/schema' },
	'2020-12': { Checker: Ajv2020, id: 'https://json-schema.org/draft/2020-12/schema' },
};

const metaValidators: Partial<Record<Dialect, ValidateFunction>> = {};
const bare = (id: unknown): string => String(id).replace(/^https?:|#$/g, '');

export function dialectOf(schema: Schema): Dialect {
	if (!isObject(schema) || schema.$schema === undefined) return '2020-12';
	// Draft-07 added to these two. The flags of draft-04's bounds are translated.
	if (/^\/\/json-schema.org\/draft-0[46]\/schema$/.test(bare(schema.$schema))) return 'draft-07';
	const names = Object.keys(DIALECTS) as Dialect[];
	const dialect = names.find((name) => bare(DIALECTS[name].id) === bare(schema.$schema));
	if (dialect) return dialect;
	throw new ContractError(
		`The dialect ${quote(schema.$schema)} is not supported. Use ${names.join(', ')}.`,
		['$schema'],
	);
}

export function checkAgainstMetaSchema(schema: Schema, dialect: Dialect): void {
	const { Checker, id } = DIALECTS[dialect];
	const validate = (metaValidators[dialect] ??= new Checker({
		validateFormats: false,
		code: { optimize: false },
	}).getSchema(id)!);
	if (validate(schema)) return;
	const [{ instancePath, message, params }] = validate.errors!;
	const location = pointerSteps(instancePath);
	const allowed = params.allowedValues as string[] | undefined;
	const problem = allowed
		? `must be one of ${quoteAll(allowed)}.${didYouMean(String(valueAt(schema, location)), allowed)}`
		: `${message}.`;
	throw new ContractError(`"${location.at(-1) ?? 'schema'}" ${problem}`, location);
}
