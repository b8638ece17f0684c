/* Each jump in these is a floor or a comparison, which a solver can then locate. */
#include "kernel/expr/definitions.h"

#include <math.h>

/* An integer is never a negative zero. */
static epi_term whole(epi_calculator *c, epi_term x) { return epi_calc_with(c, EPI_OP_ADD, x, 0); }

static epi_term is_zero(epi_calculator *c, epi_term x) {
    return epi_calc_with(c, EPI_OP_EQUAL, x, 0);
}

epi_term epi_define_is_nan(epi_calculator *c, const epi_term *x) {
    return epi_calc_of(c, EPI_OP_NOT, epi_calc(c, EPI_OP_EQUAL, *x, *x));
}

epi_term epi_define_is_infinite(epi_calculator *c, const epi_term *x) {
    return epi_calc_with(c, EPI_OP_EQUAL, epi_calc_of(c, EPI_OP_ABS, *x), INFINITY);
}

epi_term epi_define_ceil(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, epi_calc_of(c, EPI_OP_FLOOR, epi_calc_times(c, *x, -1)), -1);
}

/* Halves go up. */
epi_term epi_define_round(epi_calculator *c, const epi_term *x) {
    const epi_term below = epi_calc_of(c, EPI_OP_FLOOR, *x), half = epi_calc_number(c, 0.5);
    const epi_term rest = epi_calc(c, EPI_OP_SUBTRACT, *x, below);
    return epi_calc(c, EPI_OP_ADD, below, epi_calc(c, EPI_OP_LESS_EQUAL, half, rest));
}

/* The ends saturate, and NaN gives 0. */
epi_term epi_define_round_to_int(epi_calculator *c, const epi_term *x) {
    const epi_term low = epi_calc_with(c, EPI_OP_MIN, epi_define_round(c, x), INT32_MAX);
    const epi_term held = epi_calc_with(c, EPI_OP_MAX, low, INT32_MIN),
                   zero = epi_calc_number(c, 0);
    return epi_calc_pick(c, epi_define_is_nan(c, x), zero, held);
}

/* Halves go to the even neighbour. */
epi_term epi_define_rint(epi_calculator *c, const epi_term *x) {
    const epi_term up = epi_define_round(c, x);
    const epi_term tie = epi_calc_with(c, EPI_OP_EQUAL, epi_calc(c, EPI_OP_SUBTRACT, up, *x), 0.5);
    const epi_term even =
        epi_calc_times(c, epi_calc_of(c, EPI_OP_FLOOR, epi_calc_times(c, up, 0.5)), 2);
    const epi_term nearest = epi_calc_pick(c, tie, even, up),
                   signed_zero = epi_calc_times(c, *x, 0);
    return epi_calc_pick(c, is_zero(c, nearest), signed_zero, nearest);
}

epi_term epi_define_compare(epi_calculator *c, const epi_term *x) {
    const epi_term above = epi_calc(c, EPI_OP_LESS, x[1], x[0]);
    return epi_calc(c, EPI_OP_SUBTRACT, above, epi_calc(c, EPI_OP_LESS, x[0], x[1]));
}

/* A zero and NaN are their own signs. */
epi_term epi_define_signum(epi_calculator *c, const epi_term *x) {
    const epi_term sign = epi_define_compare(c, (const epi_term[]){*x, epi_calc_number(c, 0)});
    const epi_term own = epi_calc_times(c, *x, 0);
    return epi_calc_pick(c, is_zero(c, sign), own, sign);
}

epi_term epi_define_sgn(epi_calculator *c, const epi_term *x) {
    return whole(c, epi_define_signum(c, x));
}

epi_term epi_define_degrees(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, *x, 180 / M_PI);
}

epi_term epi_define_radians(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, *x, M_PI / 180);
}

epi_term epi_define_sinc(epi_calculator *c, const epi_term *x) {
    const epi_term ratio = epi_calc(c, EPI_OP_DIVIDE, epi_calc_of(c, EPI_OP_SIN, *x), *x);
    const epi_term one = epi_calc_number(c, 1);
    return epi_calc_pick(c, is_zero(c, *x), one, ratio);
}

epi_term epi_define_decibels(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, epi_calc_of(c, EPI_OP_LOG10, *x), 20);
}

/* IEEE 754's. Taking out pairs of divisors first is exact, and keeps the parity of the quotient. */
epi_term epi_define_remainder(epi_calculator *c, const epi_term *x) {
    const epi_term rest = epi_calc(c, EPI_OP_FMOD, x[0], epi_calc_times(c, x[1], 2));
    const epi_term n = epi_define_rint(c, &(epi_term){epi_calc(c, EPI_OP_DIVIDE, rest, x[1])});
    const epi_term less = epi_calc(c, EPI_OP_SUBTRACT, rest, epi_calc(c, EPI_OP_MULTIPLY, n, x[1]));
    return epi_calc_pick(c, is_zero(c, n), rest, less);
}

/* Toward zero, so that x = div(x, y)*y + x % y. */
epi_term epi_define_div(epi_calculator *c, const epi_term *x) {
    const epi_term multiple =
        epi_calc(c, EPI_OP_SUBTRACT, x[0], epi_calc(c, EPI_OP_FMOD, x[0], x[1]));
    const epi_term nearly = epi_calc(c, EPI_OP_DIVIDE, multiple, x[1]);
    return epi_define_round(c, &nearly);
}

/* It has the sign of the divisor. */
epi_term epi_define_floor_mod(epi_calculator *c, const epi_term *x) {
    const epi_term rest = whole(c, epi_calc(c, EPI_OP_FMOD, x[0], x[1]));
    const epi_term opposed =
        epi_calc_with(c, EPI_OP_LESS, epi_calc(c, EPI_OP_MULTIPLY, rest, x[1]), 0);
    return epi_calc_pick(c, opposed, epi_calc(c, EPI_OP_ADD, rest, x[1]), rest);
}

epi_term epi_define_within(epi_calculator *c, const epi_term *x) {
    const epi_term above =
        epi_calc(c, EPI_OP_LESS_EQUAL, epi_calc(c, EPI_OP_SUBTRACT, x[0], x[2]), x[1]);
    return epi_calc(c, EPI_OP_AND, above,
                    epi_calc(c, EPI_OP_LESS_EQUAL, x[1], epi_calc(c, EPI_OP_ADD, x[0], x[2])));
}

epi_term epi_define_close(epi_calculator *c, const epi_term *x) {
    return epi_define_within(
        c, (const epi_term[]){x[0], x[1], epi_calc_number(c, EPI_CLOSE_TOLERANCE)});
}
