import { once } from 'node:events';
import { clearTimeout, setTimeout } from 'node:timers';
import { Worker } from 'node:worker_threads';
import type { ExamineApart, Examined } from '../../core';

const IDLE_MS = 30_000;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
let line: Promise<unknown> = Promise.resolve();

function end(): void {
	void thread?.terminate();
	thread = undefined;
}

async function ask(message: object): Promise<Examined> {
	clearTimeout(idle);
	const asked = (thread ??= new Worker(require.resolve('./examineThread')));
	asked.ref();
	try {
		asked.postMessage(message);
		return (await once(asked, 'message'))[0];
	} catch (error) {
		end();
		throw error;
	} finally {
		asked.unref();
		idle = setTimeout(end, IDLE_MS).unref();
	}
}

/** One thread takes the answers in turn, so that memory holds the work of only one. */
export const examineApart: ExamineApart = async (source, answer) => {
	const examined = line.then(() => ask({ source, answer }));
	line = examined.then(
		() => undefined,
		() => undefined,
	);
	return await examined;
};
