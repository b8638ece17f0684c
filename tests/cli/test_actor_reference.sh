# docs/actors.md is what the classes say of themselves.
. "$SOURCE_DIR/tests/support/shell.sh"

expect 0 epicycle actors --markdown
diff "$SOURCE_DIR/docs/actors.md" out >changes || fail "docs/actors.md is stale; run 'make docs'" changes
