import { ConfigurationError } from '../base/errors';
import type { JsonObject } from '../base/json';
import { fieldExpression } from './fieldPath';
import { typedList, typedText, unquoted } from './typed';

/** What a tool's answers mean, as typed: `status = paid, sent`, a field alone, or HTTP statuses. */
export interface AnswersForm {
	workedIf?: string;
	nothingHappenedIf?: string;
	showSecrets?: boolean;
}

function condition(typed: string, label: string): string {
	const [, name, values] = /^([^=]*?)\s*(?:=+\s*(.*))?$/s.exec(typed)!;
	const listed = typedList(values).map((value) => (unquoted(value) ?? value).toLowerCase());
	if (!name || /[!<>]$/.test(name) || (values !== undefined && listed.length === 0)) {
		throw new ConfigurationError(
			`${label} cannot be read: "${typed}"`,
			'Name a field of the answer and its values, as in: status = paid, sent',
		);
	}
	const path = fieldExpression(`args.${name.replace(/^result\./, '')}`, label);
	const field = path.replace(/^args/, 'result');
	return values === undefined
		? `!(${field} in [null, false, "", []])`
		: `string(${field}).lowerAscii() in ${JSON.stringify(listed)}`;
}

/** The form in the registry's own syntax, for a tool's `result`. */
export function resultSettings(form: AnswersForm): JsonObject {
	const [worked, nothing] = [typedText(form.workedIf), typedText(form.nothingHappenedIf)];
	const settings: JsonObject = {};
	if (worked) settings.success = condition(worked, 'Worked If');
	if (/^[\d\s,;]+$/.test(nothing)) settings.noEffectStatuses = nothing.match(/\d+/g)!.map(Number);
	else if (nothing) settings.noEffect = condition(nothing, 'Nothing Happened If');
	if (form.showSecrets) settings.showSecrets = true;
	return settings;
}
