/* Registers that are computed when they are read, and watches that are looked at when suspected. */
#include "directors/continuous/engine.h"
#include "kernel/tape/graph.h"
#include "kernel/tape/switches.h"

/* How a register gets its value. */
typedef struct epi_recipe {
    epi_opcode op;
    int operands[3];
    uint64_t epoch; /* in which it was last computed */
} epi_recipe;

void epi_engine_be_lazy(epi_engine *e, double (*state)(const epi_engine *e, int i, bool at_start)) {
    epi_ctx *cx = e->self->cx;
    const epi_tape *tape = e->lowering->tape;
    const int size = epi_tape_size(tape);
    epi_lazy *lazy = e->lazy = EPI_NEW(cx, epi_lazy, 1);
    *lazy = (epi_lazy){.state = state,
                       .suspects = epi_bitset_new(cx, e->watches.count + e->alarms.count),
                       .alarms = EPI_NEW(cx, epi_ints, e->self->child_count),
                       .recipes = EPI_NEW(cx, epi_recipe, size),
                       .stack = EPI_NEW(cx, int, size)};
    for (epi_term term = 0; term < size; term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        epi_recipe *recipe = &lazy->recipes[epi_tape_register(tape, term)];
        recipe->op = node->op;
        for (int k = 0; k < 3; k++)
            recipe->operands[k] = epi_tape_register(tape, node->operands[k]);
        if (epi_op_is_leaf(node->op) && node->op != EPI_OP_STATE) recipe->epoch = UINT64_MAX;
    }
    for (int i = 0; i < e->alarms.count; i++) EPI_APPEND(cx, lazy->alarms[e->alarms.rank[i]], i);
    epi_engine_moved(e);
}

/* Registers */

static void cook(const epi_engine *e, int place) {
    epi_recipe *recipe = &e->lazy->recipes[place];
    double *r = e->registers;
    const int *x = recipe->operands;
    r[place] = recipe->op == EPI_OP_STATE ? e->lazy->state(e, (int)(r + place - e->trial), false)
                                          : epi_op_apply(recipe->op, r[x[0]], r[x[1]], r[x[2]]);
    recipe->epoch = e->lazy->epoch;
}

/* A sum of many terms is a long chain, so this does not recurse. */
double epi_lazy_read(const epi_engine *e, int place) {
    const epi_lazy *lazy = e->lazy;
    int depth = 0;
    if (lazy->recipes[place].epoch < lazy->epoch) lazy->stack[depth++] = place;
    while (depth) {
        const int *operands = lazy->recipes[lazy->stack[depth - 1]].operands;
        int k = 0;
        while (k < 3 && lazy->recipes[operands[k]].epoch >= lazy->epoch) k++;
        if (k < 3)
            lazy->stack[depth++] = operands[k];
        else
            cook(e, lazy->stack[--depth]);
    }
    return e->registers[place];
}

void epi_lazy_fetch(const epi_engine *e, int state) {
    e->trial[state] = e->lazy->state(e, state, false);
    e->committed[state] = e->lazy->state(e, state, true);
}

/* Watches and alarms */

void epi_lazy_place_watch(epi_engine *e, int watch, unsigned side) {
    const epi_watches *w = &e->watches;
    const int rank = w->rank[watch];
    const double level = epi_lazy_read(e, w->level[watch]), away = 1 + fabs(level);
    if (side == EPI_NOWHERE) return;
    const double seen = side == EPI_ON ? level : side == EPI_ABOVE ? level + away : level - away;
    if (e->self->children[rank]->asleep)
        w->previous[watch] = seen;
    else
        e->lowering->children[rank].watchers.items[watch - w->first[rank]].watch->previous = seen;
}

void epi_lazy_suspect_child(epi_engine *e, int rank) {
    epi_lazy *lazy = e->lazy;
    for (int i = 0; i < e->lowering->children[rank].watchers.count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.first[rank] + i);
    for (int i = 0; i < lazy->alarms[rank].count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.count + lazy->alarms[rank].items[i]);
}

void epi_lazy_wake_alarmed(epi_engine *e, epi_extent extent) {
    const epi_watches *w = &e->watches;
    const int alarms = extent == EPI_EVALUATE_ALL ? e->alarms.count : e->alarms.shaping;
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects) {
        const int alarm = i - w->count;
        if (alarm < 0 && epi_has_reached(w->previous[i], epi_lazy_read(e, w->input[i]),
                                         epi_lazy_read(e, w->level[i])))
            epi_engine_wake(e, w->rank[i]);
        if (alarm >= 0 && alarm < alarms && epi_lazy_read(e, e->alarms.condition[alarm]) != 0)
            epi_engine_wake(e, e->alarms.rank[alarm]);
    }
}

/* The child of an alarm that is true is awake, and is suspected again as it falls asleep. */
void epi_lazy_commit(epi_engine *e) {
    const epi_watches *w = &e->watches;
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects) {
        if (i < w->count) w->previous[i] = epi_lazy_read(e, w->input[i]);
        epi_bitset_remove(&e->lazy->suspects, i);
    }
}
