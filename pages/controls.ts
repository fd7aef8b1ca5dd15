import { editText, type Choice, type RequestView } from '../core/review';
import { editField, MAX_NAME_LENGTH, MAX_REASON_LENGTH, NAME_FIELD, verdictField } from './fields';
import { escapeHtml, revealUnseen, visibleText } from './visibleText';

/** A browser turns these into other characters on their way through a form. */
const ALTERED_BY_FORMS = /[\r\0\p{Surrogate}]/u;
const ONE_LINE_LENGTH = 60;

/**
 * Enter in a field presses a form's first button, and outside a dialog this one does nothing.
 * A disabled button would not do: Chromium passes over it on Enter in a radio button.
 */
export const ENTER_GUARD =
	'<button class="offscreen" formmethod="dialog" tabindex="-1" aria-hidden="true"></button>';

function labelled(label: string, hint: string, control: string): string {
	return `<label class="field"><strong>${label}</strong> <span class="muted">${hint}</span>${control}</label>`;
}

/** The HTML parser drops a line break that directly follows the tag, so it is given one to drop. */
function textarea(attributes: string, text: string): string {
	return `<textarea ${attributes}>\n${escapeHtml(text)}</textarea>`;
}

export function nameInput(name: string): string {
	const attributes = `name="${NAME_FIELD}" required autocomplete="name" maxlength="${MAX_NAME_LENGTH}"`;
	return labelled(
		'Your name',
		'Required. It is recorded with your decision.',
		`<input ${attributes} value="${escapeHtml(name)}">`,
	);
}

export function reasonInput(field: string, label: string, reason: string): string {
	const attributes = `name="${field}" rows="2" maxlength="${MAX_REASON_LENGTH}"`;
	return labelled(
		label,
		'Optional. If you reject, the agent is told why.',
		textarea(attributes, reason),
	);
}

export function editInputs(request: RequestView, sent: Choice | undefined): string {
	if (!request.editable.length) return '';
	const inputs = request.editable.map(({ path, value }) => {
		const original = editText(value);
		if (ALTERED_BY_FORMS.test(original)) {
			return `<p class="field"><strong>${visibleText(path)}</strong> <span class="muted">Read-only: it holds characters that a form would alter.</span></p>`;
		}
		const text = sent && Object.hasOwn(sent.edits, path) ? sent.edits[path] : original;
		const attributes = `name="${editField(request.id, path)}" spellcheck="false" autocapitalize="off"`;
		const control =
			text.length > ONE_LINE_LENGTH || text.includes('\n')
				? textarea(`${attributes} rows="5"`, text)
				: `<input ${attributes} value="${escapeHtml(text)}">`;
		return labelled(visibleText(path), editHint(value, original), control);
	});
	return `<fieldset><legend>Change values</legend><p class="muted">Optional. A change is checked again, and earlier approvals no longer count.</p>${inputs.join('')}</fieldset>`;
}

function editHint(value: unknown, text: string): string {
	const joined = text.replaceAll('\n', '');
	if (revealUnseen(joined, () => '') !== joined)
		return 'Holds invisible characters, which are marked above.';
	if (value === undefined) return 'Not set';
	if (typeof value === 'string') return 'Text';
	if (typeof value === 'number') return 'Number';
	return typeof value === 'boolean' ? 'true or false' : 'JSON';
}

function verdictLabels(request: RequestView): {
	question: string;
	approve: string;
	reject: string;
} {
	return request.subject === 'result'
		? {
				question: 'Release this result to the agent?',
				approve: 'Approve release',
				reject: 'Reject',
			}
		: { question: 'Let this call run?', approve: 'Approve', reject: 'Reject' };
}

export function verdictButtons(request: RequestView): string {
	const { question, approve, reject } = verdictLabels(request);
	const name = verdictField(request.id, request.revision);
	return (
		`<fieldset><legend>${question}</legend><div class="choices">` +
		`<button class="reject" name="${name}" value="reject">${reject}</button>` +
		`<button name="${name}" value="approve">${approve}</button></div></fieldset>`
	);
}

export function verdictRadios(
	request: RequestView,
	place: string,
	sent: Choice | undefined,
): string {
	const { question, approve, reject } = verdictLabels(request);
	const name = verdictField(request.id, request.revision);
	const radio = (value: string, label: string): string =>
		`<label class="choice"><input type="radio" name="${name}" value="${value}"${sent?.verdict === value ? ' checked' : ''}> ${label}</label>`;
	// A radio button cannot be cleared, so there is a third for taking a choice back.
	return `<fieldset><legend>${place} ${question}</legend><div class="choices">${radio('approve', approve)}${radio('reject', reject)}${radio('later', 'Decide later')}</div></fieldset>`;
}
