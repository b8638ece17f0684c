#!/bin/sh
# The commands show sliding and contact, and work through them.
. "$SOURCE_DIR/tests/support/shell.sh"

# The ball rests from t = 3, and a force lifts it from t = 5.
cat >lift.xml <<'XML'
<model name="Lift"><director class="Continuous" stopTime="6" maxStepSize="0.25"/>
  <property name="e" value="0.5"/>
  <equations>
    x' = v
    v' = 2*max(0, time - 4) - 2
    initial x = 1
    keep x >= 0: v := -e*v
  </equations>
</model>
XML
expect 0 epicycle run lift.xml --microsteps -o whole.csv
has out 'equations.constraints -> contact'
has out 'equations.constraints -> free'
matches out 'contact.first +3$'
matches out 'contact.time +2$'
matches out 'x +0.333333 '

expect 0 epicycle run lift.xml --stop-time 3.5 --checkpoint lift.checkpoint -o legs.csv
expect 0 epicycle run lift.xml --restore lift.checkpoint --microsteps -o legs.csv
has out 'equations.constraints -> contact'
cmp -s whole.csv legs.csv || fail "a run that is paused in contact goes on differently"

expect 0 epicycle sweep lift.xml --vary e=0,0.25,0.5 --jobs 2 -o sweep.csv
[ "$(grep -c ',0\.33333' sweep.csv)" = 3 ] || fail "not every ball is lifted alike" sweep.csv

# Two bodies are pressed onto a third from both sides, and all come to rest, whichever strikes first.
cat >press.xml <<'XML'
<model name="Press"><director class="Continuous" stopTime="6"/>
  <equations>
    x' = v
    v' = {1, 0, -1}
    initial x = {-1, 0, 1}
    keep x(i+1) >= x(i): v(i) := (v(i) + 3*v(i+1))/4, v(i+1) := (3*v(i) + v(i+1))/4 for i = 0..1
  </equations>
</model>
XML
expect 0 epicycle explore press.xml
has out 'Press has 1 outcome'
