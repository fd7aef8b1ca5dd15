import { ConfigurationError } from '../../core';
import { isFleeting } from '../../stores/sqlite/isFleeting';

/**
 * When n8n keeps its workflows in PostgreSQL, they outlive a folder that has no volume. They would
 * then run on an empty store, which has forgotten what was paid.
 */
export async function refuseFleetingFolder(
	folder: string,
	database: string | undefined = process.env.DB_TYPE,
): Promise<void> {
	if (database !== 'postgresdb' || !(await isFleeting(folder))) return;
	throw new ConfigurationError(
		'The embedded store would be lost when this container is replaced',
		`Calls could then run twice. Mount a volume at ${folder}. Or create a Tool Guard credential whose Store is PostgreSQL, and on every Tool Guard node set Store to "From Credential" and pick it.`,
	);
}
