# shellcheck shell=bash
# Sourced by the benchmarks: a folder to work in, and a server of their own.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/setup.sh"

work=$(mktemp -d)
server=
TALLYARD_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export TALLYARD_TOKEN TALLYARD_ADMIN_TOKEN=$TALLYARD_TOKEN TALLYARD_SERVER

# TALLYARD_BINARY names a binary to use in place of a new release build.
tallyard=${TALLYARD_BINARY:-$target/release/tallyard}

build() { [[ -n ${TALLYARD_BINARY:-} ]] || "$root/scripts/run" --version >&2; }

start() {
    : >"$work/out"
    "$tallyard" serve --data "$work/data" --listen 127.0.0.1:0 >"$work/out" 2>"$work/log" &
    server=$!
    until TALLYARD_SERVER=$(grep -oP 'Listening on \K\S+' "$work/out"); do
        kill -0 "$server" || fail "the server stopped: $(<"$work/log")"
        sleep 0.01
    done
}

stop() {
    kill "$server"
    wait "$server"
    server=
}

peak_memory_mb() { awk '/VmHWM/ { printf "%.0f", $2 / 1024 }' "/proc/$server/status"; }

report_memory() {
    local mb
    mb=$(peak_memory_mb)
    echo "Peak memory $1: $mb MB"
}

clean_up() {
    [[ -z $server ]] || stop || true
    rm -rf "$work"
}
trap clean_up EXIT
