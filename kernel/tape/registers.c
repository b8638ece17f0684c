/* The two ways to keep registers current: by programs, and on demand. */
#include "kernel/tape/registers.h"

#include "kernel/tape/internal.h"

/* How a register gets its value. */
typedef struct {
    epi_opcode op;
    int operands[3];
    uint64_t epoch; /* in which it was last computed */
} recipe;

typedef struct epi_on_demand {
    double (*state)(const void *user, int i);
    const void *user;
    recipe *recipes;
    int *stack;
    uint64_t epoch;
} epi_on_demand;

/* Then the whole program takes less time than following a change. */
static bool is_short(const epi_tape *tape) { return epi_tape_size(tape) < 128; }

epi_registers epi_registers_of(epi_tape *tape, epi_term time) {
    double *values = epi_tape_seal(tape);
    return (epi_registers){
        values,
        .tape = tape,
        .updater = (is_short(tape) ? epi_updater_of_holds : epi_updater_new)(tape, values),
        .computed = EPI_EVALUATE_NOTHING,
        .has_updates = true,
        .time = time ? epi_tape_register(tape, time) : -1};
}

epi_program *epi_registers_program(epi_registers *r, epi_extent extent) {
    if (r->programs[extent]) return r->programs[extent];
    const epi_term *terms = r->results[extent].items;
    int count = r->results[extent].count;
    /* The updater starts from every term on the way, so each must reach its register. */
    if (extent == EPI_EVALUATE_ALL) {
        count = epi_tape_any_cone(r->tape, terms, count, &terms);
        terms =
            memcpy(EPI_TAPE_NEW(r->tape, epi_term, count), terms, (size_t)count * sizeof *terms);
    }
    return r->programs[extent] = epi_tape_moving_program(r->tape, terms, count);
}

/* Computes every term in turn, unless it is time for a program. A solver has a tape of its own, so
 * a long one may be needed only for a few samples. */
static bool sweep(epi_registers *r) {
    enum { COST_OF_PROGRAM = 16 };
    if (r->sweeps++ >= COST_OF_PROGRAM) return false;
    const int size = epi_tape_size(r->tape), *place = r->tape->registers;
    double *v = r->values;
    for (epi_term term = 1; term < size; term++) {
        const epi_tape_node *node = epi_tape_at(r->tape, term);
        const epi_term *x = node->operands;
        if (node->is_rolled) return false;
        if (node->varies && !epi_op_is_leaf(node->op))
            v[place[term]] = epi_op_apply(node->op, v[place[x[0]]], v[place[x[1]]], v[place[x[2]]]);
    }
    return true;
}

void epi_registers_on_demand(epi_ctx *cx, epi_registers *r, const epi_tape *tape,
                             double (*state)(const void *user, int i), const void *user) {
    const int size = epi_tape_size(tape);
    r->on_demand = EPI_NEW(cx, epi_on_demand, 1);
    *r->on_demand = (epi_on_demand){state, user, EPI_NEW(cx, recipe, size), EPI_NEW(cx, int, size)};
    for (epi_term term = 0; term < size; term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        recipe *made = &r->on_demand->recipes[epi_tape_register(tape, term)];
        made->op = node->op;
        for (int k = 0; k < 3; k++) made->operands[k] = epi_tape_register(tape, node->operands[k]);
        if (epi_op_is_leaf(node->op) && node->op != EPI_OP_STATE) made->epoch = UINT64_MAX;
    }
    r->computed = EPI_EVALUATE_NOTHING;
}

bool epi_registers_compute(epi_registers *r, epi_extent extent, double time) {
    if (r->has_updates && !r->on_demand) {
        if (r->computed != EPI_EVALUATE_ALL || is_short(r->tape))
            r->computed = EPI_EVALUATE_NOTHING;
        if (!epi_updater_run(r->updater, r->computed == EPI_EVALUATE_ALL))
            r->computed = EPI_EVALUATE_NOTHING;
    }
    r->has_updates = false;
    if (epi_registers_are_current(r, extent)) return false;
    if (r->time >= 0) r->values[r->time] = time;
    if (r->on_demand) {
        r->on_demand->epoch++;
        r->computed = EPI_EVALUATE_ALL;
        return false;
    }
    if (r->programs[extent])
        epi_program_run(r->programs[extent], r->values);
    else if (extent != EPI_EVALUATE_ALL || !sweep(r))
        epi_program_run(epi_registers_program(r, extent), r->values);
    r->computed = extent;
    return true;
}

static void compute_one(const epi_registers *r, int place) {
    const epi_on_demand *d = r->on_demand;
    recipe *how = &d->recipes[place];
    double *v = r->values;
    const int *x = how->operands;
    v[place] = how->op == EPI_OP_STATE ? d->state(d->user, place - 1)
                                       : epi_op_apply(how->op, v[x[0]], v[x[1]], v[x[2]]);
    how->epoch = d->epoch;
}

/* A sum of many terms is a long chain, so this does not recurse. */
double epi_registers_demand(const epi_registers *r, int place) {
    const epi_on_demand *d = r->on_demand;
    int depth = 0;
    if (d->recipes[place].epoch < d->epoch) d->stack[depth++] = place;
    while (depth) {
        const int *operands = d->recipes[d->stack[depth - 1]].operands;
        int k = 0;
        while (k < 3 && d->recipes[operands[k]].epoch >= d->epoch) k++;
        if (k < 3)
            d->stack[depth++] = operands[k];
        else
            compute_one(r, d->stack[--depth]);
    }
    return r->values[place];
}
