import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where the programs that the demo and the tests install are kept between runs. */
export function cacheFolder(): string {
	return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'n8n-nodes-tool-guard');
}
