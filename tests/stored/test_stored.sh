# What each release has stored still opens. `make fixtures` adds the files of this one.
. "$SOURCE_DIR/tests/support/shell.sh"

stored=$SOURCE_DIR/tests/stored
[ -d "$stored/$(epicycle --version | cut -d ' ' -f 2)" ] || fail "run 'make fixtures'"

# The same text, except that another maths library may round numbers differently.
close() {
    paste -d '\n' "$1" "$2" | awk '
        { count = split($0, now, /[][,:]/) }
        NR % 2 { split($0, was, /[][,:]/); expected = count; next }
        count != expected { print }
        { for (i = 1; i <= count; i++)
              if (now[i] != was[i] && !(now[i] ~ /^-?[0-9]/ && (now[i] - was[i]) ^ 2 < 1e-16)) print }' >wrong
    is wrong ''
}

for checkpoint in "$stored"/*/*.checkpoint; do
    name=${checkpoint%.checkpoint}
    rm -f rest.csv
    expect 0 epicycle run "$stored/${name##*/}.xml" --restore "$checkpoint" -o rest.csv
    close "$name.csv" rest.csv
done

for table in "$stored"/*/sweep.csv; do
    head -n 3 "$table" >resumed.csv
    expect 0 epicycle sweep "$stored/de.xml" --vary Delay.delay=0.5:0.25:0.75 \
        --vary 'Arrivals.meanTime=uniform(0.1,0.3)' --runs 2 -o resumed.csv --resume
    has out '4 runs (2 resumed)'
    close "$table" resumed.csv
done

# This model has had other actors since 0.1, and a run keeps those that it began with.
for table in "$stored"/*/duties.csv; do
    head -n 2 "$table" >resumed.csv
    expect 0 epicycle sweep "$stored/converter.xml" --seed 1 --vary pulses.dutyCycle=0.25,0.5 \
        -o resumed.csv --resume
    has out '2 runs (1 resumed)'
    close "$table" resumed.csv

    name=${table%/*}/converter
    rm -f again.checkpoint rest.csv
    expect 0 epicycle run "$stored/converter.xml" --restore "$name.checkpoint" --stop-time 1.1 \
        --checkpoint again.checkpoint -o rest.csv
    expect 0 epicycle run "$stored/converter.xml" --restore again.checkpoint -o rest.csv
    close "$name.csv" rest.csv
done
