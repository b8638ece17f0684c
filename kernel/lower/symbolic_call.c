/* The built-in functions, on symbolic values. */
#include "kernel/expr/builtin.h"
#include "kernel/lower/symbolic.h"

epi_symbolic epi_symbolic_call_in(epi_tape *tape, epi_dialect dialect, const char *name,
                                  const epi_symbolic *arguments, int count) {
    epi_kind kinds[EPI_MOST_ARGUMENTS] = {0}, common = EPI_INT;
    epi_term x[EPI_MOST_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++) {
        if (arguments[i].array)
            return epi_symbolic_call_on_elements(tape, dialect, name, arguments, count);
        if (i == EPI_MOST_ARGUMENTS || !epi_symbolic_is_number(arguments[i]))
            return epi_symbolic_unknown();
        kinds[i] = arguments[i].kind;
        x[i] = arguments[i].term;
        if (kinds[i] == EPI_DOUBLE) common = EPI_DOUBLE;
    }
    int id = epi_builtin_find(EPI_FUNCTIONS, dialect, name);
    if (id >= 0) id = epi_builtin_on_tape(id, kinds, count);
    const epi_builtin *f = id < 0 ? NULL : epi_builtin_at(id);
    if (!f || (f->divides && !epi_is_safe_divisor(tape, x[1]))) return epi_symbolic_unknown();
    const char result = f->signature[count + 1];
    const epi_kind kind = result == 'b'   ? EPI_BOOL
                          : result == 'i' ? EPI_INT
                          : result == 'u' ? common
                                          : EPI_DOUBLE;
    if (f->op == EPI_OP_POW) return (epi_symbolic){kind, epi_term_power(tape, x[0], x[1])};
    epi_calculator c = {tape};
    return (epi_symbolic){kind, f->define ? f->define(&c, x) : epi_calc(&c, f->op, x[0], x[1])};
}
