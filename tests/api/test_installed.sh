# An installed tree, moved elsewhere, runs and can be built against in every way that it offers.
. "$SOURCE_DIR/tests/support/shell.sh"

expect 0 cmake --install "$BUILD_DIR" --prefix "$PWD/first"
mv first tree
libdir=$(dirname "$(find "$PWD/tree" -name libepicycle.a)")
examples=tree/share/doc/epicycle/examples
has tree/share/man/man1/epicycle.1 '.TH EPICYCLE 1'
has tree/share/bash-completion/completions/epicycle 'complete -F'
for model in "$SOURCE_DIR"/models/*.xml; do
    [ ! -e "$model" ] || has "tree/share/epicycle/models/${model##*/}" '<'
done

# The shared library exports what the headers declare, and nothing else.
nm -D --defined-only "$libdir/libepicycle.so" | awk '{ print $3 }' | sort >exported
cat tree/include/epicycle/*.h | tr '\n' ' ' | grep -o 'EPICYCLE_API [^(;#]*(' |
    sed -n 's/.*\(epicycle_[a-z_]*\)($/\1/p' | grep -vx epicycle_plugin | sort >declared
diff declared exported >difference || fail 'the exports are not the API' difference

# From 15 degrees toward 30 with a time constant of 10: 30 - 15 exp(-0.3).
warm='minute  3: 18.888 degrees, heater on'

expect 0 cmake -S $examples -B by-cmake -DCMAKE_PREFIX_PATH="$PWD/tree"
expect 0 cmake --build by-cmake
expect 0 by-cmake/embed
has out "$warm"
expect 0 tree/bin/epicycle run $examples/tank.xml --plugin by-cmake/tank.so
matches out 'level +4 '

PKG_CONFIG_PATH=$libdir/pkgconfig
export PKG_CONFIG_PATH
expect 0 $CC $CFLAGS $examples/embed.c $(pkg-config --cflags --libs epicycle) -o shared
expect 0 ./shared
has out "$warm"

cat >program.cpp <<'END'
#include <epicycle/actor.h>
int main() {
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *type = epicycle_registry_add_type(registry, "Idle", "Does nothing.", nullptr);
    const int status = epicycle_type_on(type, EPICYCLE_FIRE, [](epicycle_actor *, void *) {});
    epicycle_registry_free(registry);
    return status;
}
END
rm "$libdir"/libepicycle.so*
expect 0 c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror $CFLAGS program.cpp \
    $(pkg-config --static --cflags --libs epicycle) -o static
expect 0 ./static
