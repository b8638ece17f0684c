/* A whole attempt of an explicit method as one program, for a system of a few states.
 *
 * Each stage of such a system waits for the one before it, and most of the wait is for values to
 * get through memory. Here they stay in the processor. The bits are those of runge_kutta.c. */
#include "kernel/ode/integrator.h"

/* With more states or longer rates, runge_kutta.c is as fast. */
enum { MOST_STATES = 7, LONGEST_RATES = 150, ATTEMPTS_TO_PAY = 300 };
enum { END, ERROR, SLOPES, VECTORS = SLOPES + EPI_SLOPES };

/* Its registers begin with h, t0 and t1, and then x0 and f0 of each state. */
enum { H = 1, T0, T1, FIRST_STATE };
typedef struct epi_unrolled {
    epi_program *program;
    double *registers;
    epi_transfers holds; /* from the integrator's registers */
    int *places;         /* by vector, then by state; 0 where there is none */
    int sum_place;       /* of all slopes, if a frozen branch could make one irregular; or 0 */
    int stages;
} epi_unrolled;

typedef struct {
    epi_integrator *it;
    epi_unrolled *made;
    epi_tape *tape;
    epi_term *images; /* by term of the integrator's tape */
    epi_term h, x0[MOST_STATES], vectors[VECTORS][MOST_STATES];
    epi_ints results;
} builder;

static epi_term binary(const builder *b, epi_opcode op, epi_term x, epi_term y) {
    return epi_tape_op(b->tape, op, x, y, 0);
}

static epi_term part_of_step(const builder *b, double part) {
    return binary(b, EPI_OP_MULTIPLY, epi_tape_constant(b->tape, part), b->h);
}

static epi_term weighted_sum(const builder *b, const double *weights, int state) {
    epi_term sum = 0;
    for (int j = 0; j < EPI_SLOPES; j++) {
        if (j && weights[j] == 0) continue;
        const epi_term term =
            binary(b, EPI_OP_MULTIPLY, part_of_step(b, weights[j]), b->vectors[SLOPES + j][state]);
        sum = j ? binary(b, EPI_OP_ADD, sum, term) : term;
    }
    return sum;
}

/* A term that does not vary is a leaf here. */
static epi_term image_of(builder *b, epi_term term) {
    const epi_tape *tape = b->it->watch.tape;
    double value;
    if (!term || b->images[term]) return b->images[term];
    if (epi_tape_is_constant(tape, term, &value)) return epi_tape_constant(b->tape, value);
    b->images[term] = epi_tape_leaf(b->tape, EPI_OP_HELD);
    EPI_APPEND(b->it->ode.cx, b->made->holds,
               (epi_transfer){epi_tape_register(tape, term), .leaf = b->images[term]});
    return b->images[term];
}

static void add_rates(builder *b, const epi_term *x, epi_term t, epi_term *f) {
    const epi_ints *rates = &b->it->rate_terms;
    epi_tape *tape = b->it->watch.tape;
    const epi_term *cone;
    for (int i = 0, size = epi_tape_cone(tape, rates->items, rates->count, &cone); i < size; i++) {
        const epi_tape_node *node = epi_tape_at(tape, cone[i]);
        if (!node->varies) continue;
        epi_term y[3];
        for (int k = 0; k < 3; k++) y[k] = image_of(b, node->operands[k]);
        b->images[cone[i]] = node->op == EPI_OP_TIME ? t
                             : node->op == EPI_OP_STATE
                                 ? x[epi_tape_register(tape, cone[i]) - 1]
                                 : epi_tape_op(b->tape, node->op, y[0], y[1], y[2]);
    }
    for (int i = 0; i < rates->count; i++) {
        f[i] = image_of(b, rates->items[i]);
        EPI_APPEND(b->it->ode.cx, b->results, f[i]);
    }
}

static void add_stages(builder *b, const epi_butcher_table *table) {
    const int n = b->it->ode.n;
    b->h = epi_tape_leaf(b->tape, EPI_OP_STATE);
    const epi_term t0 = epi_tape_leaf(b->tape, EPI_OP_STATE);
    const epi_term t1 = epi_tape_leaf(b->tape, EPI_OP_STATE);
    for (int i = 0; i < n; i++) {
        b->x0[i] = epi_tape_leaf(b->tape, EPI_OP_STATE);
        b->vectors[SLOPES][i] = epi_tape_leaf(b->tape, EPI_OP_STATE);
    }
    for (int j = 0; j < table->count; j++) {
        const double c = table->stages[j].node;
        for (int i = 0; i < n; i++)
            b->vectors[END][i] =
                binary(b, EPI_OP_ADD, weighted_sum(b, table->stages[j].weights, i), b->x0[i]);
        add_rates(b, b->vectors[END], c == 1 ? t1 : binary(b, EPI_OP_ADD, t0, part_of_step(b, c)),
                  b->vectors[j + 1 < table->count ? SLOPES + j + 1 : VECTORS - 1]);
    }
    for (int i = 0; i < n; i++) {
        EPI_APPEND(b->it->ode.cx, b->results, b->vectors[END][i]);
        if (table->error[0] == 0) continue;
        b->vectors[ERROR][i] = weighted_sum(b, table->error, i);
        EPI_APPEND(b->it->ode.cx, b->results, b->vectors[ERROR][i]);
    }
}

static epi_term add_sum_of_slopes(builder *b, int count) {
    epi_term sum = b->results.items[0];
    for (int i = 1; i < count * b->it->ode.n; i++)
        sum = binary(b, EPI_OP_ADD, sum, b->results.items[i]);
    EPI_APPEND(b->it->ode.cx, b->results, sum);
    return sum;
}

static epi_unrolled *build(epi_integrator *it) {
    epi_ctx *cx = it->ode.cx;
    const epi_butcher_table *table = it->solver->method->table;
    epi_unrolled *u = EPI_NEW(cx, epi_unrolled, 1);
    builder b = {it, u, epi_tape_new(cx), EPI_NEW(cx, epi_term, epi_tape_size(it->watch.tape))};
    add_stages(&b, table);
    const epi_term sum = it->live_rates ? add_sum_of_slopes(&b, table->count) : 0;
    u->registers = epi_tape_seal(b.tape);
    u->program = epi_tape_program(b.tape, b.results.items, b.results.count);
    u->stages = table->count;
    u->sum_place = epi_tape_register(b.tape, sum);
    u->places = EPI_NEW(cx, int, VECTORS * it->ode.stride);
    for (int k = 0; k < VECTORS; k++)
        for (int i = 0; i < it->ode.n; i++)
            u->places[k * it->ode.stride + i] = epi_tape_register(b.tape, b.vectors[k][i]);
    for (int i = 0; i < u->holds.count; i++)
        u->holds.items[i].to = epi_tape_register(b.tape, u->holds.items[i].leaf);
    return u;
}

/* Of each four lanes, only the first `width` can have states. */
EPI_INLINE void gather(const epi_unrolled *u, double *to, int vector, ptrdiff_t stride, int width) {
    const double *r = u->registers;
    const int *at = u->places + vector * stride;
    for (ptrdiff_t i = 0; i < stride; i += EPI_LANES)
        EPI_LANES_AT(to + i) =
            (epi_lanes){r[at[i]], width > 1 ? r[at[i + 1]] : 0, width > 2 ? r[at[i + 2]] : 0,
                        width > 2 ? r[at[i + 3]] : 0};
}

EPI_INLINE void gather_all(epi_unrolled u, epi_ode_step *step, ptrdiff_t stride, int width) {
    double *stages = step->stages;
    gather(&u, step->x1, END, stride, width);
    gather(&u, step->error, ERROR, stride, width);
    gather(&u, step->f1, VECTORS - 1, stride, width);
#pragma GCC unroll 5
    for (int j = 1; j < EPI_SLOPES - 1; j++)
        gather(&u, stages + (j - 1) * stride, SLOPES + j, stride, width);
}

EPI_WIDE static bool attempt(epi_ode_step *step) {
    epi_integrator *it = (epi_integrator *)step->ode;
    const epi_unrolled *u = it->unrolled;
    double *r = u->registers;
    for (int i = 0, count = it->has_new_holds ? u->holds.count : 0; i < count; i++)
        r[u->holds.items[i].to] = it->watch.registers[u->holds.items[i].from];
    it->has_new_holds = false;
    r[H] = step->h;
    r[T0] = step->t0;
    r[T1] = step->t1;
    for (ptrdiff_t i = 0; i < it->ode.n; i++) {
        r[FIRST_STATE + 2 * i] = step->x0[i];
        r[FIRST_STATE + 2 * i + 1] = step->f0[i];
    }
    u->program->native(r);
    if (!isfinite(r[u->sum_place])) return false;
    *it->evaluations += u->stages;
    if (it->ode.n == 1)
        gather_all(*u, step, EPI_LANES, 1);
    else if (it->ode.n == 2)
        gather_all(*u, step, EPI_LANES, 2);
    else if (it->ode.stride == EPI_LANES)
        gather_all(*u, step, EPI_LANES, EPI_LANES);
    else
        gather_all(*u, step, it->ode.stride, EPI_LANES);
    return true;
}

static bool count_attempt(epi_ode_step *step) {
    epi_integrator *it = (epi_integrator *)step->ode;
    if (++it->attempts < ATTEMPTS_TO_PAY) return false;
    epi_arena *heap = epi_use_arena(it->ode.cx, it->ode.arena);
    it->unrolled = build(it);
    it->has_new_holds = true;
    it->ode.shortcut = epi_program_translate(it->unrolled->program) ? attempt : NULL;
    epi_use_arena(it->ode.cx, heap);
    return false;
}

void epi_integrator_unroll(epi_integrator *it) {
    if (it->solver->method->table && it->ode.n && it->ode.n <= MOST_STATES &&
        it->rates->length <= LONGEST_RATES && !it->rates->stages && !it->ode.is_external)
        it->ode.shortcut = count_attempt;
}
