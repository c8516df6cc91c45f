# shellcheck shell=bash disable=SC2154
# Sourced after server.sh: a throwaway PostgreSQL to compare with.

cluster=$work/cluster

# PostgreSQL will not run as root.
as_owner() {
    if [[ $EUID -eq 0 ]]; then (cd / && runuser -u nobody -- "$@"); else "$@"; fi
}

# It listens only on a socket in its own folder. Its defaults sync each commit. Arguments go to `postgres`.
# shellcheck disable=SC2120
start_cluster() {
    bin=$(find /usr/lib/postgresql -name initdb -printf '%h\n' 2>/dev/null | sort -V | tail -n 1) || true
    [[ -n $bin ]] || bin=$(pg_config --bindir) || fail "PostgreSQL is missing. Install it, or leave this part out."
    mkdir -m 700 "$cluster"
    if [[ $EUID -eq 0 ]]; then chmod 711 "$work" && chown nobody "$cluster"; fi
    as_owner "$bin/initdb" -D "$cluster/data" -U bench -A trust -E UTF8 --no-locale --no-sync >/dev/null
    as_owner "$bin/pg_ctl" -s -w -D "$cluster/data" -l "$cluster/log" start \
        -o "-c listen_addresses= -k $cluster -p 5432 -c shared_buffers=512MB -c max_wal_size=4GB $*"
    "$bin/postgres" --version
}

stop_cluster() {
    [[ ! -f $cluster/data/postmaster.pid ]] || as_owner "$bin/pg_ctl" -s -D "$cluster/data" -m immediate stop
    rm -rf "$cluster"
}

sql() { "$bin/psql" -X -qAt -v ON_ERROR_STOP=1 -h "$cluster" -p 5432 -U bench postgres "$@"; }

# Runs all of $work/scripts at once, each in a session of its own.
run_scripts() {
    local script session sessions=()
    for script in "$work"/scripts/*.sql; do
        sql -f "$script" &
        sessions+=($!)
    done
    for session in "${sessions[@]}"; do wait "$session"; done
}

trap 'stop_cluster || true; clean_up' EXIT
