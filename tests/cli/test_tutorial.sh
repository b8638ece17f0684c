# Saves the tutorial's models, runs its commands, and looks for the output that it shows.
. "$SOURCE_DIR/tests/support/shell.sh"

awk '/^```/ { block = block ? "" : $0; file = ""; next }
     block == "```xml" && !file { file = $2 }
     block == "```xml" { print > file }
     block == "```console" { print > "transcript" }' "$SOURCE_DIR/docs/tutorial.md"

commands=0
while IFS= read -r line; do
    case $line in
    '$ '*)
        commands=$((commands + 1))
        case $line in *'check direct.xml') wanted=3 ;; *) wanted=0 ;; esac
        expect $wanted sh -c "${line#??}" </dev/null
        cat out err >printed
        ;;
    *)
        pattern=$(printf '%s\n' "$line" | sed 's/[][\\.*^$]/\\&/g; s/\(\\\.\)\{3\}/.*/g')
        grep -qx -e "$pattern" printed || fail "the tutorial shows '$line'" printed
        ;;
    esac
done <transcript
[ $commands -ge 10 ] || fail "only $commands commands were found"
matches fall.csv '^0\.5,0,18\.77'
has ball.html "<html"
