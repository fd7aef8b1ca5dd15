import { isObject, type JsonObject } from '../base/json';
import { describedAs } from './inWords';
import { listOf, mapOf } from './keywords';

/** Objects become one with the fields of all, so that the model can write any of them. */
function oneForm(forms: JsonObject[]): JsonObject {
	const objects = forms.filter(({ type }) => type === 'object');
	if (objects.length < forms.length) return forms.find(({ type }) => type === 'string') ?? forms[0];
	const properties = Object.assign({}, ...objects.map((form) => form.properties).reverse());
	const required = listOf(objects[0].required).filter((name) =>
		objects.every((form) => listOf(form.required).includes(name)),
	);
	return { type: 'object', properties, ...(required.length > 0 && { required }) };
}

/** A portable schema with no `anyOf`: one of its forms is shown, and the choice is said in words. */
export function withoutChoices(schema: JsonObject): JsonObject {
	if (Array.isArray(schema.anyOf)) {
		const forms = schema.anyOf.filter(isObject);
		const shown = withoutChoices(oneForm(forms));
		const choice = `It may fit any of these JSON Schemas: ${JSON.stringify(forms)}`;
		return { ...shown, description: describedAs(shown.description, [choice]) };
	}
	const { properties, items } = schema;
	const fields = Object.entries(mapOf(properties)).map(([name, field]) => [
		name,
		withoutChoices(mapOf(field)),
	]);
	return {
		...schema,
		...(properties !== undefined && { properties: Object.fromEntries(fields) }),
		...(isObject(items) && { items: withoutChoices(items) }),
	};
}
