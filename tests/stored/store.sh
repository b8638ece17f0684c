#!/bin/sh
# store.sh PROGRAM: keeps, in a folder named after the release, a checkpoint of each model here with
# the trace that follows it, and a sweep's table. Those of a published release never change.
set -eu
program=$(realpath "$1")
cd "$(dirname "$0")"
release=$("$program" --version | cut -d ' ' -f 2)
rm -rf "$release"
mkdir "$release"
for model in *.xml; do
    name=$release/${model%.xml}
    "$program" run "$model" --quiet --seed 1 --iterations 5 --checkpoint "$name.checkpoint"
    "$program" run "$model" --quiet --seed 1 --restore "$name.checkpoint" -o "$name.csv"
done
"$program" sweep de.xml --quiet --vary Delay.delay=0.5:0.25:0.75 \
    --vary 'Arrivals.meanTime=uniform(0.1,0.3)' --runs 2 -o "$release/sweep.csv"
"$program" sweep converter.xml --quiet --seed 1 --vary pulses.dutyCycle=0.25,0.5 -o "$release/duties.csv"
