import { refuse, type Denial, type Issue } from '../model/refusal';

export function argumentsDenial({ issues, message }: { issues: Issue[]; message: string }): Denial {
	return {
		refusal: refuse('invalid_arguments', message, { mayRevise: true, issues }),
		reasons: issues.map(({ path, rule }) => `field.${path}: ${rule}`),
	};
}
