/* A delay on the tape. */
#include "kernel/lower/lowering.h"
#include "kernel/support/past.h"

static epi_term multiply_add(epi_tape *tape, epi_term a, epi_term b, epi_term c) {
    return epi_tape_op(tape, EPI_OP_ADD, c, epi_tape_op(tape, EPI_OP_MULTIPLY, a, b, 0), 0);
}

epi_symbolic epi_lower_delayed(epi_lowering *l, epi_past *past, epi_symbolic delay) {
    if (!delay.term) return (epi_symbolic){EPI_UNKNOWN};
    epi_tape *tape = l->tape;
    const epi_window *w = &past->window;
    const epi_term then = epi_tape_op(tape, EPI_OP_SUBTRACT, epi_lower_time(l).term, delay.term, 0);
    const epi_term offset =
        epi_tape_op(tape, EPI_OP_SUBTRACT, then, epi_lower_held(l, &w->centre).term, 0);
    epi_term u = epi_tape_op(tape, EPI_OP_MULTIPLY, offset, epi_lower_held(l, &w->scale).term, 0);
    epi_term c[EPI_WINDOW_TERMS];
    for (int k = 0; k < EPI_WINDOW_TERMS; k++) c[k] = epi_lower_held(l, &w->c[k]).term;
    /* Estrin's scheme, and then Horner's in u^4, since u^8 would pass for a pulse. */
    for (int count = EPI_WINDOW_TERMS / 2; count >= 4; count /= 2) {
        for (ptrdiff_t k = 0; k < count; k++) c[k] = multiply_add(tape, c[2 * k + 1], u, c[2 * k]);
        u = epi_tape_op(tape, EPI_OP_MULTIPLY, u, u, 0);
    }
    for (int k = 2; k >= 0; k--) c[k] = multiply_add(tape, c[k + 1], u, c[k]);
    return (epi_symbolic){EPI_DOUBLE, *c};
}

void epi_lower_past(epi_lowering *l, epi_past *past, epi_symbolic input, epi_symbolic delay,
                    bool is_fixed) {
    if (!l->second_pass) return;
    epi_tape *tape = l->tape;
    if (!input.term || !delay.term || l->manner == EPI_LOWER_EXACTLY) {
        l->declined = true;
        return;
    }
    if (!is_fixed) {
        const epi_symbolic then = epi_symbolic_binary(tape, EPI_SUBTRACT, epi_lower_time(l), delay);
        epi_lower_alarm(
            l, epi_symbolic_binary(tape, EPI_GREATER, then, epi_lower_held(l, &past->window.high)));
        epi_lower_alarm(
            l, epi_symbolic_binary(tape, EPI_LESS, then, epi_lower_held(l, &past->window.low)));
        epi_lower_alarm(
            l, epi_symbolic_binary(tape, EPI_LESS, delay, epi_symbolic_constant(tape, epi_int(0))));
    }
    EPI_APPEND(l->cx, l->child->pasts,
               (epi_lowered_past){past, l->actor, input.term,
                                  l->active ? l->active : epi_tape_constant(tape, 1)});
    if (l->keeps_pasts) return;
    epi_lower_alarm(l, epi_symbolic_constant(tape, epi_bool(true)));
    epi_lower_longest_step(l, epi_lower_held(l, &past->window.longest));
}
