import type { DisplayCondition, INodeProperties } from 'n8n-workflow';

export const moreField: INodeProperties = {
	displayName: 'More Settings',
	name: 'more',
	type: 'boolean',
	noDataExpression: true,
	default: false,
	description:
		'Whether to show the settings that most workflows leave alone. Those in use are always shown.',
};

/** n8n's type for a condition leaves out objects, which it compares all the same. */
const equalTo = (eq: object): DisplayCondition => ({ _cnd: { eq: eq as never } });

/** Shown under More Settings, or once it is changed. n8n drops a hidden field, so a twin keeps its value. */
export function onRequest(field: INodeProperties): INodeProperties[] {
	const { show, hide } = field.displayOptions ?? {};
	const less = { ...show, more: [false] };
	const asked = { ...field, displayOptions: { show: { ...show, more: [true] }, hide } };
	// An empty collection has no value to keep.
	if (field.type === 'collection') {
		const empty = { [`/${field.name}`]: [equalTo({})] };
		return [asked, { ...field, displayOptions: { show: less, hide: { ...hide, ...empty } } }];
	}
	// Without the slash, n8n takes a field that depends on itself for a loop.
	const untouched = Array.isArray(field.default)
		? { [`/${field.name}.length`]: [0] }
		: { [`/${field.name}`]: [field.default as string | boolean] };
	return [
		asked,
		{ ...field, displayOptions: { show: less, hide: { ...hide, ...untouched } } },
		// eslint-disable-next-line n8n-nodes-base/node-param-default-missing -- it is the field's own
		{
			displayName: field.displayName,
			name: field.name,
			type: 'hidden',
			default: field.default,
			displayOptions: { show: { ...less, ...untouched }, hide },
		},
	];
}

/** Moves the named fields, with what depends on them left in place, behind More Settings. */
export function withMore(fields: INodeProperties[], names: string[]): INodeProperties[] {
	return fields.flatMap((field) =>
		names.includes(field.name) && field.type !== 'notice' ? onRequest(field) : field,
	);
}

/**
 * The editor deletes the value of a field whose name it stops showing. Where `field` does not
 * apply, this notice of the same name holds what was typed.
 */
export function keptWhileUnused(field: INodeProperties, sources: string[]): INodeProperties {
	const isList = field.type === 'fixedCollection';
	const empty = isList ? [{}, { [field.options![0].name]: [] }].map(equalTo) : [''];
	// eslint-disable-next-line n8n-nodes-base/node-param-default-missing -- it is the field's own
	return {
		displayName: `What you entered under ${field.displayName} is kept, but does not apply with this choice of Define Tools With.`,
		name: field.name,
		type: 'notice',
		default: field.default,
		displayOptions: {
			show: { registrySource: sources },
			hide: { [`/${field.name}`]: empty },
		},
	};
}
