# `check --explain` names what keeps a model off the tape, and not what only follows from that.
. "$SOURCE_DIR/tests/support/shell.sh"

model() { { echo '<model name="m"><director class="Continuous" stopTime="1"/>' && cat && echo '</model>'; } >m.xml; }
decay() {
    model <<END
<property name="f" value="function(y: double) -y"/>
<entity name="x" class="Integrator" initialState="1.0"/>
<entity name="rate" class="Expression" expression="$1"/>
<entity name="gain" class="Scale" factor="2.0"/>
<connect from="x" to="rate.x"/><connect from="rate" to="gain"/><connect from="gain" to="x.derivative"/>
${2-}
END
}

decay '-sin(x)'
expect 0 epicycle check m.xml --explain --quiet
is out 'm.xml:1: 1 of 1 state is on the fast path'
expect 0 epicycle check m.xml --explain --solver ExplicitRK23Solver
has out '--solver auto is faster'

decay 'f(x)'
expect 0 epicycle check m.xml --explain --quiet
is out 'm.xml:1: 1 of 1 state is on the fast path'

decay '1 + sin(sum(map(f, {x})))'
expect 0 epicycle check m.xml --explain
has out "m.xml:4: rate: \`f\` is not arithmetic"
has out '0 of 1 state is on the fast path; 3 actors are fired in every stage'
lacks out 'gain:'

# What follows the states without feeding them costs less. Nothing is written.
decay '-x' '<entity name="text" class="TokenToExpression"/><connect from="x" to="text"/>
<entity name="log" class="LineWriter" fileName="log.txt"/><connect from="text" to="log"/>'
expect 0 epicycle check m.xml --explain
has out 'm.xml:7: text: TokenToExpression has no formula'
has out '1 of 1 state is on the fast path; 2 actors are fired in every step'
missing log.txt

model <<'END'
<equations>
  x' = -z
  0 = z^3 + z - x
  unknown z = 0
  initial x = 2
</equations>
END
expect 0 epicycle check m.xml --explain
matches out "\`0 = z.3 . z - x\` \(line 4\) is solved by Newton's method"
has out 'recorded at every step'

# A function that only an assignment calls is not in the way.
model <<'END'
<equations>
  x' = noise
  every 0.1: noise := gaussian(0, 1)
</equations>
END
expect 0 epicycle check m.xml --explain
has out '1 of 1 state is on the fast path'
lacks out 'gaussian'

model <<'END'
<entity name="x" class="Integrator"/>
<entity name="tick" class="PeriodicSampler"/>
<entity name="gain" class="PID"/>
<entity name="queue" class="Server"/>
<entity name="hold" class="ZeroOrderHold" defaultValue="1.0"/>
<connect from="x" to="tick"/>
<connect from="tick" to="gain.input"/>
<connect from="gain" to="queue.input"/>
<connect from="queue.output" to="hold"/>
<connect from="hold" to="x.derivative"/>
END
expect 0 epicycle check m.xml --explain
has out 'Events that reach queue cannot be compiled'

# Of a DE controller, only what keeps time of its own is in the way.
model <<'END'
<entity name="tick" class="DiscreteClock" values="{1.0}"/>
<entity name="control" class="CompositeActor"><director class="DE"/><port name="u" direction="input"/>
  <entity name="gain" class="PID"/><entity name="late" class="TimeDelay"/>
  <connect from="u" to="gain.input"/><connect from="gain" to="late.input"/>
</entity>
<connect from="tick" to="control.u"/>
END
expect 0 epicycle check m.xml --explain
has out 'Events that reach control.late cannot be compiled'

cat >m.xml <<'END'
<model name="m"><director class="DE" stopTime="1"/>
<entity name="plant" class="CompositeActor"><director class="Continuous"/><equations>x' = 1 - x</equations></entity>
</model>
END
expect 0 epicycle check m.xml --explain
has out 'Events are compiled only under a Continuous director at the top'

expect 0 epicycle check "$SOURCE_DIR/models/queue_mmck.xml" --explain
has out 'No Continuous director'
