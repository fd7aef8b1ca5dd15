import { redactText } from '../text/redact';
import { NO_OTHER_WAY, refuse, type RefusalWithReasons } from '../model/refusal';
import type { CheckStatus } from './types';

const MAX_LISTED = 10;

/** The wording is fixed, so that nothing from a result that failed reaches the model. */
const MESSAGES = {
	invalid_output: 'The tool ran, but its result is not in the expected form.',
	effect_mismatch: 'The tool ran, but what changed is not what was asked for.',
	effect_inconclusive: 'The tool ran, but its effect could not be confirmed.',
	tenant_mismatch: 'The tool ran, but its result failed an access check.',
	result_unattested: 'The tool ran, but its result has no valid attestation.',
	result_quarantined: 'The tool ran, but its result is held for review.',
};

/** The verdict of one layer. */
export interface Finding {
	status: CheckStatus;
	denial?: RefusalWithReasons;
}

export const PASSED: Finding = { status: 'passed' };
export const SKIPPED: Finding = { status: 'skipped' };

export function fail(code: keyof typeof MESSAGES, reasons: string[]): Finding {
	return {
		status: code === 'effect_inconclusive' ? 'inconclusive' : 'failed',
		denial: {
			refusal: refuse(code, `${MESSAGES[code]} Do not repeat the call. ${NO_OTHER_WAY}`),
			reasons,
		},
	};
}

/** Paths for the audit log. A service chooses its keys, so only plain names are repeated. */
export function listPaths(label: string, paths: string[]): string[] {
	const listed = paths.slice(0, MAX_LISTED).map((path) => {
		const steps = redactText(path).split('.', 12);
		const plain = steps.map((step) => (/^[\w*-]{0,40}$/.test(step) ? step : '?'));
		return `${label}: ${plain.join('.') || '(whole value)'}`;
	});
	const more = paths.length - listed.length;
	return more > 0 ? [...listed, `${label}: ${more} more`] : listed;
}
