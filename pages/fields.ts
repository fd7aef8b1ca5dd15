export const NAME_FIELD = 'name';
/** The reason for every call that has no reason field of its own. */
export const SHARED_REASON_FIELD = 'reason';

/** On a list, the verdict for every request that is ticked. */
export const TICKED_FIELD = 'ticked';

export const MAX_NAME_LENGTH = 200;
export const MAX_REASON_LENGTH = 2000;

/** A browser rewrites line breaks in a field's name, and a colon parts its pieces. */
function encode(text: string): string {
	return text.replace(/[^\w.-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function decode(text: string): string {
	return text.replace(/~([\da-f]{4})/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

/** The revision is part of the name, so that a call costs the form a single field. */
export function verdictField(id: string, revision: number): string {
	return `verdict:${encode(id)}:${revision}`;
}

export function reasonField(id: string): string {
	return `reason:${encode(id)}`;
}

export function raiseField(id: string): string {
	return `raise:${encode(id)}`;
}

export function editField(id: string, path: string): string {
	return `edit:${encode(id)}:${encode(path)}`;
}

export function splitField(name: string): string[] {
	return name.split(':').map(decode);
}
