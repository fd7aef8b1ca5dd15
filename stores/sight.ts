import type { Reader, Sighting } from './driver';
import { requireMeta } from './meta';

/** Takes the number of a row of the log. */
export const SIGHT = 'SELECT *, (SELECT mac FROM @audit WHERE seq = ?) AS witnessed FROM @meta';

export async function sight(reader: Reader, witnessedRow = 0): Promise<Sighting> {
	return requireMeta((await reader.all<Sighting>(SIGHT, [witnessedRow]))[0]);
}
