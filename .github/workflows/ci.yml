name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      # The tests take PostgreSQL, Redis, Compose and actionlint from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/n8n-nodes-tool-guard/n8n-*
          key: n8n-${{ runner.os }}-${{ hashFiles('harness/n8n/host/package-lock.json') }}
      - run: .ci/run

  docker:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        file: [compose.yaml, compose.queue.yaml]
    env:
      COMPOSE_FILE: ${{ matrix.file }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: sh docker/secrets.sh
      - run: docker compose up --wait
      - name: The first template pays
        run: node scripts/launch.mjs test/docker/smoke.ts http://127.0.0.1:5678 paid
      - name: Doctor finds no problem
        if: matrix.file == 'compose.yaml'
        run: docker compose exec -T -e N8N_WEBHOOK_URL=https://n8n.example.com/ n8n tool-guard doctor
      - name: Doctor finds no problem in queue mode
        if: matrix.file == 'compose.queue.yaml'
        run: |
          # shellcheck disable=SC2016 # The container's shell expands it.
          docker compose exec -T -e N8N_WEBHOOK_URL=https://n8n.example.com/ n8n sh -c \
            'PGPASSWORD=$DB_POSTGRESDB_PASSWORD tool-guard doctor --postgres postgres://n8n@postgres/n8n --tls disable'
      - name: Replace the containers, and keep the volumes
        run: docker compose down && docker compose up --wait
      - name: The first template does not pay again
        run: node scripts/launch.mjs test/docker/smoke.ts http://127.0.0.1:5678 duplicate
      - if: failure()
        run: docker compose logs

  self-check:
    name: Self-check on n8n ${{ matrix.n8n }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        # The oldest that is supported, and the newest of each line.
        n8n: [2.41.1, 2.x, 3.x]
    steps:
      - uses: actions/checkout@v4
      - name: Find the version
        env:
          GH_TOKEN: ${{ github.token }}
          WANTED: ${{ matrix.n8n }}
        run: |
          version=$WANTED
          if [[ $WANTED == *.x ]]; then
            version=$(gh release list --repo n8n-io/n8n --exclude-pre-releases --limit 500 --json tagName --jq '.[].tagName' |
              sed -nE "s/^n8n@(${WANTED%.x}\.[0-9]+\.[0-9]+)$/\1/p" | sort -V | tail -n 1)
          fi
          echo "N8N_VERSION=${version:?n8n has no such release}" >>"$GITHUB_ENV"
      - run: docker compose run --rm --no-TTY self-check
      - name: The templates import, and n8n starts
        run: docker compose up --wait
      - if: failure()
        run: docker compose logs
