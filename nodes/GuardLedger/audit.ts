import { Readable } from 'node:stream';
import { ConfigurationError, valueAt, type AuditHead, type Json } from '../../core';
import {
	auditRows,
	DAY_MS,
	exportAudit,
	forgetCalls,
	forgetDocuments,
	recordFailure,
	topRefusals,
	verifyLog,
} from '../../core/operations';
import { auditQuery } from './auditQuery';
import { jsonParameter } from './jsonParameter';
import { asItems, limitOf, takeRows, type Operations } from './operation';

const MIME_TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' };

/** The item of n8n's Error Trigger. */
interface ErrorItem {
	workflow?: { id?: string };
	execution?: { id?: string; lastNodeExecuted?: string; error?: { message?: string } };
	trigger?: { error?: { message?: string } };
}

/** Takes the item of Get Head, or that of Verify. */
function expectedHead(parameter: unknown): AuditHead | undefined {
	const given = jsonParameter<Json>(parameter, 'Expected Head') ?? undefined;
	if (given === undefined) return undefined;
	const head = valueAt(given, ['head']) ?? given;
	const [seq, mac] = [valueAt(head, ['seq']), valueAt(head, ['mac'])];
	if (Number.isInteger(seq) && typeof mac === 'string') return { seq: Number(seq), mac };
	throw new ConfigurationError(
		'Expected Head is not a head',
		'Give "seq" and "mac", as Get Head does.',
	);
}

export const auditOperations: Operations = {
	async getAll(request) {
		const cursor = Number(request.read<unknown>('options.cursor', 0));
		if (!Number.isInteger(cursor) || cursor < 0) {
			throw new ConfigurationError(
				'Continue After is not the number of a row',
				'Give the "seq" of the last row of the page before.',
			);
		}
		const oldestFirst = request.read('options.oldestFirst', false);
		const query = {
			...auditQuery(request),
			cursor: cursor || undefined,
			newestFirst: !oldestFirst,
		};
		const rows = auditRows(request.guard.store, query, limitOf(request));
		return await takeRows(request, rows, (row) => row);
	},

	async getTimeline({ guard, text }) {
		const rows: object[] = [];
		const where = { trace_id: text('traceId') };
		if (!where.trace_id) {
			throw new ConfigurationError(
				'Trace ID is empty',
				'Give the "traceId" of a call, or the "trace_id" of a row.',
			);
		}
		for await (const row of auditRows(guard.store, { where })) rows.push(row);
		return rows.flatMap((row) => asItems(row));
	},

	async getTopRefusals(request) {
		const limit = limitOf(request);
		return asItems(...(await topRefusals(request.guard.store, auditQuery(request), limit)));
	},

	async getHead({ guard }) {
		return asItems((await guard.store.auditBounds()).head);
	},

	async verify({ guard, read }) {
		const head = expectedHead(read('expectedHead'));
		const verification = await verifyLog(guard.store, head);
		const { anchor } = await guard.store.auditBounds();
		// A head whose row retention has removed proves nothing.
		const headChecked = verification.ok && head !== undefined && head.seq >= anchor.seq;
		return asItems({ ...verification, headChecked });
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
		if (!(days >= 1)) {
			throw new ConfigurationError(
				'Keep (Days) is not a number of 1 or more',
				'Say for how many days rows must be kept.',
			);
		}
		const removedRows = await guard.store.pruneAudit(Math.max(0, Date.now() - days * DAY_MS));
		await forgetCalls(guard.store);
		const removedRecords = await guard.store.prune();
		return asItems({
			removedRows,
			removedRecords,
			removedRegistries: await forgetDocuments(guard.store),
		});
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
