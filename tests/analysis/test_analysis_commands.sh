# steady, linearize and fit as commands: their page of the docs, their files and their refusals.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/support/page.sh"

follow_page analysis.md
[ "$commands" -ge 4 ] || fail "only $commands commands were found"
has bode.svg 'gain (dB)'
has bode.svg Poles
has fit.svg 'measured − fitted'
matches fit.json '"b1": \{"value": 213[.]8094[01][0-9]*, "standard_error": 12[.]354515'

expect 0 epicycle linearize pendulum.xml --input torque --output 'h*' --at 1 -o page.html
has out 'at time 1, where the model is not at rest'
has page.html 'From torque to height'
expect 2 epicycle linearize pendulum.xml --output hieght
has err "did you mean"
expect 2 epicycle linearize pendulum.xml --input torque=much
expect 2 epicycle linearize pendulum.xml --at -1
expect 2 epicycle steady pendulum.xml -o result.txt
echo earlier >kept.json
expect 1 epicycle steady pendulum.xml --set torque=5 -o kept.json
has err 'no steady state'
is kept.json earlier
expect 4 epicycle steady "$SOURCE_DIR/models/queue_mmck.xml"
has err 'Continuous director'

fit() { expect "$1" epicycle fit oxygen.xml --data "$2" --free b1 --free b2 ${3:+-o "$3"}; }
# A spreadsheet's table, out of order, with gaps and other columns.
printf '\357\273\277Time (s);y;"<b>who"\r\n10;224,0;Ann\r\n1;109;Bo\r\n4;;\r\n2;149\r\n6;NA\r\n3;149\r\n5;191\r\n7;213\r\n' >sheet.csv
fit 0 sheet.csv page.html
has out 213.80941
has err "a column is left out: '<b>who'"
lacks page.html '<b>who'
# What a run has written gives its parameters back.
ball=$SOURCE_DIR/models/bouncing_ball.xml
expect 0 epicycle run "$ball" --set e=0.75 --stop-time 4 --interval 0.25 -o ball.csv
expect 0 epicycle fit "$ball" --data ball.csv --free e=0:1
matches out ' e +0[.]75 '

refused() { printf '%b' "$2" >bad.csv && fit "$1" bad.csv && has err "$3"; }
refused 2 't,y\n1,2\n2,3\n' "no column headed 'time'"
refused 2 'time,z\n1,2\n2,3\n' "no data to fit"
refused 2 'time,y\n1,2\n2,3\n3,broken\n' 'bad.csv:4'
refused 2 'time,y\n1,2\n,3\n4,5\n' 'bad.csv:3'
refused 2 'time,y\n-1,2\n2,3\n' 'before the model starts'
refused 2 'time,y\n1,2\n' 'at least as many measurements'
cp oxygen.csv data.json
fit 2 data.json data.json
cmp -s oxygen.csv data.json || fail 'the data was written over'
expect 2 epicycle fit oxygen.xml --data oxygen.csv --free b1=200
has err 'LOW:HIGH'
expect 2 epicycle fit oxygen.xml --data oxygen.csv --free b1=2:1
expect 2 epicycle fit oxygen.xml --data oxygen.csv
expect 2 epicycle fit oxygen.xml --free b1
