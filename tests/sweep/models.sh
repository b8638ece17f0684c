# What the tests of sweeps share.
. "$SOURCE_DIR/tests/cli/models.sh"

ball=$SOURCE_DIR/models/bouncing_ball_modal.xml

# Records `1/m` and what follows from m, and `token`, once.
cat >once.xml <<'END'
<model name="Once">
  <director name="director" class="SDF" iterations="1" allowDisconnectedGraphs="true"/>
  <property name="m" value="2.0"/>
  <property name="twice" value="2*m"/>
  <property name="n" value="1"/>
  <property name="zeros" value="repeat(n, 0.5)"/>
  <property name="token" value="{1, 2}"/>
  <property name="word" value="&quot;red&quot;"/>
  <property name="on" value="true"/>
  <entity name="Inverse" class="Expression" expression="1/m + 3/twice"/>
  <entity name="Zeros" class="Const" value="zeros"/>
  <entity name="Token" class="Const" value="token"/>
  <entity name="Word" class="Const" value="word + (on ? &quot;!&quot; : &quot;?&quot;)"/>
  <entity name="A" class="Recorder"/> <connect from="Inverse.output" to="A.input"/>
  <entity name="B" class="Recorder"/> <connect from="Zeros.output" to="B.input"/>
  <entity name="C" class="Recorder"/> <connect from="Token.output" to="C.input"/>
  <entity name="D" class="Recorder"/> <connect from="Word.output" to="D.input"/>
</model>
END

# `length` draws from a normal distribution about `mean`.
cat >noise.xml <<'END'
<model name="Noise">
  <property name="mean" value="0.0"/>
  <property name="length" value="100"/>
  <director class="SDF" iterations="length"/>
  <entity name="Noise" class="Gaussian" mean="Noise_mean"/>
  <property name="Noise_mean" value="mean"/>
  <entity name="Plot" class="SequencePlotter" legend="x"/>
  <connect from="Noise.output" to="Plot.input"/>
</model>
END

# column N FILE: the cells of a column, below its heading, on one line.
column() { sed 1d "$2" | cut -d, -f"$1" | paste -sd ' ' - >cells; }
same() { cmp "$1" "$2" >difference 2>&1 || fail "$1 and $2 differ" difference; }
