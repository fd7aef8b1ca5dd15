import { compileContract } from '../../../core/schema/compileContract';

export const compile = (schema, options = {}) =>
	compileContract(schema, {
		strict: true,
		dropNulls: false,
		normalize: {},
		redact: [],
		...options,
	});

/** The message of a refusal, or 'ok'. */
export const verdict = (schema, value, options?) =>
	compile(schema, options).check(value).message ?? 'ok';

export const object = (properties, required = []) => ({ type: 'object', properties, required });
export const string = { type: 'string' };
export const number = { type: 'number' };
export const DRAFT_07 = 'http://json-schema.org/draft-07/schema#';

export const payment = {
	$defs: {
		C: object({ kind: { const: 'card' }, last4: string }, ['kind', 'last4']),
		B: object({ kind: { const: 'bank' }, iban: string }, ['kind', 'iban']),
	},
	oneOf: [{ $ref: '#/$defs/C' }, { $ref: '#/$defs/B' }],
	discriminator: { propertyName: 'kind', mapping: { card: '#/$defs/C', bank: '#/$defs/B' } },
};
