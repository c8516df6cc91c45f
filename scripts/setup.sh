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

# has COMMAND...
has() {
    local name
    for name; do command -v "$name" >/dev/null || return 1; done
}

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

# lacking PACKAGE...: ends the script, with the command that someone who can become root must run.
lacking() {
    has apt-get || fail "install what Debian calls $*, and run this again."
    fail "could not install $*. Run this, and then try again:
    sudo sh -c 'apt-get update && apt-get install -y $*'"
}

# need COMMAND...: installs the Debian packages of those that are missing, all at once.
need() {
    local name packages=()
    for name; do
        has "$name" || case $name in
        cc | c++) packages+=(build-essential) ;;
        curl) packages+=(curl ca-certificates) ;;
        npm) packages+=(nodejs npm) ;;
        *) packages+=("$name") ;;
        esac
    done
    [[ ${#packages[@]} -eq 0 ]] || apt_install "${packages[@]}" || lacking "${packages[@]}"
}
