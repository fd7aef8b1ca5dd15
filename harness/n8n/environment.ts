import { join } from 'node:path';
import { cacheFolder } from '../services/cacheFolder';

export interface QueueSettings {
	/** n8n's own database. It must exist. */
	postgres: { host: string; port: number; database: string; user: string; password?: string };
	redis: { host: string; port: number };
}

/** Keeps an instance on loopback, and stops it from calling home. Nothing else is inherited. */
export function localEnvironment(folder: string, port: number): NodeJS.ProcessEnv {
	return {
		PATH: process.env.PATH,
		HOME: folder,
		NODE_COMPILE_CACHE: join(cacheFolder(), 'compiled'),
		N8N_USER_FOLDER: folder,
		N8N_ENCRYPTION_KEY: 'for-local-sample-data-only',
		N8N_LISTEN_ADDRESS: '127.0.0.1',
		N8N_HOST: '127.0.0.1',
		N8N_PORT: String(port),
		N8N_EDITOR_BASE_URL: `http://127.0.0.1:${port}`,
		N8N_SECURE_COOKIE: 'false',
		// n8n otherwise compiles its expression runtime again for each execution.
		N8N_EXPRESSION_ENGINE_COMPILE_CACHE: 'true',
		// On a busy machine, n8n would take a slow ping for a lost database and answer 503.
		DB_PING_TIMEOUT_MS: '60000',
		N8N_UNVERIFIED_PACKAGES_ENABLED: 'true',
		N8N_DISABLED_MODULES: process.env.TOOL_GUARD_N8N_VERSION
			? undefined
			: 'mcp-registry,instance-ai',
		N8N_DIAGNOSTICS_ENABLED: 'false',
		N8N_DYNAMIC_BANNERS_ENABLED: 'false',
		N8N_LICENSE_AUTO_RENEW_ENABLED: 'false',
		N8N_PERSONALIZATION_ENABLED: 'false',
		N8N_TEMPLATES_ENABLED: 'false',
		N8N_VERIFIED_PACKAGES_ENABLED: 'false',
		N8N_VERSION_NOTIFICATIONS_ENABLED: 'false',
		N8N_VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED: 'false',
	};
}

export function queueEnvironment({ postgres, redis }: QueueSettings): NodeJS.ProcessEnv {
	return {
		EXECUTIONS_MODE: 'queue',
		DB_TYPE: 'postgresdb',
		DB_POSTGRESDB_HOST: postgres.host,
		DB_POSTGRESDB_PORT: String(postgres.port),
		DB_POSTGRESDB_DATABASE: postgres.database,
		DB_POSTGRESDB_USER: postgres.user,
		DB_POSTGRESDB_PASSWORD: postgres.password,
		QUEUE_BULL_REDIS_HOST: redis.host,
		QUEUE_BULL_REDIS_PORT: String(redis.port),
	};
}

export function workerEnvironment(healthPort: number): NodeJS.ProcessEnv {
	return {
		QUEUE_HEALTH_CHECK_ACTIVE: 'true',
		QUEUE_HEALTH_CHECK_PORT: String(healthPort),
		N8N_WORKER_SERVER_ADDRESS: '127.0.0.1',
	};
}
