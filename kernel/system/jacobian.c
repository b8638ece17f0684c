/* Making and evaluating a Jacobian. */
#include "kernel/system/jacobian.h"

#include "kernel/tape/graph.h"

static epi_jacobian *make(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                          const epi_ints *leaves, bool may_have_border) {
    epi_jacobian *j = EPI_NEW(cx, epi_jacobian, 1);
    *j = (epi_jacobian){.source = source, .tape = epi_tape_fork(cx, source)};
    j->border = epi_tape_jacobian(cx, j->tape, rows, leaves, may_have_border, &j->matrix);
    j->registers = epi_tape_seal(j->tape);
    j->program = epi_tape_program(j->tape, j->matrix.entries.items, j->matrix.entries.count);
    return j;
}

epi_jacobian *epi_jacobian_new(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                               const epi_ints *leaves) {
    return make(cx, source, rows, leaves, false);
}

epi_jacobian *epi_jacobian_bordered(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                                    const epi_ints *leaves) {
    return make(cx, source, rows, leaves, rows->count > EPI_FEW_STATES);
}

void epi_jacobian_evaluate(epi_jacobian *j, const double *registers) {
    for (int i = 0; i < j->program->leaf_count; i++) {
        const epi_term leaf = j->program->leaves[i];
        if (!epi_tape_is_constant(j->tape, leaf, NULL))
            j->registers[epi_tape_register(j->tape, leaf)] =
                registers[epi_tape_register(j->source, leaf)];
    }
    epi_program_run(j->program, j->registers);
}
