#!/usr/bin/env bash
# Starts `COMMAND... serve` on loopback, checks its page, a digest and a product, and stops it.
# Usage: answer_once.sh BACKEND COMMAND...
set -euo pipefail
backend=$1
shift
log=$(mktemp)
"$@" serve --host 127.0.0.1 --port 0 --backend "$backend" 2>"$log" &
service=$!
trap 'kill $service 2>/dev/null || true; cat "$log"; rm "$log"' EXIT
until url=$(grep -oP 'serving on \K\S+' "$log"); do
    kill -0 $service
    sleep 1
done

expect() {
    local reply
    reply=$(curl --silent --show-error --noproxy '*' "${@:2}")
    [[ $reply == *"$1"* ]] || { echo "Expected $1 in: $reply" >&2 && exit 1; }
}

expect '<title>ringmill</title>' "$url/"
expect b76bf4fdfcf51bcb5b8fe337b19975506b0432e9f591cf4284f3b00bac3f2365 \
    --data-binary abc "$url/v1/hash/swifftx-256?backend=$backend"
# (1 + 2x)(3 + x^255) = 1 + 6x + x^255, because x^256 = -1.
zeros=$(printf ',0%.0s' {1..253})
expect "[1,6$zeros,1]" --header 'Content-Type: application/json' \
    --data "{\"ring\": \"ml-dsa\", \"a\": [1,2$zeros,0], \"b\": [3,0$zeros,1]}" \
    "$url/v1/multiply?backend=$backend"
kill $service
wait $service
