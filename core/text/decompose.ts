/** Normalizing sorts a run of combining marks in quadratic time, and no writing needs this many. */
const MANY_MARKS = /[\p{M}\uFF9E\uFF9F]{16,1024}/gu;

/** NFKD without invisible characters, for comparing texts that look or read alike. */
export function decompose(text: string): string {
	return text
		.replace(/\p{DI}/gu, '')
		.replace(MANY_MARKS, '')
		.normalize('NFKD');
}
