import type { IExecuteFunctions } from 'n8n-workflow';
import { ConfigurationError, type JsonObject } from '../../core';
import { namedValuesReader } from '../shared/fields/facts';
import { showHints } from '../shared/hints';

/** Never throws: the effect has happened, so its claim must close. Without state it is inconclusive. */
export function stateAfterReader(
	context: IExecuteFunctions,
	resultNode: string,
): (itemIndex?: number) => JsonObject | undefined {
	const mapped = context.getNodeParameter('stateAfter.values', 0, [], { rawExpressions: true });
	if ((mapped as unknown[]).length > 0 && !resultNode) {
		showHints(context, 'info', () => [
			"This node takes its input for the tool's result. If that is a lookup for State After, name the side-effect node under Options > Result From Node.",
		]);
	}
	let read: ((itemIndex: number) => JsonObject) | undefined;
	let hinted = false;
	return (itemIndex) => {
		try {
			read ??= namedValuesReader(context, 'stateAfter');
			return itemIndex === undefined ? undefined : read(itemIndex);
		} catch (error) {
			// Any other error is to be expected: a failed call skips the lookup that is mapped.
			if (error instanceof ConfigurationError && !hinted) {
				hinted = true;
				showHints(context, 'warning', () => [`State After: ${error.message}. ${error.help}`]);
			}
			return undefined;
		}
	};
}
