import { refuse, type RefusalWithReasons, type Issue } from '../model/refusal';

export function argumentsDenial({
	issues,
	message,
}: {
	issues: Issue[];
	message: string;
}): RefusalWithReasons {
	return {
		refusal: refuse('invalid_arguments', message, { mayRevise: true, issues }),
		reasons: issues.map(({ path, rule }) => `field.${path}: ${rule}`),
	};
}
