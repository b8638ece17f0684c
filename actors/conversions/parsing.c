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

static void prepare(epi_elab *e, epi_unit *unit) { unit->plan = epi_elab_scope(e, unit->node); }

static void to_token(epi_actor *a, void *state) {
    const epi_value v = epi_eval(a->cx, input_text(a), a->unit->dialect, a->plan,
                                 &(epi_frame){.params = a->run->params});
    if (!epi_is_present(v)) epi_fail(a, "the input is blank, and so is not an expression");
    epi_send(a, OUTPUT, v);
}

const epi_class epi_expression_to_token_class = {
    .name = "ptolemy.actor.lib.conversions.ExpressionToToken",
    .doc = "Evaluates a string as an expression. Declare the type of its output, or turn on "
           "backward type inference.",
    EPI_PORTS(token_ports),
    .prepare = prepare,
    .fire = to_token,
};

/* TokenToExpression */

static const epi_port_def text_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT, "string"},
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
