import type { ComponentChildren, VNode } from 'preact';

interface Parent {
	children?: ComponentChildren;
}

export function Hidden({ fields }: { fields: Record<string, string> }): VNode {
	return (
		<>
			{Object.entries(fields).map(([name, value]) => (
				<input type="hidden" name={name} value={value} />
			))}
		</>
	);
}

/**
 * Enter in a field presses a form's first button, and outside a dialog the first one here does
 * nothing. A disabled button would not do: Chromium passes over it on Enter in a radio button.
 */
export function PostForm({ action, children }: Parent & { action?: string }): VNode {
	return (
		<form method="post" action={action} accept-charset="utf-8" autocomplete="off">
			<button class="offscreen" formmethod="dialog" tabindex={-1} aria-hidden="true" />
			{children}
		</form>
	);
}

/** Fields side by side, sent in the query. `keep` is what the query must go on holding. */
export function FilterForm(props: Parent & { keep?: Record<string, string> }): VNode {
	return (
		<form class="filters" role="search">
			<Hidden fields={props.keep ?? {}} />
			{props.children}
			<Button kind="quiet">Filter</Button>
		</form>
	);
}

interface ButtonProps extends Parent {
	kind?: 'reject' | 'quiet';
	name?: string;
	value?: string;
}

export function Button({ kind, ...attributes }: ButtonProps): VNode {
	return <button class={kind} {...attributes} />;
}

interface FieldProps {
	label: ComponentChildren;
	hint?: string;
	name: string;
	value?: string;
}

function Labelled({ label, hint, children }: Parent & Pick<FieldProps, 'label' | 'hint'>): VNode {
	return (
		<label class="field">
			<strong>{label}</strong> {hint && <span class="muted">{hint}</span>}
			{children}
		</label>
	);
}

interface TextFieldProps extends FieldProps {
	/** Makes it a text area. */
	rows?: number;
	required?: boolean;
	maxlength?: number;
	autocomplete?: 'name';
	/** The ID of a list of suggestions. */
	list?: string;
	/** A phone must not correct what is typed. */
	exact?: boolean;
}

export function Field({
	label,
	hint,
	value = '',
	rows,
	exact,
	list,
	...rest
}: TextFieldProps): VNode {
	const attributes = {
		...rest,
		...(exact && { spellcheck: false, autocapitalize: 'off' as const }),
	};
	// The HTML parser drops a line break that directly follows the tag, so it is given one to drop.
	return (
		<Labelled label={label} hint={hint}>
			{rows ? (
				<textarea {...attributes} rows={rows}>{`\n${value}`}</textarea>
			) : (
				<input {...attributes} type="text" list={list} value={value} />
			)}
		</Labelled>
	);
}

export function Select(
	props: FieldProps & { options: Array<[value: string, label: string]> },
): VNode {
	return (
		<Labelled label={props.label} hint={props.hint}>
			<select name={props.name}>
				{props.options.map(([value, label]) => (
					<option value={value} selected={value === props.value}>
						{label}
					</option>
				))}
			</select>
		</Labelled>
	);
}
