# Saves the tutorial's models, runs its commands, and looks for the output that it shows.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/support/page.sh"

follow_page tutorial.md 'check direct.xml'
[ $commands -ge 10 ] || fail "only $commands commands were found"
matches fall.csv '^0\.5,0,18\.77'
has ball.html "<html"
