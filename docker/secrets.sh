#!/bin/sh
# Adds the secrets of compose.queue.yaml to .env in this folder. One that is there already is kept.
set -eu

umask 077
touch .env
for name in N8N_ENCRYPTION_KEY POSTGRES_PASSWORD TOOL_GUARD_SECRET; do
	grep -q "^[^#=]*${name}[[:space:]]*=[[:space:]]*[^[:space:]]" .env && continue
	printf '\n%s=%s\n' "$name" "$(od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n')" >>.env
done
echo "The secrets are in $PWD/.env. Keep a copy: n8n's credentials and the store open only with them."
