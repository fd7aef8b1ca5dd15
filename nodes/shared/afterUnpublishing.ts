import type { IHookFunctions, INodeType } from 'n8n-workflow';
import { messageOf, type GuardContext } from '../../core';
import { mendRequests } from '../../core/review';

/** n8n does not say when a new version is in place, so open requests are looked at more than once. */
const LOOK_AFTER_MS = [2000, 10_000, 60_000];

const timers = new Map<string, NodeJS.Timeout[]>();

/**
 * For the webhook of a review page. When n8n takes it down, as it does for each change of its node, the
 * open requests follow: their links may have to be sent again, or to other approvers.
 */
export function afterUnpublishing(
	open: (context: IHookFunctions) => Promise<GuardContext>,
): NonNullable<NonNullable<INodeType['webhookMethods']>['default']> {
	return {
		checkExists: async () => true,
		create: async () => true,
		async delete(this: IHookFunctions): Promise<boolean> {
			const name = `${this.getWorkflow().id} ${this.getNode().id}`;
			const mend = (): Promise<void> =>
				open(this)
					.then(mendRequests)
					.catch((error) =>
						this.logger.warn(`Tool Guard could not look after open requests: ${messageOf(error)}`),
					);
			timers.get(name)?.forEach(clearTimeout);
			timers.set(
				name,
				LOOK_AFTER_MS.map((delay) => setTimeout(() => void mend(), delay).unref()),
			);
			return true;
		},
	};
}
