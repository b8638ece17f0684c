# Three local ranks write the table that one thread does.
. "$SOURCE_DIR/tests/sweep/models.sh"

# Away from its module, the program is as if built without MPI.
mkdir alone && cp "$BUILD_DIR/epicycle" alone/
expect 2 env PMI_SIZE=3 PMI_RANK=0 alone/epicycle sweep noise.xml -o t.csv
has err 'this build has no MPI'
missing t.csv
expect 0 env PMI_SIZE=3 PMI_RANK=0 alone/epicycle sweep noise.xml --no-mpi
ldd alone/epicycle >libraries
lacks libraries libmpi

launcher=$(sed -n 's/^MPIEXEC_EXECUTABLE:[A-Z]*=//p' "$BUILD_DIR/CMakeCache.txt")
if [ ! -e "$BUILD_DIR/epicycle-mpi.so" ] || [ ! -x "$launcher" ]; then
    echo 'This build has no MPI, so no ranks are started.'
    exit
fi

# Shared memory and loopback only, on however few processors, and as whichever user.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 HYDRA_IFACE=lo
# MPI keeps memory to the end.
export ASAN_OPTIONS=detect_leaks=0
ranks() { "$launcher" -n 3 "$@"; }

options='noise.xml --vary length=20000,1,2,30 --vary mean=normal(0,1) --runs 50'
expect 0 epicycle sweep $options --jobs 1 -o one.csv
expect 0 ranks epicycle sweep $options -o ranks.csv
has out '200 runs on 3 ranks'
same one.csv ranks.csv

# From an installed tree that has been moved, with threads, and resuming.
expect 0 cmake --install "$BUILD_DIR" --prefix "$PWD/first"
mv first tree
head -c 3000 one.csv >ranks.csv
expect 0 ranks tree/bin/epicycle sweep $options --jobs 2 -o ranks.csv --resume
same one.csv ranks.csv

expect 2 ranks epicycle sweep noise.xml --vary meen=1
grep -c "did you mean 'mean'" err >count
is count 1
expect 2 ranks epicycle sweep noise.xml -o one.csv --resume
has err 'another sweep'
expect 2 "$launcher" -n 1 epicycle sweep noise.xml --runs 9 --set length=0 : \
    -n 2 epicycle sweep noise.xml --runs 9
has err 'has another sweep'
