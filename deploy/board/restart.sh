#!/usr/bin/env bash
# Restarts the service, waits until it serves or stops, and shows what it logged on the way.
set -euo pipefail

systemctl daemon-reload
systemctl enable --quiet ringmill
systemctl restart ringmill
invocation=$(systemctl show --property InvocationID --value ringmill)

log() {
    journalctl --output cat "_SYSTEMD_INVOCATION_ID=$invocation"
}

for _ in {1..180}; do
    if [[ $(log) == *"is serving on"* ]]; then
        log
        exit
    fi
    systemctl is-active --quiet ringmill || break
    sleep 1
done
log >&2
echo "restart.sh: ringmill is not serving; see journalctl -u ringmill" >&2
exit 1
