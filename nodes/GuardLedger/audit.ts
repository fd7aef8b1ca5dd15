import { Readable } from 'node:stream';
import { auditRows } from '../../core/audit/auditPages';
import { exportAudit } from '../../core/audit/exportAudit';
import { topRefusals } from '../../core/audit/topRefusals';
import type { AuditHead } from '../../core/audit/types';
import { verifyChain } from '../../core/audit/verifyChain';
import { ConfigurationError } from '../../core/errors';
import { recordFailure } from '../../core/ledger/recordFailure';
import { auditQuery } from './auditQuery';
import { jsonParameter } from './jsonParameter';
import { asItems, takeRows, type Operations } from './operation';

const DAY_MS = 86_400_000;
const MAX_TOP_REFUSALS = 1_000;
const MIME_TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' };

/** The item of n8n's Error Trigger. */
interface ErrorItem {
	workflow?: { id?: string };
	execution?: { id?: string; lastNodeExecuted?: string; error?: { message?: string } };
	trigger?: { error?: { message?: string } };
}

export const auditOperations: Operations = {
	async getAll(request) {
		const { cursor, oldestFirst } = request.read<{ cursor?: number; oldestFirst?: boolean }>(
			'options',
			{},
		);
		const query = {
			...auditQuery(request),
			cursor: cursor || undefined,
			newestFirst: !oldestFirst,
		};
		return await takeRows(request, auditRows(request.guard.store, query), (row) => row);
	},

	async getTimeline({ guard, read }) {
		const rows: object[] = [];
		const where = { trace_id: read('traceId').trim() };
		for await (const row of auditRows(guard.store, { where })) rows.push(row);
		return rows.flatMap((row) => asItems(row));
	},

	async getTopRefusals(request) {
		const limit = request.read('returnAll', false) ? MAX_TOP_REFUSALS : request.read('limit', 50);
		return asItems(...(await topRefusals(request.guard.store, auditQuery(request), limit)));
	},

	async getHead({ guard }) {
		return asItems((await guard.store.auditBounds()).head);
	},

	async verify({ guard, read }) {
		const head = jsonParameter<AuditHead>(read('expectedHead'), 'Expected Head') ?? undefined;
		if (head && !(Number.isInteger(head.seq) && typeof head.mac === 'string')) {
			throw new ConfigurationError(
				'Expected Head is not a head',
				'Give "seq" and "mac", as Get Head does.',
			);
		}
		return asItems(await verifyChain(guard.store, head));
	},

	async export(request) {
		const format = request.read<keyof typeof MIME_TYPES>('format');
		const text = Readable.from(exportAudit(request.guard.store, auditQuery(request), format), {
			objectMode: false,
		});
		const fileName = `audit.${format}`;
		const data = await request.context.helpers.prepareBinaryData(
			text,
			fileName,
			MIME_TYPES[format],
		);
		return [{ json: { fileName }, binary: { data } }];
	},

	async applyRetention({ guard, read }) {
		const days = Number(read<unknown>('keepDays'));
		if (!(days >= 1)) throw new ConfigurationError('Keep (Days) must be 1 or more');
		const removedRows = await guard.store.pruneAudit(Date.now() - days * DAY_MS);
		return asItems({ removedRows, removedRecords: await guard.store.prune() });
	},

	async recordFailure({ context, guard, index }) {
		const { workflow, execution, trigger } = context.getInputData()[index].json as ErrorItem;
		if (!workflow || !(execution ?? trigger)) {
			throw new ConfigurationError(
				'This item does not describe a failure',
				'Connect this node straight to an Error Trigger.',
			);
		}
		const failure = {
			workflowId: String(workflow.id ?? ''),
			executionId: String(execution?.id ?? ''),
			node: execution?.lastNodeExecuted ?? '',
			message: (execution ?? trigger)?.error?.message ?? '',
		};
		return asItems(await recordFailure(guard, failure));
	},
};
