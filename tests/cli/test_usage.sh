# Help, and mistakes on the command line.
. "$SOURCE_DIR/tests/cli/models.sh"

expect 0 epicycle --version
matches out '^epicycle [0-9]+\.[0-9]+\.[0-9]+$'
expect 2 epicycle
has err 'Usage: epicycle COMMAND'
expect 0 epicycle --help
commands=$(sed -n 's/^  \([a-z][a-z]*\) .*/\1/p' out)
epicycle help --man | tr -d '\\' >manual
epicycle help --completion >completion

# Every option of every command is in the man page, the completion and the docs.
for command in $commands; do
    expect 0 epicycle "$command" --help
    has out "Usage: epicycle $command"
    for option in $(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' out); do
        for page in manual completion "$SOURCE_DIR/docs/cli.md"; do has "$page" "$option"; done
    done
done

offers() {
    expect 0 bash -c '. ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _epicycle
                      echo "${COMPREPLY[*]}"' bash epicycle "$@"
}
offers ru && is out run
offers run --sto && is out --stop-time
offers run --zeno s && is out stop

refuses() {
    message=$1
    shift
    expect 2 epicycle "$@"
    has err "$message"
    is out ''
}
refuses "did you mean 'run'?" rnu count.xml
refuses "did you mean 'epicycle run count.xml'?" count.xml
refuses 'run needs a MODEL.xml' run
refuses "both 'count.xml' and 'show.xml'" run count.xml show.xml
refuses 'did you mean --stop-time?' run count.xml --stoptime 1
refuses '--stop-time needs a value' run count.xml --stop-time
refuses "needs a number, not '1,5'" run count.xml --stop-time 1,5
refuses "needs a number, not 'nan'" run count.xml --stop-time nan
refuses 'needs a whole number' run count.xml --seed 99999999999999999999
refuses 'needs warn|stop' run count.xml --zeno ignore
refuses '--quiet takes no value' run count.xml --quiet=yes
refuses 'must be above zero' run decay.xml --rtol 0
refuses 'whole and at least 1' run show.xml --iterations 2.5
refuses '--set needs PATH=EXPR' run count.xml --set increment
refuses "did you mean 'increment'?" run count.xml --set incremnet=2
refuses "did you mean 'Ramp.output'?" run count.xml --probe Ramp.outptu
refuses '--iterations' run show.xml --stop-time 1
refuses 'absent.xml' run absent.xml
refuses 'nowhere' run count.xml -L nowhere
refuses 'end its name with .csv' run count.xml -o result.txt
missing result.txt
