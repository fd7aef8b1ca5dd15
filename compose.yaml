# One n8n with the package and the templates. See docs/install.md.
name: tool-guard

x-n8n: &n8n
  build:
    context: .
    dockerfile: docker/Dockerfile
    args:
      N8N_VERSION: ${N8N_VERSION:-2.45.5}
  # So that "up" takes in a newer checkout or N8N_VERSION.
  pull_policy: build
  # Your other settings of n8n.
  env_file: [{ path: n8n.env, required: false }]
  environment:
    N8N_WEBHOOK_URL: ${N8N_WEBHOOK_URL:-http://localhost:5678/}
  volumes:
    # n8n's own data, and the store.
    - n8n:/home/node/.n8n

services:
  self-check:
    <<: *n8n
    entrypoint: [node, /opt/tool-guard/selfCheck.mjs, --if-new]

  templates:
    <<: *n8n
    entrypoint: [sh, /opt/tool-guard/link.sh, node, /opt/tool-guard/importTemplates.mjs]
    depends_on:
      self-check: { condition: service_completed_successfully }

  n8n:
    <<: *n8n
    restart: unless-stopped
    # n8n gives running executions 30 seconds. A call that is cut off becomes unknown.
    stop_grace_period: 40s
    ports:
      # This machine only, since n8n's first visitor becomes its owner.
      - 127.0.0.1:5678:5678
    depends_on:
      templates: { condition: service_completed_successfully }
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - fetch('http://localhost:5678/healthz/readiness').then(({ ok }) => process.exit(+!ok))
      interval: 10s
      start_period: 5m

volumes:
  n8n:
