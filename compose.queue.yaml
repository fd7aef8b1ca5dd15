# n8n in queue mode, with PostgreSQL, Redis and two workers. See docs/install.md.
name: tool-guard-queue

x-environment: &environment
  N8N_WEBHOOK_URL: ${N8N_WEBHOOK_URL:-http://localhost:5678/}
  N8N_ENCRYPTION_KEY: ${N8N_ENCRYPTION_KEY:?run "sh docker/secrets.sh" first}
  EXECUTIONS_MODE: queue
  OFFLOAD_MANUAL_EXECUTIONS_TO_WORKERS: 'true'
  DB_TYPE: postgresdb
  DB_POSTGRESDB_HOST: postgres
  DB_POSTGRESDB_PORT: '5432'
  DB_POSTGRESDB_DATABASE: n8n
  DB_POSTGRESDB_USER: n8n
  DB_POSTGRESDB_PASSWORD: &password ${POSTGRES_PASSWORD:?run "sh docker/secrets.sh" first}
  QUEUE_BULL_REDIS_HOST: redis
  QUEUE_BULL_REDIS_PORT: '6379'

x-image: &image
  build:
    context: .
    dockerfile: docker/Dockerfile
    args:
      N8N_VERSION: ${N8N_VERSION:-2.45.5}
  # So that "up" takes in a newer checkout or N8N_VERSION.
  pull_policy: build
  # Your other settings of n8n.
  env_file: [{ path: n8n.env, required: false }]

x-running: &running
  restart: unless-stopped
  # n8n gives running executions 30 seconds. A call that is cut off becomes unknown.
  stop_grace_period: 40s
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - fetch('http://localhost:5678/healthz/readiness').then(({ ok }) => process.exit(+!ok))
    interval: 10s
    start_period: 5m

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_DB: n8n
      POSTGRES_USER: n8n
      POSTGRES_PASSWORD: *password
    volumes:
      # n8n's own data, and the store.
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # By TCP, which the image opens only when it has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=n8n]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, 'yes']
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  self-check:
    <<: *image
    entrypoint: [node, /opt/tool-guard/selfCheck.mjs, --if-new]
    volumes:
      - n8n:/home/node/.n8n

  templates:
    <<: *image
    entrypoint: [sh, /opt/tool-guard/link.sh, node, /opt/tool-guard/importTemplates.mjs]
    environment:
      <<: *environment
      # Only here, where it goes into a credential, so that no workflow can read it.
      TOOL_GUARD_SECRET: ${TOOL_GUARD_SECRET:?run "sh docker/secrets.sh" first}
    volumes:
      - n8n:/home/node/.n8n
    depends_on:
      self-check: { condition: service_completed_successfully }
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  n8n:
    <<: [*image, *running]
    environment: *environment
    volumes:
      - n8n:/home/node/.n8n
    ports:
      # This machine only, since n8n's first visitor becomes its owner.
      - 127.0.0.1:5678:5678
    depends_on:
      templates: { condition: service_completed_successfully }

  worker:
    <<: [*image, *running]
    command: [worker]
    deploy:
      replicas: 2
    environment:
      <<: *environment
      QUEUE_HEALTH_CHECK_ACTIVE: 'true'
    depends_on:
      # After an upgrade, it migrates n8n's database first.
      n8n: { condition: service_healthy }

volumes:
  n8n:
  postgres:
  redis:
