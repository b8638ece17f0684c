/* Combines several emissions of one valued signal. */
#include "kernel/actor.h"
#include "kernel/support/quirks.h"

#include <stdlib.h>
#include <strings.h>

enum { INPUT, OUTPUT, VALUE };
enum { FUNCTION };
typedef enum { ADD, MULTIPLY, MAXIMUM, MINIMUM, AND, OR, CONSTANT } fold;
typedef struct {
    fold fold;
    int32_t seed;
} rule;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "int"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
    [VALUE] = {"value", EPI_OUT, "int"},
};
static const epi_param_def params[] = {
    [FUNCTION] = {"function", "add", NULL, EPI_LITERAL},
};

static void read_rule(epi_actor *a, void *state) {
    static const struct {
        const char *name;
        rule rule;
    } rules[] = {{"add", {ADD, 0}},     {"mult", {MULTIPLY, 1}},
                 {"max", {MAXIMUM, 0}}, {"min", {MINIMUM, 10000000}},
                 {"and", {AND, 1}},     {"or", {OR, 0}}};
    const char *name = epi_trim(a->cx, epi_param_chars(a, FUNCTION));
    for (int i = 0; i < EPI_COUNT(rules); i++) {
        if (strcasecmp(name, rules[i].name) != 0) continue;
        *(rule *)state = rules[i].rule;
        return;
    }
    char *end;
    const long constant = strtol(name, &end, 10);
    if (end == name || *end || constant != (int32_t)constant)
        epi_fail(a, "function is '%s'; use add, mult, max, min, and, or, or an integer", name);
    *(rule *)state = (rule){CONSTANT, (int32_t)constant};
}

static int32_t apply(fold how, int32_t total, int32_t x) {
    switch (how) {
    case ADD: return (int32_t)((uint32_t)total + (uint32_t)x);
    case MULTIPLY: return (int32_t)((uint32_t)total * (uint32_t)x);
    case MAXIMUM: return x > total ? x : total;
    case MINIMUM: return x < total ? x : total;
    case AND: return total && x;
    case OR: return total || x == 1;
    default: return total;
    }
}

static void fire(epi_actor *a, void *state) {
    if (!epi_any_present(a, INPUT)) return;
    const rule *r = state;
    int32_t total = r->seed;
    if ((r->fold == MAXIMUM || r->fold == MINIMUM) && !epi_has_quirk(a, EPI_QUIRK_COMBINE_SEEDS))
        total = r->fold == MAXIMUM ? INT32_MIN : INT32_MAX;
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value x = epi_in_at(a, INPUT, i);
        if (epi_is_present(x)) total = apply(r->fold, total, epi_integer(a->cx, x));
    }
    epi_send(a, OUTPUT, epi_int(1));
    epi_send(a, VALUE, epi_int(total));
}

const epi_class epi_combine_class = {
    .name = "ptolemy.domains.sr.lib.Combine",
    .doc = "As soon as one input is present, outputs 1, and on value the inputs combined by add, "
           "mult, max, min, and, or, or replaced by a constant.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(rule, 0, 0),
    .setup = read_rule,
    .fire = fire,
};
