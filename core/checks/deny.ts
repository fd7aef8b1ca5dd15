import { type Denial, NO_OTHER_WAY, type RefusalCode, refuse } from '../model/refusal';

export const NOT_CHECKED = 'The policy could not be checked for this call.';

/** A final refusal: other arguments will not help. */
export function deny(code: RefusalCode, message: string, reasons: string[]): Denial {
	return { refusal: refuse(code, `${message} ${NO_OTHER_WAY}`), reasons };
}
