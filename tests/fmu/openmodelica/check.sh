# Exports two plants with OpenModelica's `omc`, and holds their runs to the closed forms.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/fmu/checks.sh"
cp "$SOURCE_DIR"/tests/fmu/openmodelica/* .

for plant in Ball Stiff; do
    mkdir $plant.build
    echo "loadFile(\"../Plants.mo\"); buildModelFMU($plant, version=\"2.0\", fmuType=\"me_cs\"," \
        "platforms={\"static\"}); getErrorString();" >$plant.build/export.mos
    (cd $plant.build && omc export.mos >log 2>&1 && mv $plant.fmu ..) &
done
wait
for plant in Ball Stiff; do
    [ -e $plant.fmu ] || { fail "omc did not export $plant" $plant.build/log && exit; }
done

# The ball first lands at t1 with speed 9.81 t1, and again at t1 (1 + 2e).
t1='sqrt(2 / 9.81)'
flight() { echo "$1 * 9.81 * $t1 * ($2 - $t1) - 9.81 / 2 * ($2 - $t1) ^ 2"; }
for solver in dopri5 rk8pd ExplicitRK45Solver qss2; do
    expect 0 epicycle run Ball.fmu --solver $solver -q -o r.csv
    near h 1 "$(flight 0.7 1)" 1e-6
    expect 0 epicycle run Ball.fmu --solver $solver --set e=0.8 --stop-time 3 -q -o r.csv
    near bounces 3 6 0
done
# In Co-Simulation the FMU takes Euler steps of the communication step.
expect 0 epicycle run Ball.fmu --set interface=CoSimulation --step 1e-4 -q -o r.csv
near h 1 "$(flight 0.7 1)" 2e-3

coasting="0.49 * 9.81 * $t1 * (2 - 2.4 * $t1)"
for solver in dopri5 ExplicitRK23Solver; do
    expect 0 epicycle run hover.xml --solver $solver -q -o r.csv
    near h 2 "$coasting" 1e-6
done
expect 0 epicycle run hover.xml --set Plant.interface=CoSimulation --set Plant.communicationStep=1e-4 -q -o r.csv
near h 2 "$coasting" 5e-3

for solver in bdf liqss2; do
    expect 0 epicycle run Stiff.fmu --solver $solver -q -o r.csv --stats stats.json
    near fast 1 'exp(-1) / (1 - 1e-5)' 1e-5
    matches stats.json '"iterations":[0-9]{1,4},'
done
# It switches at ln 2, ln 4 and ln 6, give or take the sensor's lag.
expect 0 epicycle run relay.xml -q -o r.csv
near slow 2 '1 - 3 * exp(-2)' 1e-4
