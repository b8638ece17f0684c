/* Tokens to and from text. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

#include <strings.h>

enum { INPUT, OUTPUT };

#define FROM_STRING(type)                                                                          \
    {                                                                                              \
        [INPUT] = {"input", EPI_IN | EPI_NEEDED, "string"}, [OUTPUT] = { "output", EPI_OUT, type } \
    }

static const char *input_text(epi_actor *a) { return epi_chars(a->cx, epi_in(a, INPUT)); }

static void parse_with(epi_actor *a, const char *function) {
    const epi_value text = epi_in(a, INPUT);
    epi_send(a, OUTPUT, epi_call_function(a->cx, function, &text, 1));
}

static const epi_port_def boolean_ports[] = FROM_STRING("boolean");

static void to_boolean(epi_actor *a, void *state) {
    epi_send(a, OUTPUT, epi_bool(strcasecmp(input_text(a), "true") == 0));
}

const epi_class epi_string_to_boolean_class = {
    .name = "ptolemy.actor.lib.conversions.StringToBoolean",
    .doc = "Tells whether a string is 'true', in upper or lower case.",
    EPI_PORTS(boolean_ports),
    .fire = to_boolean,
};

static const epi_port_def int_ports[] = FROM_STRING("int");

static void to_int(epi_actor *a, void *state) { parse_with(a, "parseInt"); }

const epi_class epi_string_to_int_class = {
    .name = "ptolemy.actor.lib.conversions.StringToInt",
    .doc = "Reads an int, written in decimal.",
    EPI_PORTS(int_ports),
    .fire = to_int,
};

static const epi_port_def double_ports[] = FROM_STRING("double");

static void to_double(epi_actor *a, void *state) { parse_with(a, "parseDouble"); }

const epi_class epi_string_to_double_class = {
    .name = "ptolemy.actor.lib.conversions.StringToDouble",
    .doc = "Reads a double.",
    EPI_PORTS(double_ports),
    .fire = to_double,
};

/* ExpressionToToken. Its plan is its scope. */

static const epi_port_def token_ports[] = FROM_STRING(NULL);

/* What all that it feeds can take. */
static const epi_type *wanted_type(epi_elab *e, void *user) {
    const epi_port *output = user;
    const epi_model *model = epi_elab_model(e);
    const epi_type *type = epi_type_basic(EPI_GENERAL);
    const epi_ints *receivers = &model->senders.items[output->first_sender].receivers;
    for (int i = 0; i < receivers->count; i++) {
        const epi_endpoint at = model->receivers.items[receivers->items[i]].at;
        const epi_typevar *input = &model->units.items[at.unit]->ports[at.port].type;
        if (input->declared) type = epi_type_glb(epi_elab_ctx(e), type, input->type);
    }
    return type;
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_port *output = &unit->ports[OUTPUT];
    if (output->senders && !output->type.declared && !epi_elab_backward(e, unit))
        epi_type_at_least_rule(e, &output->type, wanted_type, output);
}

static void prepare(epi_elab *e, epi_unit *unit) { unit->plan = epi_elab_scope(e, unit->node); }

static void to_token(epi_actor *a, void *state) {
    const epi_value v = epi_eval(a->cx, input_text(a), a->unit->dialect, a->plan,
                                 &(epi_frame){.params = a->run->params});
    if (!epi_is_present(v)) epi_fail(a, "the input is blank, and so is not an expression");
    epi_send(a, OUTPUT, v);
}

const epi_class epi_expression_to_token_class = {
    .name = "ptolemy.actor.lib.conversions.ExpressionToToken",
    .doc = "Evaluates a string as an expression. Unless its type is declared, the output has that "
           "of the inputs it feeds.",
    EPI_PORTS(token_ports),
    .declare = declare,
    .prepare = prepare,
    .fire = to_token,
};

/* TokenToExpression */

static const epi_port_def text_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS, "string"},
};

static void to_text(epi_actor *a, void *state) {
    const char *text = epi_present(a, INPUT) ? epi_print(a->cx, epi_in(a, INPUT)) : "absent";
    epi_send(a, OUTPUT, epi_string(a->cx, text));
}

const epi_class epi_token_to_expression_class = {
    .name = "ptolemy.actor.lib.conversions.TokenToExpression",
    .doc = "Sends a token as the expression language prints it, or 'absent'.",
    EPI_PORTS(text_ports),
    .fire = to_text,
};
