# The table is the same on any number of threads. This is also what ThreadSanitizer runs.
. "$SOURCE_DIR/tests/sweep/models.sh"

# alike STATUS OPTION...
alike() {
    ending=$1
    shift
    expect "$ending" epicycle sweep "$@" --jobs 1 -o one.csv
    for jobs in 2 5; do
        expect "$ending" epicycle sweep "$@" --jobs $jobs -o many.csv
        same one.csv many.csv
    done
}
alike 0 "$ball" --vary e=0.5:0.1:0.8 --vary 'h=normal(10,1)' --runs 3
alike 1 noise.xml --vary length=2000,1,2,1.5,300 --vary mean=0,0.5 --runs 20
alike 0 noise.xml --vary length=1 --runs 20000
alike 0 once.xml --vary n=1:70 --vary 'token={1},"a",2.5' --vary word=a,b
alike 1 count.xml --vary increment=1,2 --vary limit=-1,4 --runs 5
alike 0 "$SOURCE_DIR/models/robertson.xml" --runs 4
alike 0 "$SOURCE_DIR/models/simultaneous_collision.xml" --runs 8
expect 1 epicycle sweep noise.xml --vary length=0,0,0 --timeout 0.05 --jobs 2 -o t.csv
column 3 t.csv
is cells 'timeout timeout timeout'
