# A sweep that is stopped in any way resumes to the same table.
. "$SOURCE_DIR/tests/sweep/models.sh"

# Row 31 never ends, so the sweep is sure to be under way when the signal comes.
options='noise.xml --vary length=1:30,0,31:60 --jobs 2'
expect 1 epicycle sweep $options --timeout 0.5 -o whole.csv

# Sends a signal once the first 30 rows are in the file.
stopped_by() {
    rm -f t.csv
    epicycle sweep $options -o t.csv >out 2>err &
    for _ in $(seq 600); do
        [ "$(cat t.csv 2>/dev/null | wc -l)" -lt 31 ] || break
        sleep 0.1
    done
    epicycle sweep $options -o t.csv --resume --timeout 0.5 2>busy
    has busy 't.csv: it has another writer'
    kill "-$1" $!
    expect "$2" wait $!
    expect 1 epicycle sweep $options --timeout 0.5 -o t.csv -o copy.csv --resume
    has out '61 runs (30 resumed)'
    same t.csv whole.csv
    same copy.csv whole.csv
}
stopped_by KILL 137
stopped_by TERM 130

# A file may be cut anywhere, also within a text of several lines.
printf 'word,m\n"two\nlines, ""quoted""",1\nplain,2\n' >cases.csv
expect 0 epicycle sweep once.xml --cases cases.csv -o whole.csv
sed '$d' out >summary
for length in $(seq 0 7 "$(wc -c <whole.csv)") "$(wc -c <whole.csv)"; do
    head -c "$length" whole.csv >t.csv
    expect 0 epicycle sweep once.xml --cases cases.csv -o t.csv --resume
    same t.csv whole.csv
    sed '$d' out >again
    same summary again
done

# More replications only add rows.
expect 0 epicycle sweep noise.xml --runs 3 -o grown.csv --resume
expect 0 epicycle sweep noise.xml --runs 5 -o grown.csv --resume
expect 0 epicycle sweep noise.xml --runs 5 -o whole.csv
same grown.csv whole.csv

refused() {
    reason=$1
    shift
    cp t.csv before.csv
    expect 2 epicycle sweep "$@" -o t.csv --resume
    has err "$reason"
    same t.csv before.csv
}
expect 0 epicycle sweep noise.xml --vary mean=1,2 -o t.csv
refused 'columns are those of another sweep' noise.xml --vary length=1,2
refused 'row 2 has other values' noise.xml --vary mean=1,3
refused 'row 1 has other values or another seed' noise.xml --vary mean=1,2 --seed 7
refused 'more rows' noise.xml --vary mean=1
refused 'another model, or with other settings' noise.xml --vary mean=1,2 --set length=7
refused 'another model, or with other settings' noise.xml --vary mean=1,2 --iterations 7
sed -i '2s/,ok,/,/' t.csv
refused 'row 1 has been changed' noise.xml --vary mean=1,2
printf 'my notes' >t.csv
refused 'another sweep' noise.xml
expect 2 epicycle sweep noise.xml --resume -o -
has err '-o FILE.csv'
