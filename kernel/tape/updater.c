/* Passing changes from terms to their users, in the order of the tape. */
#include "kernel/tape/updater.h"

#include "kernel/base/bitset.h"
#include "kernel/tape/internal.h"

#include <string.h>

typedef struct route {
    int *place;
    struct route *next;
} route;

struct epi_updater {
    epi_tape *tape;
    double *registers;
    bool everywhere;
    int *first_user; /* by term, and one more; NULL until something changes */
    epi_term *users;
    route **routes; /* by term; NULL if there are none */
    epi_bitset outdated;
};

/* A choice that varies may be on a route. */
static int operands_to_follow(const epi_tape_node *node, bool everywhere) {
    return everywhere || !node->varies ? 3 : node->op == EPI_OP_SELECT;
}

__attribute__((noinline)) static void index_users(epi_updater *r) {
    const bool everywhere = r->everywhere;
    const epi_tape_node *nodes = r->tape->nodes.items;
    const int size = r->tape->nodes.count;
    int *first = r->first_user = EPI_TAPE_NEW(r->tape, int, size + 1);
    for (epi_term term = 1; term < size; term++)
        for (int k = 0; k < operands_to_follow(&nodes[term], everywhere) && nodes[term].operands[k];
             k++)
            first[nodes[term].operands[k]]++;
    for (epi_term term = 1; term <= size; term++) first[term] += first[term - 1];
    r->users = EPI_TAPE_NEW(r->tape, epi_term, first[size]);
    for (epi_term term = 1; term < size; term++)
        for (int k = 0; k < operands_to_follow(&nodes[term], everywhere) && nodes[term].operands[k];
             k++)
            r->users[--first[nodes[term].operands[k]]] = term;
}

static epi_updater *make(epi_tape *tape, double *registers, bool everywhere) {
    const int size = tape->nodes.count;
    epi_updater *r = EPI_NEW(tape->cx, epi_updater, 1);
    *r = (epi_updater){tape, registers, everywhere, .outdated = epi_bitset_new(tape->cx, size)};
    for (epi_term term = 1; term < size; term++) {
        const epi_tape_node *node = &tape->nodes.items[term];
        if (!node->varies && !epi_op_is_leaf(node->op)) epi_bitset_add(&r->outdated, term);
    }
    return r;
}

epi_updater *epi_updater_new(epi_tape *tape, double *registers) {
    return make(tape, registers, true);
}

epi_updater *epi_updater_of_holds(epi_tape *tape, double *registers) {
    return make(tape, registers, false);
}

bool epi_updater_set(epi_updater *r, epi_term term, double value) {
    double *place = &r->registers[r->tape->registers[term]];
    if (epi_bits_of(*place) == epi_bits_of(value)) return false;
    *place = value;
    if (!r->first_user) index_users(r);
    for (int i = r->first_user[term]; i < r->first_user[term + 1]; i++)
        epi_bitset_add(&r->outdated, r->users[i]);
    return true;
}

bool epi_updater_run(epi_updater *r, bool everywhere) {
    const int *place = r->tape->registers;
    const double *values = r->registers;
    EPI_FOR_EACH_BIT (term, &r->outdated) {
        epi_bitset_remove(&r->outdated, term);
        const epi_tape_node *node = &r->tape->nodes.items[term];
        const int a = place[node->operands[0]], b = place[node->operands[1]],
                  c = place[node->operands[2]];
        for (const route *to = r->routes ? r->routes[term] : NULL; to; to = to->next)
            *to->place = values[a] != 0 ? b : c;
        if (epi_is_wide(node))
            everywhere = false;
        else if (everywhere || !node->varies)
            epi_updater_set(r, term, epi_op_apply(node->op, values[a], values[b], values[c]));
    }
    return everywhere;
}

void epi_updater_route(epi_updater *r, epi_term term, int *place, epi_ints *results) {
    epi_ctx *cx = r->tape->cx;
    const epi_tape_node *node = &r->tape->nodes.items[term];
    *place = r->tape->registers[term];
    if (node->op != EPI_OP_SELECT || r->tape->nodes.items[node->operands[0]].varies) {
        EPI_APPEND(cx, *results, term);
        return;
    }
    EPI_APPEND(cx, *results, node->operands[1]);
    EPI_APPEND(cx, *results, node->operands[2]);
    if (!r->routes) r->routes = EPI_NEW(cx, route *, r->tape->nodes.count);
    route *added = EPI_NEW(cx, route, 1);
    *added = (route){place, r->routes[term]};
    r->routes[term] = added;
    epi_bitset_add(&r->outdated, term);
}
