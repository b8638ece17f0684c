/* Evaluating expressions in a test, with parameters n = 3 and x = 2.5 and four inputs. */
#ifndef EPI_TESTS_EVALUATE_H
#define EPI_TESTS_EVALUATE_H

#include "kernel/expr/expr.h"
#include "tests/support/test.h"

/* The inputs are named p, q, r and s. Tests may set them, and what they are said to be. */
static epi_value inputs[4];
static epi_kind input_kinds[4] = {EPI_DOUBLE, EPI_DOUBLE, EPI_DOUBLE, EPI_DOUBLE};
static epi_arena arena;
static epi_ctx context = {.arena = &arena, .fault = EPI_FAULT_MODEL};
static int host_calls;
static epi_dialect dialect = EPI_DIALECT_PTOLEMY;

__attribute__((destructor)) static void free_arena(void) { epi_arena_free(&arena); }

static bool find_name(const epi_scope *scope, const char *name, epi_binding *binding) {
    if (*name >= 'p' && *name <= 's' && !name[1])
        *binding = (epi_binding){EPI_BOUND_LOCAL, *name - 'p',
                                 .type = epi_type_basic(input_kinds[*name - 'p'])};
    else if (epi_same(name, "n"))
        *binding = (epi_binding){EPI_BOUND_PARAM, 0, .type = epi_type_basic(EPI_INT)};
    else if (epi_same(name, "x"))
        *binding = (epi_binding){EPI_BOUND_PARAM, 1, .type = epi_type_basic(EPI_DOUBLE)};
    else if (epi_same(name, "motor.speed"))
        *binding = (epi_binding){.value = epi_int(40)};
    else if (epi_same(name, "tick"))
        *binding = (epi_binding){EPI_BOUND_HOST, .type = epi_type_basic(EPI_INT)};
    else
        return false;
    return true;
}

static epi_value count_call(const epi_frame *frame, int index, const epi_value *arguments,
                            int count) {
    return epi_int(++host_calls);
}

static const epi_scope test_scope = {find_name};
static const epi_value parameters[] = {{EPI_INT, .integer = 3}, {EPI_DOUBLE, .real = 2.5}};
static const epi_frame test_frame = {parameters, inputs, count_call};

typedef enum { VALUE, STRING_MODE, TYPE } question;

typedef struct {
    question question;
    const char *text;
    epi_value value;
} inquiry;

static void inquire(void *arg) {
    inquiry *i = arg;
    epi_ctx *cx = &context;
    const epi_expr *expr =
        (i->question == STRING_MODE ? epi_expr_parse_text : epi_expr_parse)(cx, i->text, dialect);
    if (i->question != TYPE)
        i->value = epi_code_run(cx, epi_expr_compile(cx, expr, &test_scope), &test_frame);
    i->text = i->question == TYPE ? epi_type_print(cx, epi_expr_type(cx, expr, &test_scope))
                                  : epi_print(cx, i->value);
}

/* The printed answer, or "error: " and the message. */
static inline const char *ask(question q, const char *text) {
    inquiry i = {q, text};
    return epi_try(&context, inquire, &i)
               ? i.text
               : epi_format(&context, "error: %s", context.problem.message);
}

static inline epi_value value_of(const char *text) {
    inquiry i = {VALUE, text};
    CU_ASSERT(epi_try(&context, inquire, &i));
    return i.value;
}

#define GIVES(text, want) CHECK_TEXT(ask(VALUE, text), want)
#define HAS_TYPE(text, want) CHECK_TEXT(ask(TYPE, text), want)
#define FAILS(text, part)                                                                          \
    do {                                                                                           \
        CHECK_CONTAINS(ask(VALUE, text), "error: ");                                               \
        CHECK_CONTAINS(context.problem.message, part);                                             \
    } while (0)

#endif
