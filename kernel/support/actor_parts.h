/* Small pieces that actors of several families are made of. */
#ifndef EPI_KERNEL_ACTOR_PARTS_H
#define EPI_KERNEL_ACTOR_PARTS_H

#include "kernel/lower.h"
#include "kernel/support/quirks.h"

/* The port by which a source is told when to fire. */
#define EPI_TRIGGER_PORT                                                                           \
    { "trigger", EPI_IN | EPI_MULTI | EPI_TRIGGER | EPI_ANY }

/* An operator in the actor's dialect, with the commonest cases inline. */
static inline epi_value epi_arithmetic(const epi_actor *actor, epi_operator op, epi_value a,
                                       epi_value b) {
    if (a.kind == EPI_DOUBLE && b.kind == EPI_DOUBLE) {
        if (op == EPI_ADD) return epi_double(a.real + b.real);
        if (op == EPI_SUBTRACT) return epi_double(a.real - b.real);
        if (op == EPI_MULTIPLY) return epi_double(a.real * b.real);
        if (op == EPI_DIVIDE) return epi_double(a.real / b.real);
    }
    if (op == EPI_ADD && a.kind == EPI_INT && b.kind == EPI_INT &&
        a.integer + b.integer == (int32_t)(a.integer + b.integer))
        return epi_int((int32_t)(a.integer + b.integer));
    return epi_binary_in(actor->cx, actor->unit->dialect, op, a, b);
}

/* Combines `total` with each token on a port in turn. An absent total gives way to the first. */
static inline epi_value epi_fold(epi_actor *a, int port, epi_operator op, epi_value total) {
    for (int i = 0; i < epi_width(a, port); i++) {
        const epi_value x = epi_in_at(a, port, i);
        if (epi_is_present(x)) total = epi_is_present(total) ? epi_arithmetic(a, op, total, x) : x;
    }
    return total;
}

/* The same on the tape. */
static inline epi_symbolic epi_lower_fold(epi_lowering *l, const epi_actor *a, int port,
                                          epi_operator op, epi_symbolic total) {
    for (int i = 0; i < epi_width(a, port); i++) {
        const epi_symbolic x = epi_lower_in(l, port, i);
        if (epi_symbolic_is_absent(x)) continue;
        total = epi_symbolic_is_absent(total)
                    ? x
                    : epi_symbolic_binary_in(epi_lower_tape(l), a->unit->dialect, op, total, x);
    }
    return total;
}

static inline bool epi_lower_any_present(epi_lowering *l, const epi_actor *a, int port) {
    for (int i = 0; i < epi_width(a, port); i++)
        if (!epi_symbolic_is_absent(epi_lower_in(l, port, i))) return true;
    return false;
}

static inline epi_symbolic epi_symbolic_absent(void) { return (epi_symbolic){.kind = EPI_ABSENT}; }
static inline epi_symbolic epi_symbolic_real(epi_tape *tape, double x) {
    return epi_symbolic_constant(tape, epi_double(x));
}

/* A `lower` hook may act on the present value of a parameter only if this is false. */
static inline bool epi_param_varies(const epi_actor *a, int param) {
    return a->run->model->params.items[a->unit->first_param + param].varies;
}

static inline bool epi_any_param_varies(const epi_actor *a) {
    for (int param = 0; param < a->def->param_count; param++)
        if (epi_param_varies(a, param)) return true;
    return false;
}

/* The `declare` hook of an actor that acts in every firing: under Continuous it waits for events.
 */
void epi_wait_for_events(epi_elab *e, epi_unit *unit);

/* Whether some channel of a port has a token to take, and whether every channel has. */
static inline bool epi_some_have(const epi_actor *a, int port) {
    for (int i = 0; i < epi_width(a, port); i++)
        if (epi_has(a, port, i, 1)) return true;
    return false;
}
static inline bool epi_all_have(const epi_actor *a, int port) {
    for (int i = 0; i < epi_width(a, port); i++)
        if (!epi_has(a, port, i, 1)) return false;
    return true;
}

/* The latched token of each channel of a port. */
static inline const epi_value *epi_channel_tokens(const epi_actor *a, int port) {
    epi_value *tokens = EPI_NEW(a->cx, epi_value, epi_width(a, port));
    for (int i = 0; i < epi_width(a, port); i++) tokens[i] = epi_in_at(a, port, i);
    return tokens;
}

typedef struct {
    const epi_value *items;
    int count;
} epi_elements;

/* A token where an array is wanted: nil has no elements, and a scalar is its own
 * only element. */
static inline epi_elements epi_elements_of(epi_ctx *cx, const epi_value *v) {
    if (v->kind == EPI_ARRAY) return (epi_elements){epi_items(cx, *v), epi_length(cx, *v)};
    return (epi_elements){v, v->kind > EPI_NIL};
}
static inline epi_elements epi_param_elements(const epi_actor *a, int param) {
    return epi_elements_of(a->cx, &a->params[param]);
}

/* Whether x lies beyond `best` in the direction of EPI_LESS or EPI_GREATER. Complex numbers compare
 * by magnitude. */
static inline bool epi_beats(epi_ctx *cx, epi_operator direction, epi_value x, epi_value best) {
    if (x.kind == EPI_COMPLEX || best.kind == EPI_COMPLEX)
        return epi_holds(cx, direction, epi_absolute(cx, x), epi_absolute(cx, best));
    return epi_holds(cx, direction, x, best);
}

#endif
