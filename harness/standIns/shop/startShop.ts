import { randomUUID } from 'node:crypto';
import { createServer, STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { JsonObject } from '../../../core/base/json';
import { listen, sendJson, type Listening } from '../listen';
import { deliveryFaults, Faults, type Fault } from './faults';
import { readRoutes } from './reads';
import { found, HttpError } from './route';
import { createSandbox } from './sandbox';
import { ShopData, type Effect } from './shopData';
import { writeRoutes } from './writes';

/** `refund` opens POST /refunds only, `write` every other write, and `read` the rest. */
export type Access = 'read' | 'refund' | 'write';

export interface ShopRequest {
	/** As in `POST /refunds`. */
	line: string;
	body: JsonObject;
	idempotencyKey?: string;
	fault?: Fault;
}

export interface Shop extends ShopData, Listening {
	url: string;
	keys: Record<Access, string>;
	/** The data of n8n's `httpHeaderAuth` credential. */
	credential(access: Access): object;
	/** Every request, whether or not it had an effect. */
	requests: ShopRequest[];
	faults: Faults;
	/** The shop waits for these before it goes on. If one throws, it answers 500 and goes no further. */
	hooks: Partial<
		Record<'beforeCommit' | 'afterCommit', (effect: Effect, fault?: Fault) => unknown>
	>;
	/** Ed25519, as PEM. */
	sandboxPublicKey: string;
}

/** The sample shop. It records `Idempotency-Key` and does not honour it: a repeated request pays again. */
export async function startShop(): Promise<Shop> {
	const data = new ShopData();
	const sandbox = createSandbox(data);
	const reads = { ...readRoutes(data), ...sandbox.routes };
	const writes = writeRoutes(data);
	const keys = { read: randomUUID(), refund: randomUUID(), write: randomUUID() };
	const requests: ShopRequest[] = [];
	const faults = new Faults();
	const hooks: Shop['hooks'] = {};

	async function handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
		const { pathname, searchParams } = new URL(incoming.url ?? '/', 'http://shop');
		const body: JsonObject = JSON.parse((await text(incoming)) || '{}');
		const idempotencyKey = incoming.headers['idempotency-key']?.toString();
		const request: ShopRequest = { line: `${incoming.method} ${pathname}`, body, idempotencyKey };
		requests.push(request);

		const [, collection, id = '', ...rest] = pathname.split('/');
		const route = `${incoming.method} /${[collection, ...(id ? [':id'] : []), ...rest].join('/')}`;
		const input = { id: decodeURIComponent(id), query: Object.fromEntries(searchParams), body };
		if (incoming.headers.authorization !== `Bearer ${keys[accessFor(route)]}`) {
			throw new HttpError(403, `This needs the ${accessFor(route)} key`);
		}

		if (!(route in writes)) {
			request.fault = faults.takeScripted(request.line);
			return answer(response, found(reads[route])(input), request.fault);
		}

		const write = writes[route](input);
		const fault =
			faults.takeScripted(write.target ?? route) ??
			faults.takeScripted(route) ??
			faults.takeRandom();
		request.fault = fault;
		if (deliveryOf(fault).commits) {
			const effect = Object.assign(write.effect, { request: body, idempotencyKey });
			await hooks.beforeCommit?.(effect, fault);
			write.commit?.(fault);
			data.ledger.push(effect);
			await hooks.afterCommit?.(effect, fault);
		}
		answer(response, write.effect.response, fault);
	}

	function accessFor(route: string): Access {
		if (route === 'POST /refunds') return 'refund';
		return route in writes ? 'write' : 'read';
	}

	const server = await listen(
		createServer((incoming, response) => {
			handle(incoming, response).catch((error: Error) => {
				sendJson(response, error instanceof HttpError ? error.status : 500, {
					error: error.message,
				});
			});
		}),
	);
	return Object.assign(data, server, {
		url: `http://127.0.0.1:${server.port}`,
		keys,
		credential: (access: Access) => ({ name: 'Authorization', value: `Bearer ${keys[access]}` }),
		requests,
		faults,
		hooks,
		sandboxPublicKey: sandbox.publicKey,
	});
}

const LARGE_RECEIPT = 'A line of an order. '.repeat(4200);

interface Delivery {
	commits: boolean;
	answer: number | 'hang' | 'drop' | 'large';
}

function deliveryOf(fault?: Fault): Delivery {
	const deliveries: Partial<Record<Fault, Delivery>> = deliveryFaults;
	return (fault && deliveries[fault]) ?? { commits: true, answer: 200 };
}

function answer(response: ServerResponse, body: object, fault?: Fault): void {
	const { answer: how } = deliveryOf(fault);
	if (how === 'hang') return;
	if (how === 'drop') return void response.destroy();
	if (how === 'large') return sendJson(response, 200, { ...body, receipt: LARGE_RECEIPT });
	if (how === 303) response.setHeader('location', '/receipts/not-there');
	if (how === 429) response.setHeader('retry-after', '1');
	sendJson(response, how, how === 200 ? body : { error: STATUS_CODES[how] });
}
