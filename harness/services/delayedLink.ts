import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { setTimeout } from 'node:timers';

/** Leads to a server on this machine as a network would, with `roundTripMs` added to each answer. */
export async function delayedLink(
	target: { host: string; port: number },
	roundTripMs: number,
): Promise<{ port: number } & AsyncDisposable> {
	// Timers count whole milliseconds, so the two ways may differ by one.
	const there = Math.floor(roundTripMs / 2);
	const carry = (from: Socket, to: Socket, ms: number): void => {
		from.on('data', (data) => setTimeout(() => to.write(data), ms));
		from.on('close', () => setTimeout(() => to.destroy(), ms)).on('error', () => {});
	};
	const server = createServer({ noDelay: true }, (client) => {
		const upstream = connect({ host: target.host, port: target.port, noDelay: true });
		carry(client, upstream, there);
		carry(upstream, client, roundTripMs - there);
	});
	await once(server.listen(0, '127.0.0.1'), 'listening');
	const { port } = server.address() as AddressInfo;
	return { port, [Symbol.asyncDispose]: () => server[Symbol.asyncDispose]() };
}
