# check, export, actors, and plugins.
. "$SOURCE_DIR/tests/cli/models.sh"

expect 0 epicycle check show.xml
is out 'show.xml: no problems found'
sed -e 's/period="0.1"/period="unheard"/' -e 's/step="increment"/step="incremnet"/' count.xml >two.xml
expect 3 epicycle check two.xml
matches err '^two\.xml:5: error: .*unheard'
matches err "^two\\.xml:6: error: .*did you mean 'increment'"
[ "$(wc -l <err)" -eq 2 ] || fail 'each problem should be told once' err
sed 's/Minus.input, //' decay.xml >loose.xml
expect 3 epicycle check loose.xml
matches err '^loose\.xml:4: error: Minus'

expect 0 epicycle export count.xml --set increment=5 -o plain.xml
lacks plain.xml '<connect'
expect 0 epicycle run plain.xml --quiet -o -
has out '0.3,1,15.0'
expect 0 epicycle export count.xml --set increment=5
is out "$(cat plain.xml)"
expect 3 epicycle export two.xml -o plain.xml
is plain.xml "$(epicycle export count.xml --set increment=5)"
expect 2 epicycle export count.xml -o ./count.xml
has count.xml '<connect'

expect 0 epicycle actors
matches out '^  Scale +Multiplies its input by a factor\.$'
expect 0 epicycle actors scale
has out 'Scale (ptolemy.actor.lib.Scale)'
has out 'factor = 1'
expect 0 epicycle actors PWM
has out 'dutyCycle = 0.1'
expect 2 epicycle actors Integartor
has err "did you mean 'Integrator'?"

cp "$BUILD_DIR/examples/tank.so" "$SOURCE_DIR/examples/tank.xml" .
expect 0 epicycle run tank.xml --plugin tank.so
matches out 'level +4 '
matches out '^  Tank +highest level +9$'
expect 0 epicycle actors Tank --plugin tank.so
has out 'initialLevel = 1.0'
expect 1 epicycle run tank.xml --plugin tank.so --set Tank.initialLevel=-1
has err 'error: Tank: initialLevel cannot be negative'
expect 4 epicycle run tank.xml
expect 2 epicycle run tank.xml --plugin tank.so --no-native
has err 'native code'
expect 2 epicycle run tank.xml --plugin tank.xml
has err 'cannot load the plugin'
expect 2 epicycle run tank.xml --plugin "$BUILD_DIR/libepicycle.so"
has err 'is not a plugin'
expect 2 epicycle run tank.xml --plugin tank.so --plugin tank.so
has err 'already an actor type example.Tank'
