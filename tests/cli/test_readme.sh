# Runs the README's models and commands, and follows every link of the manual.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/support/page.sh"

ln -s "$SOURCE_DIR/models" models
follow_page ../README.md
[ $commands -ge 3 ] || fail "only $commands commands were found"
has ball.html "<html"

anchors() { sed -n 's/^#\{1,\} //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

links=0
for page in "$SOURCE_DIR"/*.md "$SOURCE_DIR"/docs/*.md; do
    latest=$page
    grep -oE '\]\([^) ]+\)|src="[^"]+"' "$page" | sed 's/^\](//; s/^src="//; s/.$//' | grep -v '^http' >links
    while IFS='#' read -r file anchor; do
        links=$((links + 1))
        target=${file:+${page%/*}/$file}
        [ -e "${target:=$page}" ] || fail "there is no $file"
        [ -z "$anchor" ] || anchors "$target" | grep -qx -e "$anchor" || fail "there is no $file#$anchor"
    done <links
done
[ $links -ge 100 ] || fail "only $links links were found"
