import type { VNode } from 'preact';
import { editText, type Draft, type RequestView } from '../core/review';
import { Button, Field, Hidden } from './components/forms';
import { Text } from './components/Text';
import {
	editField,
	MAX_NAME_LENGTH,
	MAX_REASON_LENGTH,
	NAME_FIELD,
	raiseField,
	verdictField,
} from './fields';
import { pathInWords } from './names';
import { revealUnseen } from './visibleText';

/** A browser turns these into other characters on their way through a form. */
const ALTERED_BY_FORMS = /[\r\0\p{Surrogate}]/u;
const ALWAYS = "Approve, and don't ask again for this address";
const ONE_LINE_LENGTH = 60;

interface Answering {
	request: RequestView;
	sent?: Draft;
}

export function NameInput({ value }: { value?: string }): VNode {
	return (
		<Field
			label="Your name"
			hint="Required. It is recorded with your decision."
			name={NAME_FIELD}
			value={value}
			required
			autocomplete="name"
			maxlength={MAX_NAME_LENGTH}
		/>
	);
}

export function ReasonInput(props: { name: string; label: string; value?: string }): VNode {
	return (
		<Field
			{...props}
			hint="Optional. If you reject, the agent is told why."
			rows={2}
			maxlength={MAX_REASON_LENGTH}
		/>
	);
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

export function EditInputs({ request, sent }: Answering): VNode | null {
	if (!request.editable.length) return null;
	const inputs = request.editable.map(({ path, value }) => {
		const original = editText(value);
		if (ALTERED_BY_FORMS.test(original)) {
			return (
				<p class="field">
					<strong>
						<Text value={pathInWords(path)} />
					</strong>{' '}
					<span class="muted">Read-only: it holds characters that a form would alter.</span>
				</p>
			);
		}
		const text = sent && Object.hasOwn(sent.edits, path) ? sent.edits[path] : original;
		const rows = text.length > ONE_LINE_LENGTH || text.includes('\n') ? 5 : undefined;
		return (
			<Field
				label={<Text value={pathInWords(path)} />}
				hint={editHint(value, original)}
				name={editField(request.id, path)}
				value={text}
				rows={rows}
				exact
			/>
		);
	});
	return (
		<fieldset>
			<legend>Change values</legend>
			<p class="muted">
				Optional. A change is checked again, and earlier approvals no longer count.
			</p>
			{inputs}
			{request.raise && <Hidden fields={{ [raiseField(request.id)]: request.raise }} />}
		</fieldset>
	);
}

function wording({ subject, raise }: RequestView): { question: string; approve: string } {
	return subject === 'result'
		? { question: 'Release this result to the agent?', approve: 'Approve release' }
		: { question: 'Let this call run?', approve: raise ? 'Approve the raise' : 'Approve' };
}

export function VerdictButtons({ request }: Answering): VNode {
	const { question, approve } = wording(request);
	const name = verdictField(request.id, request.revision);
	return (
		<fieldset>
			<legend>{question}</legend>
			<div class="choices">
				<Button kind="reject" name={name} value="reject">
					Reject
				</Button>
				<Button name={name} value="approve">
					{approve}
				</Button>
			</div>
			{request.planted && (
				<div class="choices">
					<Button kind="quiet" name={name} value="always">
						{ALWAYS}
					</Button>
				</div>
			)}
		</fieldset>
	);
}

export function VerdictRadios({ request, sent, place }: Answering & { place: string }): VNode {
	const { question, approve } = wording(request);
	const name = verdictField(request.id, request.revision);
	// A radio button cannot be cleared, so there is a third for taking a choice back.
	const labels = Object.entries({
		approve,
		...(request.planted && { always: ALWAYS }),
		reject: 'Reject',
		later: 'Decide later',
	});
	const chosen = sent?.always ? 'always' : sent?.verdict;
	return (
		<fieldset>
			<legend>
				{place} {question}
			</legend>
			<div class="choices">
				{labels.map(([value, label]) => (
					<label class="choice">
						<input type="radio" name={name} value={value} checked={chosen === value} /> {label}
					</label>
				))}
			</div>
		</fieldset>
	);
}
