import { isObject } from '../core';
import type { Choice, Draft, ReviewAnswer } from '../core/review';
import {
	MAX_NAME_LENGTH,
	MAX_REASON_LENGTH,
	NAME_FIELD,
	raiseField,
	reasonField,
	SHARED_REASON_FIELD,
	splitField,
	TICKED_FIELD,
} from './fields';
import { firstCharacters } from './visibleText';

/** Reads the review form. A body that the form cannot have sent decides nothing. */
export function readAnswer(body: unknown): ReviewAnswer {
	const fields = new Map<string, string>();
	let wellFormed = true;
	for (const [field, value] of Object.entries(isObject(body) ? body : {})) {
		if (typeof value === 'string') fields.set(field, value.replaceAll('\r\n', '\n'));
		else wellFormed = false;
	}
	const choices = wellFormed ? readChoices(fields) : [];
	const drafts = choices.filter(({ verdict }) => verdict === undefined);
	return {
		name: capped(fields.get(NAME_FIELD)?.replace(/\s+/g, ' '), MAX_NAME_LENGTH),
		choices: choices.filter(({ verdict }) => verdict !== undefined) as Choice[],
		...(drafts.length > 0 && { drafts }),
	};
}

function readChoices(fields: Map<string, string>): Draft[] {
	const verdicts = new Map<string, { revision: number; verdict: string }>();
	const edits = new Map<string, Map<string, string>>();
	const reasons: string[] = [];
	for (const [field, value] of fields) {
		const pieces = splitField(field);
		const [kind, id, detail] = pieces;
		if (kind === 'verdict') {
			if (pieces.length !== 3 || !/^\d{1,9}$/.test(detail) || verdicts.has(id)) return [];
			verdicts.set(id, {
				revision: Number(detail),
				verdict: value === TICKED_FIELD ? (fields.get(TICKED_FIELD) ?? '') : value,
			});
		} else if (kind === 'reason' && id !== undefined && value) {
			reasons.push(id);
		} else if (kind === 'edit') {
			const typed = edits.get(id) ?? new Map<string, string>();
			if (pieces.length !== 3 || typed.has(detail)) return [];
			edits.set(id, typed.set(detail, value));
		}
	}
	return [...new Set([...verdicts.keys(), ...edits.keys(), ...reasons])].map((id): Draft => {
		const { revision, verdict } = verdicts.get(id) ?? {};
		const reason = fields.get(reasonField(id)) ?? fields.get(SHARED_REASON_FIELD);
		return {
			id,
			revision,
			verdict: verdict === 'approve' || verdict === 'reject' ? verdict : undefined,
			...(verdict === 'always' && { verdict: 'approve', always: true }),
			reason: capped(reason, MAX_REASON_LENGTH),
			edits: Object.fromEntries(edits.get(id) ?? []),
			raise: fields.get(raiseField(id)),
		};
	});
}

function capped(text: string | undefined, length: number): string {
	return firstCharacters((text ?? '').trim(), length);
}
