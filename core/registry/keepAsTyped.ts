import { isMap, isPair, isScalar, type Scalar } from 'yaml';

/** Settings that hold names or words, in a registry or in a schema. */
const TEXT_KEYS = new Set(
	`agents environments scopes approvers audience group groups tools id name version redact ignore
	tenantFields description message title required`.split(/\s+/),
);
/** Under these a schema holds values, whose fields may have any of those names. */
const VALUE_KEYS = new Set(['const', 'enum', 'default', 'example', 'examples']);

/**
 * YAML reads `007` as 7 and `1.10` as 1.1, and rounds a long ID. Where text belongs, this puts back
 * what was typed. Elsewhere it gives false for a number that may be meant as a code.
 */
export function keepAsTyped(scalar: Scalar, isKey: boolean, around: readonly unknown[]): boolean {
	const { value, source = '' } = scalar;
	if (typeof value !== 'number' && typeof value !== 'boolean') return true;
	const keys = around.filter(isPair).map(({ key }) => String(isScalar(key) ? key.value : key));
	const key = keys.at(-1) ?? '';
	const isChoiceOfText =
		(key === 'enum' || key === 'const') && around.findLast(isMap)?.get('type') === 'string';
	if (String(value) === source && !isChoiceOfText) return true;
	const isName =
		TEXT_KEYS.has(key) && keys.join() !== 'version' && !keys.some((one) => VALUE_KEYS.has(one));
	if (!isKey && !isName && !isChoiceOfText) return !/^[-+]?0[\dxo]/.test(source);
	scalar.value = source;
	return true;
}
