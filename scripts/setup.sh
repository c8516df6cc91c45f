# shellcheck shell=bash
# Sourced by the other scripts: where things are, and how to install what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
target=${CARGO_TARGET_DIR:-$root/target}

say() { printf '\033[1m==> %s\033[0m\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: fails where there is no apt, or no way to become root.
apt_install() {
    has apt-get || return 1
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if [[ $EUID -ne 0 ]]; then
        has sudo || return 1
        as_root=(sudo "${as_root[@]}")
    fi
    say "Installing $* with apt-get"
    "${as_root[@]}" apt-get update -qq >&2 &&
        "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@" >&2
}

# lacking WHAT PACKAGE...: ends the script, with the command that someone who can become root must run.
lacking() {
    has apt-get || fail "$1 is missing. Install it (on Debian: ${*:2}), and run this again."
    fail "$1 is missing, and could not be installed. Run this, and then try again:
    sudo sh -c 'apt-get update && apt-get install -y ${*:2}'"
}

# need COMMAND PACKAGE...: installs the Debian packages unless the command is there.
need() {
    has "$1" || apt_install "${@:2}" || lacking "$@"
}
