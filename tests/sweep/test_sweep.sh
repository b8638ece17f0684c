# The values that a sweep takes, the rows that it writes, and what it refuses.
. "$SOURCE_DIR/tests/sweep/models.sh"

# The ramp sends 0, 1, 2 and 3 increments. The last --vary varies fastest.
expect 1 epicycle sweep count.xml --vary increment=1,2 --vary limit=-1,4 --runs 2 -o t.csv
has t.csv 'increment,limit,seed,status,count.final,count.min,count.max,count.mean,message,sweep'
column 1,2,4-8 t.csv
is cells "$(echo 1,-1,ok,3.0,0.0,3.0,1.5 1,-1,ok,3.0,0.0,3.0,1.5 1,4,ok,3.0,0.0,3.0,1.5 \
    1,4,ok,3.0,0.0,3.0,1.5 2,-1,ok,6.0,0.0,6.0,3.0 2,-1,ok,6.0,0.0,6.0,3.0 2,4,failed,,,, 2,4,failed,,,,)"
matches t.csv 'failed,,,,,"?Guard: .*at time 0.2'
has err '2 runs failed; the first: Guard:'
matches out '^  2 +-1 +2/2 +6 '
matches out '^  2 +4 +0/2 +– '
has out 'that did not fail'
lacks out 'confidence'

# A continuous signal is averaged over time: 1 - 1/e.
expect 0 epicycle sweep decay.xml --solver dopri5 --interval 0.001 -o t.csv
column 6 t.csv
matches cells '^0\.63212'

# Ranges are exact, and whole if all their numbers are.
values() {
    expect 0 epicycle sweep once.xml --vary "m=$1" -o t.csv
    column 1 t.csv
    is cells "$2"
}
values 0.5:0.05:0.9 '0.5 0.55 0.6 0.65 0.7 0.75 0.8 0.85 0.9'
values 0.1:0.1:0.3 '0.1 0.2 0.3'
values 1:-0.3:0 '1.0 0.7 0.4 0.1'
values '7, 1:3, 10:20:55, 1e-9:1e-9:2e-9' '7 1 2 3 10 30 50 1.0E-9 2.0E-9'

# A whole value is no different from a double.
expect 0 epicycle sweep once.xml --vary m=2.0,2,0.5,1 -o t.csv
column 4 t.csv
is cells '1.25 1.25 5.0 2.5'
expect 0 epicycle sweep once.xml --vary 'token={1,2,3},{0.5},"a,b"' -o t.csv
matches t.csv '^"\{1,2,3\}",.*,"\[1,2,3\]",'
matches t.csv '^\{0.5\},.*,\[0.5\],'
matches t.csv '^"a,b",.*,"a,b",'
expect 0 epicycle sweep once.xml --vary 'word=blue,"x, y"' --vary n=1,2 -o t.csv
matches t.csv '^blue,2,.*"\[0.5,0.5\]".*,blue!,'
matches t.csv '^"x, y",1,.*,"x, y!",'

# like_run MODEL PATH VALUES [OPTION...]: each row has the last, least and greatest sample of the
# first signal of `run --set`, digit for digit.
like_run() {
    model=$1 path=$2 list=$3
    shift 3
    expect 0 epicycle sweep "$model" --vary "$path=$list" -o t.csv "$@"
    sed 1d t.csv >rows
    while IFS=, read -r value seed _ final low high _; do
        expect 0 epicycle run "$model" --set "$path=$value" --seed "$seed" -o run.csv "$@"
        sed 1d run.csv | cut -d, -f3 >samples
        sort -g samples >sorted
        echo "$(tail -n 1 samples) $(head -n 1 sorted) $(tail -n 1 sorted)" >got
        is got "$final $low $high"
    done <rows
}
like_run "$ball" e 0.5,0.75,1,0 --stop-time 4
like_run "$ball" g 9.8,3,1.6,h/2 --stop-time 4
like_run "$ball" h 'normal(10,1)' --stop-time 4 --solver ExplicitRK45Solver
like_run noise.xml mean 0.0,1.5,2
like_run noise.xml length 5,50
like_run decay.xml Minus.factor -1.0,-2,0.25

# Replications differ, repeat, and follow --seed.
expect 0 epicycle sweep noise.xml --runs 400 --vary mean=3.0 -o a.csv
# The standard error of the mean of 40000 draws is 0.005.
matches out ' (2\.9[89]|3|3\.0[01])[0-9]* ± 0\.0(09[0-9]?|1[01]?)$'
sed 1d a.csv | cut -d, -f4 | sort -u | wc -l | tr -d ' ' >distinct
is distinct 400
expect 0 epicycle sweep noise.xml --runs 400 --vary mean=3.0 -o b.csv --seed 5
cut -d, -f4 a.csv b.csv | sort -u | wc -l | tr -d ' ' >distinct
is distinct 801

# drawn LAW MEAN DEVIATION: 4000 draws have these moments, to 4 standard errors and to 10%.
drawn() {
    expect 0 epicycle sweep count.xml --vary "increment=$1" --set limit=-1e9 --runs 4000 -o t.csv
    awk -F, -v m="$2" -v d="$3" 'NR > 1 { n++; s += $1; q += $1 * $1 } END {
        s /= n; q = sqrt(q / n - s * s)
        if ((s - m) ^ 2 > 16 * d * d / n || (q / d - 1) ^ 2 > 0.01) print s, q }' t.csv >wrong
    is wrong ''
}
drawn 'normal(1, 0.1)' 1 0.1
drawn 'uniform(-1, 3)' 1 1.1547
drawn 'lognormal(0, 0.5)' 1.1331 0.6039
drawn 'loguniform(1, e)' 1.7183 0.4920
drawn 'triangular(0, 1, 5)' 2 1.0801
drawn 'exponential(2)' 2 2
drawn 'weibull(1, 2)' 0.8862 0.4633
drawn 'integers(1, 6)' 3.5 1.7078

# Cases as a spreadsheet saves them. An empty cell keeps the model's value.
printf '#name;m;n;word;on\r\nlight;0,5;1;a b;TRUE\r\nheavy;4;2,00;;FALSE\r\n' >cases.csv
expect 0 epicycle sweep once.xml --cases cases.csv --vary token=1,2 -o t.csv
column 1-5,8 t.csv
is cells '0.5,1,a b,true,1,5.0 0.5,1,a b,true,2,5.0 4.0,2,red,false,1,0.625 4.0,2,red,false,2,0.625'
expect 2 epicycle sweep once.xml --cases cases.csv -o cases.csv
has cases.csv heavy
printf 'm\n1\ntwo\n' >cases.csv
expect 2 epicycle sweep once.xml --cases cases.csv
has err "cases.csv:3: error: 'two' is no value for 'm'"

# A value that shapes the model brings its own signals.
cat >wide.xml <<'END'
<model name="Wide">
  <director class="SDF" iterations="1"/>
  <property name="n" value="1"/>
  <entity name="Many" class="MultiInstanceComposite" nInstances="n">
    <director class="SDF"/>
    <port name="out" direction="output" multiport="true"/>
    <entity name="Own" class="Const" value="instance"/>
    <connect from="Own.output" to="out"/>
  </entity>
  <entity name="R" class="Recorder"/>
  <connect from="Many.out" to="R.input"/>
</model>
END
expect 0 epicycle sweep wide.xml --vary n=1,3 -o t.csv
has t.csv 'R.input[2].final'
column 1,4,8,12 t.csv
is cells '1,0,, 3,0,1,2'

# Runs that never end, between iterations and within one, and a value that the model refuses.
expect 1 epicycle sweep noise.xml --vary length=1,0,1.5,2 --timeout 0.5 -o t.csv
column 1,3 t.csv
is cells '1,ok 0,timeout 1.5,invalid 2,ok'
has t.csv 'it took more than 0.5 s'
slow='sum(map(function(i) sum(map(function(j) sum(map(function(k) sum(repeat(n, k)), repeat(n, j))),'
slow="$slow repeat(n, i))), repeat(n, 1)))"
expect 1 epicycle sweep once.xml --set "Inverse.expression=$slow" --vary n=1,9000,2 --timeout 0.5 -o t.csv
column 1,3,4 t.csv
is cells '1,ok,1 9000,timeout, 2,ok,16'

expect 0 epicycle sweep "$ball" --vary e=0.5,0.7 --vary 'h=uniform(1,2)' --runs 3 -o t.html -o t.svg
has t.html '<th>height.max</th>'
has t.html '<td>uniform(1,2)</td>'
has t.svg "class='band'"
expect 0 epicycle sweep noise.xml --runs 9 -o t.html -o - --quiet
has t.html '% of runs'
has out 'seed,status,x.final'

refused() {
    reason=$1
    shift
    expect 2 epicycle sweep once.xml -o kept.csv "$@"
    has err "$reason"
    is kept.csv precious
}
echo precious >kept.csv
refused "did you mean 'twice'" --vary twise=1
refused 'PATH=VALUES' --vary m
refused 'is missing' --vary m=1,,2
refused 'varied twice' --vary m=1 --vary m=2
refused 'step of zero' --vary m=1:0:2
refused 'steps away' --vary m=0.5:0.1:0.2
refused 'not a range' --vary m=1:x:2
refused 'more than 10^14' --vary m=1:100000000 --vary n=1:100000000
refused 'the distributions are normal' --vary 'm=norml(1,2)'
refused 'normal(mean, deviation)' --vary 'm=normal(1)'
refused 'ascending' --vary 'm=uniform(2,1)'
refused 'drawn once' --vary 'm=random()'
refused 'number of runs' --runs 0
refused 'number of jobs' --jobs 1.5
refused 'timeout' --timeout 0
refused 'time never advances' --stop-time 1
refused '.csv, .html, .svg, .pdf or .png' -o t.txt
refused 'cannot write' -o nowhere/t.csv
expect 3 epicycle sweep once.xml --vary m=1,2 --set director.allowDisconnectedGraphs=false
has err 'disconnected'
