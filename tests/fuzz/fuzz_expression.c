/* A libFuzzer target: any text either evaluates or is refused, in each of the three grammars. */
#include "kernel/expr/expr.h"

typedef struct {
    epi_ctx *cx;
    const char *text;
    const epi_expr *expr;
} trial;

/* The names a to h are inputs, so that not everything is folded. */
enum { INPUTS = 8 };

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    *binding = (epi_binding){EPI_BOUND_LOCAL, *name - 'a'};
    return *name >= 'a' && *name < 'a' + INPUTS && !name[1];
}

static const epi_scope scope = {find};

static void ignore(void *user, const char *name) {}

static void infer(void *arg) {
    const trial *t = arg;
    epi_expr_names(t->cx, t->expr, ignore, NULL);
    epi_type_print(t->cx, epi_expr_type(t->cx, t->expr, &scope));
}

static void run(trial *t) {
    epi_ctx *cx = t->cx;
    if (!t->expr) return;
    epi_try(cx, infer, t);
    const epi_value pair[] = {epi_int(1), epi_nil()};
    const epi_value inputs[INPUTS] = {epi_int(2),
                                      epi_double(0.5),
                                      epi_bool(true),
                                      epi_string(cx, "a.b"),
                                      epi_smooth_token(cx, &(epi_smooth){3, 2, {1, 2, 3}, 0.1}),
                                      epi_array(cx, pair, 2),
                                      epi_absent(),
                                      epi_unknown()};
    const epi_value v =
        epi_code_run(cx, epi_expr_compile(cx, t->expr, &scope), &(epi_frame){NULL, inputs});
    epi_print(cx, epi_convert(cx, v, epi_type_of(cx, v)));
}

static void as_expression(void *arg) {
    trial *t = arg;
    t->expr = epi_expr_parse(t->cx, t->text, EPI_DIALECT_PTOLEMY);
    run(t);
}

static void as_text(void *arg) {
    trial *t = arg;
    t->expr = epi_expr_parse_text(t->cx, t->text, EPI_DIALECT_PTOLEMY);
    run(t);
}

static void as_actions(void *arg) {
    const trial *t = arg;
    epi_assignment *assignments;
    epi_expr_parse_actions(t->cx, t->text, EPI_DIALECT_PTOLEMY, &assignments);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    trial t = {&cx, epi_copy_text(&cx, (const char *)bytes, size)};
    epi_try(&cx, as_expression, &t);
    epi_try(&cx, as_text, &t);
    epi_try(&cx, as_actions, &t);
    epi_arena_free(&arena);
    return 0;
}
