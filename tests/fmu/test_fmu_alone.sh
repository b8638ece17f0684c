# FMUs run by themselves, faulty archives, and the temporary folder.
. "$SOURCE_DIR/tests/support/shell.sh"
. "$SOURCE_DIR/tests/fmu/checks.sh"
fmus=$BUILD_DIR/tests/fmu
TMPDIR="$scratch/temporary files"
mkdir "$TMPDIR"
export TMPDIR
is_tidy() { [ -z "$(ls -A "$TMPDIR")" ] || fail "files were left in TMPDIR"; }

if [ ! -e "$fmus/ball2.fmu" ]; then
    expect 4 epicycle run any.fmu
    has err "this build lacks FMU support"
    exit
fi

for version in 2 3; do
    for interface in ModelExchange CoSimulation; do
        alone="--set interface=$interface -q -o r.csv"
        expect 0 epicycle run "$fmus/ball$version.fmu" $alone -o r.jsonl
        matches r.csv '^time,microstep,h,v,bounces$'
        has r.jsonl '"signal":"bounces","value":1}'
        near h 0.5 3.75 1e-8
        near h 2 3 1e-8
        expect 0 epicycle run "$fmus/ball$version.fmu" $alone --set e=0.5 --set h=1.25 --stop-time 0.75
        near h 0.75 0.3125 1e-8
        for interval in 0.05 0.35; do
            expect 0 epicycle run "$fmus/ball$version.fmu" $alone --interval $interval
            near h 1.05 '8 * 0.05 - 5 * 0.05 ^ 2' 1e-8
        done
        expect 0 epicycle run "$fmus/lag$version.fmu" $alone --set gain.k=2 --set u=4 --interval 0.5
        near sum.y 1.5 '6 - exp(-3)' 1e-5
        lacks r.csv 0.25,0
        expect 0 epicycle run "$fmus/echo$version.fmu" $alone --set text_in=hello --set option_in=2 --set boolean_in=0
        near letter 2 97 0
        near option_out 0 2 0
        has r.csv false,2,hello
    done
    for solver in bdf rk8pd ExplicitRK45Solver qss1 qss2 qss3 liqss2; do
        expect 0 epicycle run "$fmus/lag$version.fmu" --solver $solver -q -o r.csv
        near x 1.25 'exp(-1.25)' 2e-4
    done
    expect 0 epicycle run "$fmus/ball$version.fmu" --solver qss2 -q -o r.csv
    near h 1.5 2.75 1e-8
    expect 1 epicycle run "$fmus/lag$version.fmu" --set failure=1
    has err "the boiler has burst"
    lacks out "here I am"
    expect 0 epicycle run "$fmus/lag$version.fmu" --set logging=true -o r.csv
    has out "here I am"
    # The reference is Hairer and Wanner's, for this stiff problem.
    for solver in auto bdf; do
        expect 0 epicycle run "$fmus/reaction$version.fmu" --solver $solver -q -o r.csv
        near a 1e7 2.0760934390e-4 1e-9
    done
    # A specimen aborts if any instance is called after a fatal error.
    cat >fatal.xml <<END
<model name="m"><director class="Continuous" stopTime="2"/>
  <entity name="F" class="FMU" fmuFile="$fmus/lag$version.fmu" failure="1" manner="3"/>
  <entity name="G" class="FMU" fmuFile="$fmus/lag$version.fmu"/></model>
END
    ASAN_OPTIONS=detect_leaks=0 expect 1 epicycle run fatal.xml
done
expect 0 epicycle run "$fmus/stair3.fmu" --set timeResolution=0.01 -q -o r.csv
has r.csv 0.33,1,
expect 0 epicycle run "$fmus/witness2.fmu" --set _asked=0.5 -q -o r.csv
near rounds 0.5 2 0
expect 2 epicycle run "$fmus/lag3.fmu" --set gain.kk=1
has err "did you mean 'gain.k'?"
expect 0 epicycle check "$fmus/vector3.fmu" --set n=4
expect 0 epicycle run "$fmus/ball3.fmu" --stop-time 1.25 --checkpoint saved -q
rm r.csv
expect 0 epicycle run "$fmus/ball3.fmu" --restore saved -q -o r.csv
near h 2 3 1e-8
# Release 0.1.0 saved this at time 1.25.
rm r.csv
expect 0 epicycle run "$fmus/lag3.fmu" --restore "$SOURCE_DIR/tests/fmu/lag3.checkpoint" -q -o r.csv
near x 2 'exp(-2)' 1e-8
expect 4 epicycle run "$fmus/lag-plain3.fmu" --stop-time 1 --checkpoint never -q
has err "cannot serialize"
is_tidy

# Native code is refused before the file is even opened.
echo '<model name="m"><director class="DE"/><entity name="F" class="FMU" fmuFile="none.fmu"/></model>' >m.xml
for model in none.fmu m.xml; do
    expect 2 epicycle run $model --no-native
    has err "is native code"
    expect 2 epicycle run $model
    has err "cannot read 'none.fmu'"
done

# refused STATUS TEXT COMMAND: the command spoils a copy of ball3 in the current folder.
pack() { (cd spoiled && cmake -E tar cf ../bad.fmu --format=zip -- *); }
refused() {
    rm -rf spoiled bad.fmu && cp -R "$fmus/ball3" spoiled && (cd spoiled && eval "$3") && pack
    [ $# -lt 4 ] || eval "$4"
    expect "$1" epicycle run bad.fmu
    has err "$2"
    is_tidy
}
edit() { sed "$1" modelDescription.xml >new && mv new modelDescription.xml; }
patch() { sed "$1" bad.fmu >new && mv new bad.fmu; }

# `derivative` alone makes no state.
rm -rf spoiled && cp -R "$fmus/witness3" spoiled
(cd spoiled && edit "s/name='sum'/& derivative='4'/") && pack
echo '<model name="m"><director class="Continuous" stopTime="1"/>
  <entity name="F" class="FMU" fmuFile="bad.fmu"/><connect from="F.y" to="F.u"/></model>' >m.xml
expect 3 epicycle run m.xml
has err loop
# An empty folder is made: the specimen only has to open this.
rm spoiled/resources/letter.txt && mkdir spoiled/resources/letter.txt && rm bad.fmu && pack
expect 0 epicycle run bad.fmu -q

refused 4 "FMI version 1.0" "edit s/3[.]0/1.0/"
refused 4 "has clocks, such as 'bounces'" "edit s/Int32/Clock/g"
refused 4 "Scheduled Execution" "edit '/ModelExchange/d; s/CoSimulation/ScheduledExecution/'"
refused 4 "has binaries/x86_64-windows/" "mv binaries/* binaries/x86_64-windows"
refused 4 "/misnamed; export" "cd binaries/* && mv ./* misnamed"
refused 4 "cannot be loaded" 'echo text >$(echo binaries/*/*)'
refused 3 "no modelDescription.xml" "rm modelDescription.xml"
refused 3 "modelDescription.xml:9" "edit \"s/start='5'/start='5,0'/\""
refused 3 "variable 77, which does not exist" "edit \"s/Derivative valueReference='2/Derivative valueReference='77/\""
refused 1 "failed in fmi3InstantiateModelExchange" "rm resources/letter.txt"
refused 3 "corrupt or cut short" : "head -c 2000 bad.fmu >new && mv new bad.fmu"
refused 3 "is corrupt" : "printf 'spoiled!' | dd of=bad.fmu bs=1 seek=3000 conv=notrunc 2>/dev/null"
refused 3 "escapes from the archive" "mkdir -p resources/xx/xx && touch resources/xx/xx/evil" "patch 's,xx/,../,g'"
refused 3 "escapes from the archive" "touch xevil" "patch 's,xevil,/evil,g'"
refused 3 "is a symbolic link" "ln -s .. resources/up"
refused 3 "is too large" "head -c 70000000 /dev/zero >resources/zeros"

# A signal that the program does not survive also leaves nothing behind.
for case in TERM:130 HUP:130; do
    epicycle run "$fmus/lag2.fmu" --stop-time 1e8 --set u=1 -q -o endless.csv 2>/dev/null &
    until [ -s endless.csv ] || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
    kill -s "${case%:*}" $!
    expect "${case#*:}" wait $!
    is_tidy
    rm -f endless.csv
done
