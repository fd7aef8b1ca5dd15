name: CI

on:
  push:
    branches: [main]
  pull_request:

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
      # The tests take PostgreSQL and Redis from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/n8n-nodes-tool-guard/n8n-*
          key: n8n-${{ runner.os }}-${{ hashFiles('demo/n8n/host/package-lock.json') }}
      - run: .ci/run
