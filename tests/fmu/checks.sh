# near COLUMN TIME FORMULA TOLERANCE: the last value in r.csv at that time is that of an awk formula.
near() {
    awk -F, -v name="$1" -v time="$2" -v tolerance="$4" "
        NR == 1 { for (i = 1; i <= NF; i++) if (\$i == name) column = i; next }
        column && (\$1 - time) ^ 2 < 1e-24 && \$column != \"\" { got = \$column }
        END {
            print got \" is not \" ($3)
            exit got == \"\" || !((got - ($3)) ^ 2 <= tolerance ^ 2)
        }" r.csv >verdict || fail "$1 at time $2" verdict
}
