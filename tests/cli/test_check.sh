# `check` finds independent mistakes together, whichever stage meets them, and tells each once.
. "$SOURCE_DIR/tests/support/shell.sh"

errors() { [ "$(grep -c ': error: ' err)" = "$1" ] || fail "there are not $1 errors" err; }
model() { { echo '<model name="m"><director class="DE"/>' && cat && echo '</model>'; } >m.xml; }

model <<'END'
<entity name="clock" class="DiscreteClok"/>
<entity name="fed" class="Scale" factor="gian"/>
<entity name="unfed" class="Scale"/>
<property name="gain" value="2"/>
<connect from="clock" to="fed"/>
END
expect 3 epicycle check m.xml
has err "m.xml:2: error: clock: there is no class 'DiscreteClok'"
matches err "m.xml:3: .*did you mean 'gain'"
has err 'm.xml:4: error: unfed.input: nothing feeds'
errors 3

sed 's/DiscreteClok/DiscreteClock/' m.xml >known.xml
expect 3 epicycle check known.xml
errors 2

sed 's/DiscreteClok/org.example.Clock/' m.xml >foreign.xml
expect 4 epicycle check foreign.xml
errors 3

# What only follows from a mistake is left unsaid.
model <<'END'
<entity name="a" class="DiscreteClock" period="1 +"/>
<entity name="b" class="Scale"/>
<entity name="row" class="Row" count="2"><entity name="c" class="Bal"/></entity>
<connect from="a" to="b.inptu"/>
END
expect 3 epicycle check m.xml
errors 3
model <<'END'
<propety name="gain" value="2"/>
<entity name="a" class="Const" value="gain"/>
END
expect 3 epicycle check m.xml
errors 1

model <<'END'
<class name="Part">
  <entity name="a" class="Scale" factor="nothing"/>
</class>
<entity name="one" class="Part"/>
<entity name="two" class="Part"/>
END
expect 3 epicycle check m.xml
errors 2

model <<'END'
<entity name="outer" class="MultiInstanceComposite" nInstances="3000"><director class="SDF"/>
  <entity name="inner" class="MultiInstanceComposite" nInstances="3000"><director class="SDF"/>
  </entity>
</entity>
END
expect 3 epicycle check m.xml
has err 'the model has more than'
errors 1

model <<'END'
<entity name="box">
  <port name="in" direction="input" defaultValue="1"/>
</entity>
END
expect 0 epicycle check m.xml
has err "m.xml:3: warning: box.in.defaultValue: this has no effect, as 'box' has no director"
sed 's/<port/<director class="SDF"\/>&/' m.xml >opaque.xml
expect 0 epicycle check opaque.xml
is err ''
