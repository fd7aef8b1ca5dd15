import { openPostgresStore, type PostgresSettings } from '../../stores/postgres/openPostgresStore';
import { openEmbeddedStore } from '../../stores/sqlite/openEmbeddedStore';

/** An embedded store's folder, or a PostgreSQL store's settings. */
export type Place = string | PostgresSettings;

export function openPlace(place: Place, clock?: () => number) {
	return typeof place === 'string'
		? openEmbeddedStore(place, { clock })
		: openPostgresStore(place, { clock });
}
