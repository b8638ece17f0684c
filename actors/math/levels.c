/* Changes of scale: to a few levels, to decibels, and through a table. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};

/* Quantizer */

enum { LEVELS, DELTA };

static const epi_param_def quantizer_params[] = {
    [LEVELS] = {"levels", "{-1.0, 1.0}", "arrayType(double)"},
    [DELTA] = {"delta", "1.0", "double"},
};

static bool is_given(const epi_node *node, int param) {
    return node->members[EPI_PROPERTY].items[param]->flags & EPI_NODE_GIVEN;
}

/* A delta that is given takes the place of the default levels. */
static void drop_levels(epi_loader *loader, epi_node *node, const epi_value *unused) {
    if (is_given(node, DELTA) && !is_given(node, LEVELS))
        epi_tree_add(loader, node, EPI_PROPERTY, "levels", NULL, "emptyArray(double)");
}

static void expand_quantizer(epi_elab *e, epi_node *node) {
    if (node->dialect == EPI_DIALECT_PTOLEMY || !is_given(node, DELTA)) return;
    drop_levels(epi_elab_loader(e), node, NULL);
    const epi_value levels = epi_elab_value(e, node->members[EPI_PROPERTY].items[LEVELS]);
    if (epi_elements_of(epi_elab_ctx(e), &levels).count)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &node->site,
                     "give either levels or delta, not both");
}

static double level(epi_actor *a, int k) {
    return epi_real(a->cx, epi_param_elements(a, LEVELS).items[k]);
}

static double threshold(epi_actor *a, int k) { return (level(a, k + 1) + level(a, k)) / 2; }

static void check_levels(epi_actor *a, void *state) {
    for (int k = 1; k < epi_param_elements(a, LEVELS).count; k++)
        if (level(a, k) < level(a, k - 1))
            epi_fail(a, "'levels' must be in rising order, but %g follows %g", level(a, k),
                     level(a, k - 1));
}

static void levels_changed(epi_actor *a, void *state, int param) { check_levels(a, state); }

static void fire_quantizer(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const double x = epi_in_real(a, INPUT), delta = epi_param_real(a, DELTA);
    const int count = epi_param_elements(a, LEVELS).count;
    int k = 0;
    while (k + 1 < count && !(x <= threshold(a, k))) k++;
    epi_send_real(a, OUTPUT, count ? level(a, k) : delta * floor(x / delta));
}

static bool lower_quantizer(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0), delta = epi_lower_param(l, DELTA);
    if (epi_symbolic_is_absent(x)) return true;
    const int count = epi_param_elements(a, LEVELS).count;
    epi_symbolic y;
    if (count) {
        y = epi_symbolic_real(tape, level(a, count - 1));
    } else {
        y = epi_symbolic_binary(tape, EPI_DIVIDE, x, delta);
        y = epi_symbolic_binary(tape, EPI_MULTIPLY, delta, epi_symbolic_call(tape, "floor", &y, 1));
    }
    for (int k = count - 2; k >= 0; k--) {
        const epi_symbolic limit = epi_symbolic_real(tape, threshold(a, k));
        y = epi_symbolic_select(tape, epi_symbolic_binary(tape, EPI_LESS_EQUAL, x, limit),
                                epi_symbolic_real(tape, level(a, k)), y);
    }
    epi_lower_out(l, OUTPUT, 0, y);
    return !epi_param_varies(a, LEVELS);
}

const epi_class epi_quantizer_class = {
    .name = "ptolemy.actor.lib.Quantizer",
    .doc = "Sends the nearest of the levels or, if delta is given instead, rounds down to a "
           "multiple of that.",
    EPI_PORTS(ports),
    EPI_PARAMS(quantizer_params),
    .expand = expand_quantizer,
    .translate = drop_levels,
    .setup = check_levels,
    .fire = fire_quantizer,
    .changed = levels_changed,
    .lower = lower_quantizer,
};

/* DB */

enum { IS_POWER, MIN };

static const epi_param_def db_params[] = {
    [IS_POWER] = {"inputIsPower", "false", "boolean"},
    [MIN] = {"min", "-100.0", "double"},
};

static double per_neper(epi_actor *a) { return (epi_param_bool(a, IS_POWER) ? 0.5 : 1) / M_LN10; }

static void fire_db(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const double x = epi_in_real(a, INPUT), min = epi_param_real(a, MIN);
    const double db = 20 * log(x) * per_neper(a);
    epi_send_real(a, OUTPUT, x <= 0 || db < min ? min : db);
}

static bool lower_db(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0), min = epi_lower_param(l, MIN);
    if (epi_symbolic_is_absent(x)) return true;
    epi_symbolic db = epi_symbolic_call(tape, "log", &x, 1);
    db = epi_symbolic_binary(tape, EPI_MULTIPLY, epi_symbolic_real(tape, 20), db);
    db = epi_symbolic_binary(tape, EPI_MULTIPLY, db, epi_symbolic_real(tape, per_neper(a)));
    db = epi_symbolic_select(tape, epi_symbolic_binary(tape, EPI_LESS, db, min), min, db);
    const epi_symbolic silent =
        epi_symbolic_binary(tape, EPI_LESS_EQUAL, x, epi_symbolic_real(tape, 0));
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_select(tape, silent, min, db));
    return !epi_param_varies(a, IS_POWER);
}

const epi_class epi_db_class = {
    .name = "ptolemy.actor.lib.DB",
    .doc = "Converts an amplitude or a power to decibels, but never less than min.",
    EPI_PORTS(ports),
    EPI_PARAMS(db_params),
    .fire = fire_db,
    .lower = lower_db,
};

/* LookupTable */

enum { TABLE };

static const epi_port_def table_ports[] = {
    [INPUT] = {"input", EPI_IN, "int"},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def table_params[] = {[TABLE] = {"table", "{0, 1}"}};

static void fire_table(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements table = epi_param_elements(a, TABLE);
    const int index = epi_integer(a->cx, epi_in(a, INPUT));
    if (index >= 0 && index < table.count) epi_send(a, OUTPUT, table.items[index]);
}

const epi_class epi_lookup_table_class = {
    .name = "ptolemy.actor.lib.LookupTable",
    .doc = "Sends the element of the table that its input numbers, if there is one.",
    EPI_PORTS(table_ports),
    EPI_PARAMS(table_params),
    .types = "output >= elem(table)",
    .fire = fire_table,
    .lower = epi_lower_reactive,
};
