import { once } from 'node:events';
import { connect } from 'node:net';
import { startRedis } from '../../harness/services/redis';

test('the throwaway Redis answers until it is stopped', async () => {
	const { host, port, stop } = await startRedis();
	const [answer] = await once(connect(port, host).end('PING\r\n'), 'data').finally(stop);
	expect(answer.toString()).toBe('+PONG\r\n');
	await expect(once(connect(port, host), 'connect')).rejects.toThrow('ECONNREFUSED');
});
