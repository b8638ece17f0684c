# Every command and kind of output, against an input, a kill, a full disk and a second writer.
. "$SOURCE_DIR/tests/cli/models.sh"

cat >Twice.xml <<'END'
<class name="Twice" extends="Scale" factor="2.0"/>
END
# With `n` rows to do; 0 is without end.
cat >m.xml <<'END'
<model name="M">
  <property name="n" value="300"/>
  <director class="SDF" iterations="n" allowDisconnectedGraphs="true"/>
  <entity name="Data" class="LineReader" fileOrURL="data.csv"/>
  <entity name="Ramp" class="Ramp" step="0.123456789"/>
  <entity name="Twice" class="Twice"/>
  <entity name="Row" class="Expression" expression="{x = x, text = &quot;=1+1&quot;}"/>
  <entity name="Writer" class="CSVWriter" fileName="System.out"/>
  <entity name="Plot" class="SequencePlotter"/>
  <connect from="Ramp.output" to="Twice.input, Row.x"/>
  <connect from="Twice.output" to="Plot.input"/>
  <connect from="Row.output" to="Writer.input"/>
</model>
END
seq 1000 >data.csv
grep -v LineReader m.xml | sed 's/ step="0.123456789"/ step="0.0"/' >endless.xml
cat m.xml data.csv Twice.xml >inputs

# The extension, whether the command can be made endless, and its words before the file's name.
outputs='csv endless run -o
jsonl endless run -o
html endless run -o
svg endless run -o
json endless run --stats
csv endless run --set Writer.fileName=
csv endless sweep --runs 40 -o
html endless sweep -o
svg endless sweep -o
csv endless sweep --summary
svg endless explore -o
csv endless explore -o
jsonl endless explore -o
xml brief export -o
svg brief graph -o
dot brief graph -o'

# command_for MODEL FILE
command_for() {
    line="epicycle ${words%% *} $1 ${words#* }"
    case $words in *=) line="$line$2" ;; *) line="$line $2" ;; esac
    case $words in export* | graph*) ;; *) line="$line -q --allow-write" ;; esac
}

wait_for_draft() {
    for _ in $(seq 500); do
        [ ! -e ".$1.epicycle-draft" ] || return
        sleep 0.02
    done
    fail "$1 is not claimed"
}

while read -r extension length words; do
    file=result.$extension
    for input in m.xml data.csv Twice.xml; do
        for link in 'ln' 'ln -s'; do
            $link $input "$file"
            command_for m.xml "$file"
            expect 2 $line
            matches err 'would be lost|the model itself'
            rm "$file"
        done
    done
    cat m.xml data.csv Twice.xml | cmp -s - inputs || fail 'an input has changed'

    echo earlier >"$file"
    expect 2 flock "$file" $line
    has err 'another writer'
    (ulimit -f 0 && $line 2>&1; echo "status $?") | cat >err
    has err 'status 2'
    has err 'File too large'
    is "$file" earlier
    missing ".$file.epicycle-draft"

    if [ "$length" = endless ]; then
        command_for endless.xml "$file"
        $line --set n=0 >/dev/null 2>&1 &
        wait_for_draft "$file"
        sleep 0.05
        expect 2 $line
        has err 'another writer'
        kill -KILL $!
        wait $! 2>/dev/null
        is "$file" earlier
    fi

    command_for m.xml "$file"
    expect 0 $line
    ! grep -qx earlier "$file" || fail "$file is not replaced"
    missing ".$file.epicycle-draft"
    rm "$file"
done <<END
$outputs
END

# A run that fails as it starts replaces nothing, and a closed terminal completes the outputs.
for file in r.csv r.svg s.json; do echo earlier >$file; done
expect 1 epicycle run count.xml --set limit=0 -o r.csv -o r.svg --stats s.json
expect 2 epicycle run count.xml --stop-time -1 -o r.csv
has err 'before the start time'
for file in r.csv r.svg s.json; do is $file earlier; done
env --default-signal=HUP epicycle run endless.xml --set n=0 -q -o r.svg --stats s.json 2>err &
wait_for_draft s.json
sleep 0.1
kill -HUP $!
expect 130 wait $!
has r.svg '</svg>'
has s.json run_seconds

# A writer actor keeps text as text, and ends with a whole row on a full disk.
expect 0 epicycle run m.xml --set Writer.fileName=log.csv
has log.csv "\"'=1+1\",0.123456789"
rm log.csv
expect 2 sh -c 'ulimit -f 200; epicycle run endless.xml --set n=0 --set Writer.fileName=log.csv'
tail -n 1 log.csv >last
is last "\"'=1+1\",0.0"

# The runs of a sweep write a file each, and the branches of a search none.
expect 0 epicycle sweep m.xml --vary n=1,2 --set Writer.fileName=each.csv
cat each-1.csv each-2.csv | wc -l >count
is count 5
missing each.csv
expect 0 epicycle sweep m.xml --vary Writer.fileName=a.csv,b.csv
expect 0 cmp a.csv b.csv
expect 2 epicycle sweep m.xml --vary Data.fileOrURL=a.csv,b.csv -o b.csv
has err 'read by the model'
expect 0 epicycle explore m.xml --set Writer.fileName=branch.csv
missing branch.csv

# Neither a sweep nor a run goes on with other data.
expect 0 epicycle sweep m.xml --runs 2 -o table.csv
expect 0 epicycle run m.xml --iterations 5 --checkpoint saved
echo 1001 >>data.csv
expect 2 epicycle sweep m.xml --runs 3 -o table.csv --resume
has err 'other settings or data files'
expect 2 epicycle run m.xml --restore saved
has err 'data.csv has been changed'

# An interrupted sweep leaves an earlier table, and can still be resumed.
echo earlier >table.csv
epicycle sweep endless.xml --vary n=1,2,0 -o table.csv >out 2>err &
for _ in $(seq 500); do
    [ "$(cat .table.csv.epicycle-draft 2>/dev/null | wc -l)" != 3 ] || break
    sleep 0.02
done
kill $!
expect 130 wait $!
is table.csv earlier
expect 1 epicycle sweep endless.xml --vary n=1,2,0 -o table.csv --resume --timeout 0.1
has out '3 runs (2 resumed)'

# Restoring discards nothing.
expect 0 epicycle run count.xml --stop-time 0.15 --checkpoint saved -o rows.csv
cp rows.csv paused.csv
for change in '$d' 's/$/\r/'; do
    sed "$change" paused.csv | tee changed.csv >rows.csv
    expect 2 epicycle run count.xml --restore saved -o rows.csv
    has err 'cannot continue rows.csv'
    expect 0 cmp rows.csv changed.csv
done
cp paused.csv rows.csv
expect 0 epicycle run count.xml --restore saved --checkpoint later --stop-time 0.25
expect 2 epicycle run count.xml --restore later -o rows.csv
has err 'did not write it'
expect 0 epicycle run count.xml --restore saved --checkpoint saved -o rows.csv -o r.svg -o r.html
cat rows.csv r.svg r.html >finished
for _ in 1 2; do
    expect 0 epicycle run count.xml --restore saved --checkpoint saved -o rows.csv -o r.svg -o r.html
    cat rows.csv r.svg r.html | cmp -s - finished || fail 'restoring a finished run changed a result'
done

# A file past the limit is refused by its size.
truncate -s 1025M data.csv
expect 2 epicycle run m.xml
has err 'larger than the limit of 1024 MiB'

# Twenty thousand columns fit in little memory, where the build can run in so little.
awk 'BEGIN { for (r = 0; r <= 10; r++) for (c = 1; c <= 20000; c++) printf "%s%d%s", r ? "" : "c", c, c < 20000 ? "," : "\n" }' >wide.csv
cat >wide.xml <<'END'
<model name="Wide">
  <director class="SDF" iterations="10"/>
  <entity name="Data" class="CSVReader" fileOrURL="wide.csv"/>
  <entity name="Last" class="Expression" expression="row.c20000"/>
  <entity name="Screen" class="Display"/>
  <connect from="Data.output" to="Last.row"/>
  <connect from="Last.output" to="Screen"/>
</model>
END
limit='ulimit -v 300000;'
sh -c "$limit epicycle run count.xml -q" 2>err || limit=
expect 0 sh -c "$limit epicycle run wide.xml"
has out 20000.0
