/* One piece of a piecewise polynomial signal, which fires and lowers to the same arithmetic. */
#ifndef EPI_ACTORS_CONTINUOUS_SEGMENT_H
#define EPI_ACTORS_CONTINUOUS_SEGMENT_H

#include "kernel/support/actor_parts.h"

#define EPI_SEGMENT_TOKENS 5

/* A cubic in the seconds since `origin`. The members are tokens, so that a tape can hold them. */
typedef struct {
    epi_value origin, coefficients[4];
} epi_segment;

static inline epi_segment epi_cubic(double origin, double c0, double c1, double c2, double c3) {
    return (epi_segment){epi_double(origin),
                         {epi_double(c0), epi_double(c1), epi_double(c2), epi_double(c3)}};
}

static inline double epi_segment_now(const epi_actor *a, const epi_segment *s) {
    const double elapsed = epi_seconds(a, epi_now(a)) - s->origin.real;
    double sum = s->coefficients[3].real;
    for (int i = 2; i >= 0; i--) sum = sum * elapsed + s->coefficients[i].real;
    return sum;
}

static inline epi_symbolic epi_segment_lower(epi_lowering *l, const epi_segment *s) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic elapsed =
        epi_symbolic_binary(tape, EPI_SUBTRACT, epi_lower_time(l), epi_lower_held(l, &s->origin));
    epi_symbolic sum = epi_lower_held(l, &s->coefficients[3]);
    for (int i = 2; i >= 0; i--)
        sum = epi_symbolic_binary(tape, EPI_ADD,
                                  epi_symbolic_binary(tape, EPI_MULTIPLY, sum, elapsed),
                                  epi_lower_held(l, &s->coefficients[i]));
    return sum;
}

#endif
