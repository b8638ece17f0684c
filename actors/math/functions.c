/* Actors that apply a function, chosen by name, to a double. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT, SECOND };
enum { FUNCTION };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};

/* TrigFunction */

static const epi_param_def trig_params[] = {
    [FUNCTION] = {"function", "sin", NULL, EPI_STRING_MODE, "sin|cos|tan|asin|acos|atan"},
};
static const struct {
    const char *name;
    double (*apply)(double);
} trig[] = {{"sin", sin},   {"cos", cos},   {"tan", tan},
            {"asin", asin}, {"acos", acos}, {"atan", atan}};

static void fire_trig(epi_actor *a, void *state) {
    if (epi_present(a, INPUT))
        epi_send_real(a, OUTPUT, trig[epi_param_choice(a, FUNCTION)].apply(epi_in_real(a, INPUT)));
}

static bool lower_trig(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (epi_symbolic_is_absent(x)) return true;
    const char *name = trig[epi_param_choice(a, FUNCTION)].name;
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_call(epi_lower_tape(l), name, &x, 1));
    return !epi_param_varies(a, FUNCTION);
}

const epi_class epi_trig_function_class = {
    .name = "ptolemy.actor.lib.TrigFunction",
    .doc = "Applies a trigonometric function, in radians.",
    EPI_PORTS(ports),
    EPI_PARAMS(trig_params),
    .fire = fire_trig,
    .lower = lower_trig,
};

/* UnaryMathFunction and MathFunction */

enum { EXP, LOG, SIGN, SQUARE, SQRT, MODULO };

static double apply(epi_actor *a, double x) {
    switch (epi_param_choice(a, FUNCTION)) {
    case EXP: return exp(x);
    case LOG: return log(x);
    case SIGN: return (x > 0) - (x < 0);
    case SQUARE: return x * x;
    case SQRT: return sqrt(x);
    default: return fmod(x, epi_present(a, SECOND) ? epi_in_real(a, SECOND) : 1);
    }
}

static void fire(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) epi_send_real(a, OUTPUT, apply(a, epi_in_real(a, INPUT)));
}

static epi_symbolic sign_symbolic(epi_tape *tape, epi_symbolic x) {
    const epi_symbolic zero = epi_symbolic_real(tape, 0);
    const epi_symbolic otherwise = epi_symbolic_select(
        tape, epi_symbolic_binary(tape, EPI_LESS, x, zero), epi_symbolic_real(tape, -1), zero);
    return epi_symbolic_select(tape, epi_symbolic_binary(tape, EPI_GREATER, x, zero),
                               epi_symbolic_real(tape, 1), otherwise);
}

static epi_symbolic apply_symbolic(epi_lowering *l, epi_actor *a, epi_symbolic x) {
    epi_tape *tape = epi_lower_tape(l);
    switch (epi_param_choice(a, FUNCTION)) {
    case EXP: return epi_symbolic_call(tape, "exp", &x, 1);
    case LOG: return epi_symbolic_call(tape, "log", &x, 1);
    case SIGN: return sign_symbolic(tape, x);
    case SQUARE: return epi_symbolic_binary(tape, EPI_MULTIPLY, x, x);
    case SQRT: return epi_symbolic_call(tape, "sqrt", &x, 1);
    default: {
        const epi_symbolic y = epi_lower_in(l, SECOND, 0);
        return epi_symbolic_binary(tape, EPI_MODULO, x,
                                   epi_symbolic_is_absent(y) ? epi_symbolic_real(tape, 1) : y);
    }
    }
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (epi_symbolic_is_absent(x)) return true;
    epi_lower_out(l, OUTPUT, 0, apply_symbolic(l, a, x));
    return !epi_param_varies(a, FUNCTION);
}

static const epi_param_def unary_params[] = {
    [FUNCTION] = {"function", "exp", NULL, EPI_STRING_MODE, "exp|log|sign|square|sqrt"},
};

const epi_class epi_unary_math_function_class = {
    .name = "ptolemy.actor.lib.UnaryMathFunction",
    .doc = "Applies exp, the natural log, sign, square or sqrt.",
    EPI_PORTS(ports),
    EPI_PARAMS(unary_params),
    .fire = fire,
    .lower = lower,
};

static const epi_port_def binary_ports[] = {
    [INPUT] = {"firstOperand", EPI_IN, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
    [SECOND] = {"secondOperand", EPI_IN | EPI_OPTIONAL, "double"},
};
static const epi_param_def binary_params[] = {
    [FUNCTION] = {"function", "exp", NULL, EPI_STRING_MODE, "exp|log|sign|square|sqrt|modulo"},
};

const epi_class epi_math_function_class = {
    .name = "ptolemy.actor.lib.MathFunction",
    .doc = "As UnaryMathFunction, and also the remainder of dividing by secondOperand, which is 1 "
           "when absent.",
    EPI_PORTS(binary_ports),
    EPI_PARAMS(binary_params),
    .fire = fire,
    .lower = lower,
};
