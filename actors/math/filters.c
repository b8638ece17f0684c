/* Linear filters over the last few inputs. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT},
};

/* The state of each is a list of past tokens, the newest last. */

static void forget(epi_actor *a, void *past) { epi_list_clear(past); }

static void remember(epi_actor *a, epi_list *past, epi_value v, int most) {
    epi_list_push_token(a->cx, past, v);
    while (epi_list_count(past) > most) epi_list_shift(past);
}

static epi_value ago(const epi_list *past, int steps) {
    return *epi_list_token(past, epi_list_count(past) - steps);
}

/* In a trace the list has its full length. */

static epi_symbolic traced_ago(epi_lowering *l, const epi_actor *a, int steps) {
    return epi_trace_item(l, a->state, epi_list_count(a->state) - steps);
}

static epi_symbolic traced(epi_lowering *l, const epi_actor *a, epi_operator op, epi_symbolic x,
                           epi_symbolic y) {
    return epi_symbolic_binary_in(epi_lower_tape(l), a->unit->dialect, op, x, y);
}

/* Differential */

static void fire_differential(epi_actor *a, void *past) {
    const epi_value x = epi_in(a, INPUT);
    epi_send(a, OUTPUT,
             epi_list_count(past) ? epi_arithmetic(a, EPI_SUBTRACT, x, ago(past, 1)) : x);
}

static void commit_differential(epi_actor *a, void *past) {
    remember(a, past, epi_in(a, INPUT), 1);
}

static bool trace_differential(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (!epi_list_count(a->state)) return false;
    epi_lower_out(l, OUTPUT, 0, traced(l, a, EPI_SUBTRACT, x, traced_ago(l, a, 1)));
    return epi_trace_slide(l, a->state, x, 1);
}

static const epi_tracing differential_tracing = {trace_differential, .is_timeless = true};

const epi_class epi_differential_class = {
    .name = "ptolemy.actor.lib.Differential",
    .doc = "Sends each input minus the one before it.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = forget,
    .fire = fire_differential,
    .commit = commit_differential,
    .tracing = &differential_tracing,
};

/* MovingAverage */

enum { WINDOW };

static const epi_param_def average_params[] = {
    [WINDOW] = {"maxPastInputsToAverage", "10", "int", EPI_POSITIVE},
};

static void fire_average(epi_actor *a, void *past) {
    remember(a, past, epi_in(a, INPUT), epi_param_int(a, WINDOW));
    const int count = epi_list_count(past);
    epi_value sum = ago(past, 1);
    for (int k = 2; k <= count; k++) sum = epi_arithmetic(a, EPI_ADD, sum, ago(past, k));
    epi_send(a, OUTPUT, epi_arithmetic(a, EPI_MULTIPLY, epi_double(1.0 / count), sum));
}

static bool trace_average(epi_lowering *l, epi_actor *a) {
    const int count = epi_param_int(a, WINDOW);
    if (epi_param_varies(a, WINDOW) || epi_list_count(a->state) != count) return false;
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    epi_symbolic sum = x;
    for (int k = 1; k < count; k++) sum = traced(l, a, EPI_ADD, sum, traced_ago(l, a, k));
    epi_lower_out(
        l, OUTPUT, 0,
        traced(l, a, EPI_MULTIPLY, epi_symbolic_real(epi_lower_tape(l), 1.0 / count), sum));
    return epi_trace_slide(l, a->state, x, count);
}

static const epi_tracing average_tracing = {trace_average, .is_timeless = true};

const epi_class epi_moving_average_class = {
    .name = "ptolemy.actor.lib.MovingAverage",
    .doc = "Sends the mean of the last few inputs.",
    .traits = EPI_EAGER | EPI_DIVIDES,
    EPI_PORTS(ports),
    EPI_PARAMS(average_params),
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = forget,
    .fire = fire_average,
    .tracing = &average_tracing,
};

/* IIR, in direct form II */

enum { NUMERATOR, DENOMINATOR };

static const epi_param_def iir_params[] = {
    [NUMERATOR] = {"numerator", "{1.0}"},
    [DENOMINATOR] = {"denominator", "{1.0}"},
};

/* Adds or subtracts each past value, times the coefficient for its age. */
static epi_value with_past(epi_actor *a, const epi_list *past, int param, epi_operator op,
                           epi_value total) {
    const epi_elements c = epi_param_elements(a, param);
    for (int k = 1; k < c.count && k <= epi_list_count(past); k++)
        total =
            epi_arithmetic(a, op, total, epi_arithmetic(a, EPI_MULTIPLY, c.items[k], ago(past, k)));
    return total;
}

static epi_value inner_signal(epi_actor *a, const epi_list *past) {
    const epi_value w = with_past(a, past, DENOMINATOR, EPI_SUBTRACT, epi_in(a, INPUT));
    const epi_elements c = epi_param_elements(a, DENOMINATOR);
    if (!c.count || epi_has_quirk(a, EPI_QUIRK_IGNORES_SETTING)) return w;
    if (epi_holds(a->cx, EPI_EQUAL, c.items[0], epi_zero(a->cx, c.items[0])))
        epi_fail(a, "the first coefficient of denominator is zero, so an output would need future "
                    "inputs; remove it");
    return epi_arithmetic(a, EPI_DIVIDE, w, c.items[0]);
}

static void normalise(epi_loader *loader, epi_node *source, const epi_value *values) {
    epi_ctx *cx = epi_loader_ctx(loader);
    const epi_elements c = epi_elements_of(cx, &values[DENOMINATOR]);
    if (!c.count || epi_holds(cx, EPI_EQUAL, c.items[0], epi_one(cx, c.items[0]))) return;
    const char *denominator = epi_node_text(source, "denominator");
    for (int i = NUMERATOR; i <= DENOMINATOR; i++)
        epi_tree_add(loader, source, EPI_PROPERTY, iir_params[i].name, NULL,
                     epi_format(cx, "(%s)/(1.0*(%s)(0))", epi_node_text(source, iir_params[i].name),
                                denominator));
}

static void fire_iir(epi_actor *a, void *past) {
    const epi_elements b = epi_param_elements(a, NUMERATOR);
    if (!b.count) epi_fail(a, "'numerator' is empty; give it at least one coefficient");
    const epi_value first = epi_arithmetic(a, EPI_MULTIPLY, b.items[0], inner_signal(a, past));
    epi_send(a, OUTPUT, with_past(a, past, NUMERATOR, EPI_ADD, first));
}

static int order_of(const epi_actor *a) {
    const int zeros = epi_param_elements(a, NUMERATOR).count;
    const int poles = epi_param_elements(a, DENOMINATOR).count;
    return (zeros > poles ? zeros : poles) - 1;
}

static void commit_iir(epi_actor *a, void *past) {
    remember(a, past, inner_signal(a, past), order_of(a));
}

static void iir_changed(epi_actor *a, void *past, int param) { forget(a, past); }

static epi_symbolic coefficient(epi_lowering *l, const epi_actor *a, int param, int k) {
    return epi_symbolic_constant(epi_lower_tape(l), epi_param_elements(a, param).items[k]);
}

static epi_symbolic traced_with_past(epi_lowering *l, const epi_actor *a, int param,
                                     epi_operator op, epi_symbolic total) {
    for (int k = 1; k < epi_param_elements(a, param).count && k <= epi_list_count(a->state); k++)
        total =
            traced(l, a, op, total,
                   traced(l, a, EPI_MULTIPLY, coefficient(l, a, param, k), traced_ago(l, a, k)));
    return total;
}

/* Its coefficients have passed the checks of the firings that filled the list. */
static bool trace_iir(epi_lowering *l, epi_actor *a) {
    if (epi_param_varies(a, NUMERATOR) || epi_param_varies(a, DENOMINATOR) ||
        !epi_list_count(a->state))
        return false;
    epi_symbolic w = traced_with_past(l, a, DENOMINATOR, EPI_SUBTRACT, epi_lower_in(l, INPUT, 0));
    if (epi_param_elements(a, DENOMINATOR).count && !epi_has_quirk(a, EPI_QUIRK_IGNORES_SETTING))
        w = traced(l, a, EPI_DIVIDE, w, coefficient(l, a, DENOMINATOR, 0));
    const epi_symbolic first = traced(l, a, EPI_MULTIPLY, coefficient(l, a, NUMERATOR, 0), w);
    epi_lower_out(l, OUTPUT, 0, traced_with_past(l, a, NUMERATOR, EPI_ADD, first));
    return epi_trace_slide(l, a->state, w, order_of(a));
}

static const epi_tracing iir_tracing = {trace_iir, .is_timeless = true};

const epi_class epi_iir_class = {
    .name = "ptolemy.actor.lib.IIR",
    .doc = "A recursive filter, given by polynomials in 1/z.",
    .traits = EPI_DIVIDES,
    EPI_PORTS(ports),
    EPI_PARAMS(iir_params),
    .types = "output = input; output >= elem(numerator); output >= elem(denominator)",
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = forget,
    .fire = fire_iir,
    .commit = commit_iir,
    .tracing = &iir_tracing,
    .translate = normalise,
    .changed = iir_changed,
};
