/* Naming the terms of a tape that is still growing, and evaluating them one at a time. */
#include "kernel/nonsmooth/internal.h"

#include "kernel/tape/series.h"
#include "kernel/tape/sums.h"

#include <float.h>
#include <stdlib.h>

static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ x >> 29;
}

static bool is_comparison(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return node->varies && (node->op == EPI_OP_LESS || node->op == EPI_OP_LESS_EQUAL);
}

static epi_term without_not(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return node->op == EPI_OP_NOT ? node->operands[0] : term;
}

static void describe(epi_nonsmooth *n, epi_term term) {
    const epi_tape_node *node = epi_tape_at(n->tape, term);
    const epi_term *x = node->operands;
    const epi_key a = n->facts[x[0]].key, b = n->facts[x[1]].key, c = n->facts[x[2]].key;
    const bool commutes = node->op == EPI_OP_ADD || node->op == EPI_OP_MULTIPLY;
    epi_key *key = &n->facts[term].key;
    *key = mix(mix(*key + epi_bits_of(node->value)) + node->op +
               (commutes ? mix(a + b) : mix(mix(mix(a) + b) + c))) |
           1;
    if (node->op != EPI_OP_AND && node->op != EPI_OP_SELECT) return;
    const epi_term first = without_not(n->tape, x[0]), second = without_not(n->tape, x[1]);
    if (!is_comparison(n->tape, first) || !is_comparison(n->tape, second)) return;
    n->facts[first].partner = second;
    n->facts[second].partner = first;
}

void epi_terms_begin(epi_nonsmooth *n, epi_tape *tape) {
    const epi_system *system = n->free;
    n->tape = tape;
    n->shared = epi_tape_size(tape);
    epi_facts_of(n, n->shared);
    for (int i = 0; i < system->states.count; i++) {
        epi_term_facts *facts = &n->facts[system->states.items[i].state];
        facts->key = (uint64_t)(facts->state = i + 1);
    }
    for (int i = 0; i < system->parameters.count; i++)
        n->facts[system->parameters.items[i].term].key = system->parameters.items[i].name;
    for (int i = system->impacts.count; i > 0; i--)
        n->facts[system->impacts.items[i - 1].gap].impact = i;
    for (epi_term term = 1; term < n->shared; term++) describe(n, term);
}

epi_term_facts *epi_facts_of(epi_nonsmooth *n, epi_term term) {
    if (term < n->capacity) return &n->facts[term];
    epi_arena *previous = epi_use_arena(n->cx, n->arena);
    const int capacity = epi_tape_size(n->tape) + epi_tape_size(n->tape) / 2 + 1;
    epi_term_facts *facts = EPI_NEW(n->cx, epi_term_facts, capacity);
    if (n->capacity) memcpy(facts, n->facts, (size_t)n->capacity * sizeof *facts);
    n->stack = (epi_ints){EPI_NEW(n->cx, int, capacity)};
    epi_use_arena(n->cx, previous);
    n->facts = facts;
    n->capacity = capacity;
    return &facts[term];
}

static epi_term *entry_for(const epi_nonsmooth *n, epi_key key) {
    for (size_t i = (key >> 32) * n->key_places >> 32;; i = i + 1 < n->key_places ? i + 1 : 0) {
        epi_term *entry = &n->by_key[i];
        if (!*entry || n->facts[*entry].key == key) return entry;
    }
}

epi_term epi_term_of(epi_nonsmooth *n, epi_key key) {
    if (!n->by_key) {
        epi_arena *previous = epi_use_arena(n->cx, n->arena);
        n->by_key = EPI_NEW(n->cx, epi_term, n->key_places = 2 * (size_t)n->shared + 1);
        epi_use_arena(n->cx, previous);
        for (epi_term term = n->shared - 1; term > 0; term--)
            *entry_for(n, n->facts[term].key) = term;
    }
    return key ? *entry_for(n, key) : 0;
}

/* Derivatives */

typedef struct {
    epi_nonsmooth *n;
    const epi_term *rates; /* NULL for the free motion */
} motion;

static epi_term velocity_of(const void *user, epi_term leaf) {
    const motion *m = user;
    epi_nonsmooth *n = m->n;
    if (epi_tape_at(n->tape, leaf)->op == EPI_OP_TIME) return epi_tape_constant(n->tape, 1);
    const int state = epi_facts_of(n, leaf)->state - 1;
    return state < 0 ? 0 : m->rates ? m->rates[state] : n->free->states.items[state].rate;
}

void epi_terms_along(epi_nonsmooth *n, const epi_term *rates, epi_term *terms, int count) {
    epi_tape_tangent(n->tape, velocity_of, &(motion){n, rates}, terms, count);
}

epi_term epi_rate_of(epi_nonsmooth *n, epi_term term) {
    epi_term rate = epi_facts_of(n, term)->rate;
    if (rate || !term) return rate < 0 ? 0 : rate;
    rate = term;
    epi_terms_along(n, NULL, &rate, 1);
    epi_facts_of(n, term)->rate = rate ? rate : -1;
    return rate;
}

/* Values */

void epi_term_set(epi_nonsmooth *n, epi_term leaf, double value) {
    epi_facts_of(n, leaf)->value = value;
    n->epoch++;
}

static void compute(epi_nonsmooth *n, epi_term term) {
    const epi_tape_node *node = epi_tape_at(n->tape, term);
    epi_term_facts *all = n->facts, *own = &all[term];
    const epi_term *x = node->operands;
    own->stamp = n->epoch;
    switch (node->op) {
    case EPI_OP_CONSTANT: own->value = node->value; break;
    case EPI_OP_STATE: own->value = n->x[own->state - 1]; break;
    case EPI_OP_TIME: own->value = epi_time_seconds(n->now->time, n->now->resolution); break;
    case EPI_OP_HELD:
        if (term < n->shared)
            own->value = n->free->registers[epi_tape_register(n->free->tape, term)];
        break;
    default: own->value = epi_op_apply(node->op, all[x[0]].value, all[x[1]].value, all[x[2]].value);
    }
}

double epi_term_value(epi_nonsmooth *n, epi_term term) {
    if (epi_tape_at(n->tape, term)->is_rolled) term = epi_tape_unroll(n->tape, term);
    if (!term || epi_facts_of(n, term)->stamp == n->epoch) return term ? n->facts[term].value : 0;
    int *stack = n->stack.items, depth = 0;
    epi_term_facts *facts = n->facts;
    const uint64_t epoch = facts[0].stamp = n->epoch;
    for (epi_term at = term;;) {
        const epi_term *x = epi_tape_at(n->tape, at)->operands;
        const epi_term next = facts[x[0]].stamp != epoch   ? x[0]
                              : facts[x[1]].stamp != epoch ? x[1]
                                                           : x[2];
        if (facts[next].stamp != epoch) {
            stack[depth++] = at;
            at = next;
            continue;
        }
        compute(n, at);
        if (!depth) return facts[term].value;
        at = stack[--depth];
    }
}

static void pass_back(epi_nonsmooth *n, const epi_tape_node *node, double adjoint) {
    epi_term_facts *a = &n->facts[node->operands[0]], *b = &n->facts[node->operands[1]];
    if (node->op == EPI_OP_SELECT) {
        n->facts[node->operands[a->value != 0 ? 1 : 2]].adjoint += adjoint;
        return;
    }
    for (int k = 0; k < 2; k++)
        if (epi_tape_at(n->tape, node->operands[k])->varies)
            (k ? b : a)->adjoint +=
                adjoint * epi_series_apply(node->op, (epi_series){{a->value, !k}},
                                           (epi_series){{b->value, k}}, 1)
                              .c[1];
}

static int by_state(const void *a, const void *b) {
    return ((const epi_slope *)a)->state - ((const epi_slope *)b)->state;
}

epi_gradient epi_term_gradient(epi_nonsmooth *n, epi_term term) {
    epi_gradient gradient = {0};
    if (!term) return gradient;
    term = epi_tape_unroll(n->tape, term);
    epi_term_value(n, term);
    const epi_term *cone;
    const int size = epi_tape_cone(n->tape, &term, 1, &cone);
    for (int i = 0; i < size; i++) n->facts[cone[i]].adjoint = cone[i] == term;
    for (int i = size - 1; i >= 0; i--) {
        const epi_tape_node *node = epi_tape_at(n->tape, cone[i]);
        const epi_term_facts *own = &n->facts[cone[i]];
        if (own->adjoint == 0 || !node->varies) continue;
        if (epi_op_is_leaf(node->op))
            EPI_APPEND(
                n->cx, gradient,
                (epi_slope){own->state ? own->state - 1 : n->free->states.count, own->adjoint});
        else
            pass_back(n, node, own->adjoint);
    }
    if (gradient.count > 1)
        qsort(gradient.items, (size_t)gradient.count, sizeof(epi_slope), by_state);
    return gradient;
}

static double size_of(const epi_nonsmooth *n, int state) {
    return fabs(state < n->free->states.count ? n->x[state]
                                              : epi_time_seconds(n->now->time, n->now->resolution));
}

double epi_state_tolerance(const epi_nonsmooth *n, int state) {
    if (state == n->free->states.count) return 0;
    return (n->now->atol ? n->now->atol[state] : 0) + n->now->rtol * size_of(n, state);
}

double epi_rounding_of(const epi_nonsmooth *n, const epi_gradient *gradient) {
    double sum = 0;
    for (int i = 0; i < gradient->count; i++)
        sum += fabs(gradient->items[i].slope) * size_of(n, gradient->items[i].state);
    return DBL_EPSILON * sum;
}

double epi_tolerance_of(const epi_nonsmooth *n, const epi_gradient *gradient) {
    double sum = 16 * epi_rounding_of(n, gradient);
    for (int i = 0; i < gradient->count; i++)
        sum += fabs(gradient->items[i].slope) * epi_state_tolerance(n, gradient->items[i].state);
    return sum;
}
