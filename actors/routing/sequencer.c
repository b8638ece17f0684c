/* Putting numbered tokens back in order. */
#include "kernel/actor.h"

enum { INPUT, NUMBER, OUTPUT };
enum { FIRST };

typedef struct {
    epi_value token;
    int64_t number;
} entry;

typedef struct {
    epi_list early; /* entries, by rising number */
    int64_t expected;
} order;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED | EPI_EVENTS},
    [NUMBER] = {"sequenceNumber", EPI_IN | EPI_NEEDED, "int"},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {[FIRST] = {"startingSequenceNumber", "0", "int"}};

static entry *entry_at(order *o, int index) { return epi_list_at(&o->early, index); }

static void store(epi_ctx *cx, order *o, entry e) {
    int i = epi_list_count(&o->early);
    while (i > 0 && entry_at(o, i - 1)->number >= e.number) i--;
    if (i == epi_list_count(&o->early) || entry_at(o, i)->number != e.number)
        epi_list_insert(cx, &o->early, (epi_shape)EPI_SHAPE(entry, 1, 0), i);
    *entry_at(o, i) = e;
}

static void start(epi_actor *a, void *state) {
    *(order *)state = (order){.expected = epi_param_int(a, FIRST)};
}

static void fire(epi_actor *a, void *state) {
    if (epi_integer(a->cx, epi_in(a, NUMBER)) == ((order *)state)->expected)
        epi_send(a, OUTPUT, epi_in(a, INPUT));
}

static void commit(epi_actor *a, void *state) {
    order *o = state;
    const int number = epi_integer(a->cx, epi_in(a, NUMBER));
    if (number != o->expected) {
        store(a->cx, o, (entry){epi_in(a, INPUT), number});
        return;
    }
    for (o->expected++; epi_list_count(&o->early) && entry_at(o, 0)->number == o->expected;
         o->expected++)
        epi_send(a, OUTPUT, ((entry *)epi_list_shift(&o->early))->token);
}

const epi_class epi_sequencer_class = {
    .name = "ptolemy.actor.lib.Sequencer",
    .doc = "Passes tokens in the order of their sequence numbers, keeping those that come early.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(order, 0, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
};
