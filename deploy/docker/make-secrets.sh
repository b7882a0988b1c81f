#!/bin/sh
# Writes an API key and Grafana's password for compose.yaml, and keeps any that exist.
set -eu
secrets=$(dirname "$0")/secrets

# Containers see these files with their modes, as other users. So the folder is what guards them.
install -d -m 700 "$secrets"
for file in "$secrets/keys" "$secrets/grafana-password"; do
    [ -s "$file" ] || od -An -N24 -w24 -tx1 /dev/urandom | tr -d ' ' >"$file"
    chmod 644 "$file"
    echo "$file"
done
