# Export, then load, keeps the trace of every shipped model that Ptolemy II's actors can express.
. "$SOURCE_DIR/tests/support/shell.sh"

compared=0
for model in "$SOURCE_DIR"/models/*.xml; do
    if ! epicycle export "$model" -o plain.xml 2>err; then
        matches err 'only Epicycle has|not constructive'
        continue
    fi
    # The solver is the one thing that export replaces.
    solver=$(sed -n 's/.*has no solver \([a-z0-9]*\),.*/--solver \1/p' err | head -n 1)
    ! grep -q 'class="Continuous"' "$model" || solver=${solver:---solver auto}
    options="--quiet --seed 1 --iterations 300 $solver"
    epicycle run "$model" $options -o before.jsonl 2>err
    expect $? epicycle run plain.xml $options -o after.jsonl
    # Blocks take other microsteps than clauses do.
    grep -q SampledPID "$model" ||
        cmp before.jsonl after.jsonl >difference || fail "export changes $model" difference
    compared=$((compared + 1))
done
cat >sums.xml <<'END'
<model name="Sums">
  <director class="SDF" iterations="8/2"/>
  <property name="n" value="7"/>
  <property name="m" value="1.0"/>
  <property name="table" value="{010, 2^3^2, 100000*100000}"/>
  <entity name="k" class="Ramp"/>
  <entity name="f" class="Expression" expression="-k^2 + k/n + table(4/2) + sgn(k) + div(k, 2) + 2^-k + 1/m"/>
  <entity name="mean" class="Average"/>
  <entity name="Out" class="Recorder"/>
  <connect from="k" to="f.k, mean"/>
  <connect from="f" to="Out"/>
  <connect from="mean" to="Out"/>
</model>
END
expect 0 epicycle export sums.xml --set m=2 -o plain.xml
has plain.xml 'value="roundToInt(8*1.0/2)"'
expect 0 epicycle run sums.xml --set m=2 -q -o before.jsonl
expect 0 epicycle run plain.xml -q -o after.jsonl
has before.jsonl '"value":1.5}'
cmp before.jsonl after.jsonl >difference || fail "export changes the arithmetic" plain.xml

[ $compared -ge 10 ] || fail "only $compared models were compared"
