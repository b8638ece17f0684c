# follow_page PAGE [FAILING]: saves the files that a page of docs shows, each of which has its name in
# its first line; runs its commands; and looks for the output that it shows, where ... is anything.
# A command that ends with FAILING must find its model invalid. It counts them in `commands`.
follow_page() {
    awk '/^```/ { block = block ? "" : $0; file = ""; next }
         block == "```xml" || block == "```csv" { if (!file) file = $2; print > file }
         block == "```console" { print > "transcript" }' "$SOURCE_DIR/docs/$1"
    commands=0
    while IFS= read -r line; do
        case $line in
        '$ '*)
            commands=$((commands + 1))
            case $line in *"${2:-no such command}") wanted=3 ;; *) wanted=0 ;; esac
            expect $wanted sh -c "${line#??}" </dev/null
            cat out err >printed
            ;;
        *)
            pattern=$(printf '%s\n' "$line" | sed 's/[][\\.*^$]/\\&/g; s/\(\\\.\)\{3\}/.*/g')
            grep -qx -e "$pattern" printed || fail "$1 shows '$line'" printed
            ;;
        esac
    done <transcript
}
