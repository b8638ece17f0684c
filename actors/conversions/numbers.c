/* Conversions to numbers that the type lattice does not make by itself. */
#include "kernel/support/actor_parts.h"
#include "kernel/support/quirks.h"

enum { INPUT, OUTPUT };

/* BooleanToAnything */

enum { TRUE_VALUE, FALSE_VALUE };

static const epi_port_def boolean_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED, "boolean"},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def boolean_params[] = {
    [TRUE_VALUE] = {"trueValue", "1"},
    [FALSE_VALUE] = {"falseValue", "0"},
};

static void fire_boolean(epi_actor *a, void *state) {
    const epi_value v = epi_param_value(a, epi_any_true(a, INPUT) ? TRUE_VALUE : FALSE_VALUE);
    /* An int beside a double is sent as a double, which is all that the tape could do. */
    epi_send(a, OUTPUT,
             v.kind == EPI_INT && epi_port_type(a, OUTPUT)->kind == EPI_DOUBLE
                 ? epi_double((double)v.integer)
                 : v);
}

static bool lower_boolean(epi_lowering *l, epi_actor *a) {
    const epi_type *type = epi_port_type(a, OUTPUT);
    epi_lower_out(l, OUTPUT, 0,
                  epi_symbolic_select(epi_lower_tape(l), epi_lower_in(l, INPUT, 0),
                                      epi_symbolic_convert(epi_lower_param(l, TRUE_VALUE), type),
                                      epi_symbolic_convert(epi_lower_param(l, FALSE_VALUE), type)));
    return true;
}

const epi_class epi_boolean_to_anything_class = {
    .name = "ptolemy.actor.lib.conversions.BooleanToAnything",
    .doc = "Sends one value for true and another for false.",
    EPI_PORTS(boolean_ports),
    EPI_PARAMS(boolean_params),
    .types = "output >= trueValue; output >= falseValue",
    .fire = fire_boolean,
    .lower = lower_boolean,
};

/* Round */

enum { FUNCTION };
enum { CEIL, FLOOR, ROUND, TRUNCATE };

static const epi_port_def round_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED, "double"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};
static const epi_param_def round_params[] = {
    [FUNCTION] = {"function", "round", NULL, EPI_LITERAL, "ceil|floor|round|truncate"},
};

static double whole(int function, double x) {
    const double down = floor(x);
    if (function == FLOOR) return down;
    if (function == ROUND) return x - down >= 0.5 ? down + 1 : down;
    return function == CEIL || x < 0 ? ceil(x) : down;
}

static void fire_round(epi_actor *a, void *state) {
    const int function = epi_param_choice(a, FUNCTION);
    const double y = whole(function, epi_in_real(a, INPUT));
    if (isnan(y)) epi_fail(a, "cannot round NaN");
    if (!epi_has_quirk(a, EPI_QUIRK_ROUND_WRAPS))
        epi_send_real(a, OUTPUT, y); /* which the port converts, or refuses */
    else if (function == ROUND)
        epi_send(a, OUTPUT,
                 epi_int((int32_t)(y >= 0x1p63 ? INT64_MAX : (int64_t)fmax(y, -0x1p63))));
    else
        epi_send(a, OUTPUT, epi_int((int32_t)fmax(INT32_MIN, fmin(y, INT32_MAX))));
}

static epi_symbolic whole_symbolic(epi_tape *t, int function, epi_symbolic x) {
    const epi_symbolic down = epi_symbolic_call(t, "floor", &x, 1), zero = epi_symbolic_real(t, 0);
    if (function == FLOOR) return down;
    const epi_symbolic rest = epi_symbolic_binary(t, EPI_SUBTRACT, x, down);
    epi_symbolic up = function == ROUND ? epi_symbolic_binary(t, EPI_GREATER_EQUAL, rest,
                                                              epi_symbolic_real(t, 0.5))
                                        : epi_symbolic_binary(t, EPI_GREATER, rest, zero);
    if (function == TRUNCATE)
        up = epi_symbolic_binary(t, EPI_LOGICAL_AND, up, epi_symbolic_binary(t, EPI_LESS, x, zero));
    return epi_symbolic_select(
        t, up, epi_symbolic_binary(t, EPI_ADD, down, epi_symbolic_real(t, 1)), down);
}

static bool lower_round(epi_lowering *l, epi_actor *a) {
    epi_tape *t = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    const epi_symbolic fits = epi_symbolic_binary(t, EPI_LESS, epi_symbolic_call(t, "abs", &x, 1),
                                                  epi_symbolic_real(t, INT32_MAX));
    epi_lower_alarm(l, epi_symbolic_unary(t, EPI_LOGICAL_NOT, fits));
    /* Adding zero turns -0.0, which no int is, into 0.0. */
    const epi_symbolic y = epi_symbolic_binary(
        t, EPI_ADD, whole_symbolic(t, epi_param_choice(a, FUNCTION), x), epi_symbolic_real(t, 0));
    if (y.kind != EPI_DOUBLE) return false;
    epi_lower_out(l, OUTPUT, 0, (epi_symbolic){EPI_INT, y.term});
    return !epi_param_varies(a, FUNCTION);
}

const epi_class epi_round_class = {
    .name = "ptolemy.actor.lib.conversions.Round",
    .doc = "Turns a double into an int. Halves round upward.",
    EPI_PORTS(round_ports),
    EPI_PARAMS(round_params),
    .fire = fire_round,
    .lower = lower_round,
};

/* AnythingToDouble */

static const epi_port_def anything_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};

static void fire_anything(epi_actor *a, void *state) {
    epi_value v = epi_in(a, INPUT);
    if (v.kind >= EPI_BYTE && v.kind <= EPI_FLOAT && !epi_has_quirk(a, EPI_QUIRK_INT_IS_NOT_DOUBLE))
        v = epi_double(v.kind == EPI_FLOAT ? v.real : (double)v.integer);
    epi_send(a, OUTPUT, v.kind == EPI_DOUBLE || v.kind == EPI_SMOOTH ? v : epi_double(NAN));
}

static bool lower_anything(epi_lowering *l, epi_actor *a) {
    epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (x.kind == EPI_INT && !epi_has_quirk(a, EPI_QUIRK_INT_IS_NOT_DOUBLE)) x.kind = EPI_DOUBLE;
    const bool passes = x.kind == EPI_DOUBLE || x.kind == EPI_UNKNOWN;
    epi_lower_out(l, OUTPUT, 0, passes ? x : epi_symbolic_real(epi_lower_tape(l), NAN));
    return true;
}

const epi_class epi_anything_to_double_class = {
    .name = "ptolemy.actor.lib.conversions.AnythingToDouble",
    .doc = "Sends a real number as a double, and NaN for any other token.",
    EPI_PORTS(anything_ports),
    .fire = fire_anything,
    .lower = lower_anything,
};
