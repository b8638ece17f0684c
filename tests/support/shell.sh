# What shell tests share. Each runs in an empty folder of its own, with `epicycle` on the path, and
# fails at its end if any check has failed.
set -u
: "${SOURCE_DIR:?}" "${BUILD_DIR:?}"
PATH=$BUILD_DIR:$PATH
LC_ALL=C
export LC_ALL
unset EPICYCLE_PATH
scratch=$(mktemp -d) && cd "$scratch" || exit 1
failures=0
status=0
latest=
trap 'status=$?; cd /; rm -rf "$scratch"; [ $failures = 0 ] && exit $status; exit 1' EXIT

fail() {
    failures=$((failures + 1))
    printf 'FAIL: %s\n  after: %s\n' "$1" "$latest"
    [ $# -lt 2 ] || head -n 20 "$2" | sed 's/^/  | /'
}

# expect STATUS COMMAND...: runs the command, and leaves what it printed in `out` and `err`.
expect() {
    wanted=$1
    shift
    latest=$*
    "$@" >out 2>err
    got=$?
    [ "$got" = "$wanted" ] || fail "exit status $got, not $wanted" err
}

# has FILE TEXT, lacks FILE TEXT and matches FILE REGEX look at parts; `is` at the whole.
has() { grep -qF -e "$2" "$1" || fail "$1 lacks '$2'" "$1"; }
lacks() { ! grep -qF -e "$2" "$1" || fail "$1 has '$2'" "$1"; }
matches() { grep -qE -e "$2" "$1" || fail "$1 does not match '$2'" "$1"; }
is() { [ "$(cat "$1")" = "$2" ] || fail "$1 is not '$2'" "$1"; }
missing() { [ ! -e "$1" ] || fail "$1 exists"; }
