#!/bin/sh
# Links the image's package into the folder where n8n looks for it, then runs the arguments.
set -eu

name=n8n-nodes-tool-guard
nodes="${N8N_USER_FOLDER:-$HOME}/.n8n/nodes"
link="$nodes/node_modules/$name"

mkdir -p "$nodes/node_modules"
if [ -e "$link" ] && [ ! -L "$link" ]; then
	kept="$nodes/$name.replaced-$(date +%s)"
	mv "$link" "$kept"
	echo "The image's $name replaces the copy in the volume, which is now $kept." >&2
fi
target="$(dirname "$0")/node_modules/$name"
# Containers that share a volume must not take the link from one that is loading.
[ "$(readlink "$link")" = "$target" ] || ln -sfn "$target" "$link"

exec "$@"
