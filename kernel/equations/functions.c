/* Functions in equations: those that the tape has, those that a parameter defines, and the rest. */
#include "kernel/equations/compiler.h"
#include "kernel/expr/names.h"
#include "kernel/lower.h"

enum { MOST_SCALARS = 4 };

/* Leaving an expression to the language */

typedef struct {
    epi_scope scope;
    epi_eq_compiler *c;
    const epi_scope *parameters;
    const epi_expr *expr;
    EPI_VECTOR(epi_eq_value) arguments; /* the variables that it reads, as the code's locals */
    EPI_VECTOR(epi_value) samples;
    epi_table bindings;
    bool reads_parameters; /* that vary */
    const epi_code *code;
    epi_value result;
} delegation;

/* A token of the value's shape: the value itself if it is constant. */
static epi_value sample_of(epi_eq_compiler *c, epi_eq_value value, bool *is_constant) {
    const int count = epi_eq_count(value);
    double *numbers = EPI_NEW(c->cx, double, count + 1);
    *is_constant = true;
    for (int i = 0; i < count; i++) {
        if (epi_eq_force(c, epi_eq_at(value, i), &numbers[i])) continue;
        *is_constant = false;
        numbers[i] = 1 + (i * i) % 7;
    }
    if (!count) return epi_empty_array(c->cx, epi_double(0));
    const bool is_whole = !value.terms && !value.shape.is_boolean && fabs(*numbers) <= INT32_MAX &&
                          *numbers == floor(*numbers);
    return is_whole && *is_constant ? epi_int((int32_t)*numbers)
                                    : epi_eq_token(c->cx, value.shape, numbers);
}

static bool is_own(epi_eq_compiler *c, const char *name) {
    for (const epi_eq_local *local = c->locals; local; local = local->outer)
        if (epi_same(local->name, name)) return true;
    return !c->function && (epi_eq_find(c->system, name) || epi_same(name, "time"));
}

static bool bind(const epi_scope *scope, const char *name, epi_binding *binding) {
    delegation *d = (delegation *)scope;
    epi_eq_compiler *c = d->c;
    epi_eq_value value;
    if (!is_own(c, name) || !epi_eq_resolve(c, &(epi_expr){EPI_EXPR_NAME, .name = name}, &value) ||
        !epi_eq_is_numeric(value)) {
        const bool found = epi_scope_find(d->parameters, name, binding);
        d->reads_parameters |= found && binding->where == EPI_BOUND_PARAM;
        return found;
    }
    epi_binding *known = epi_table_get(&d->bindings, NULL, name);
    if (!known) {
        bool is_constant;
        const epi_value sample = sample_of(c, value, &is_constant);
        known = EPI_NEW(c->cx, epi_binding, 1);
        *known = (epi_binding){is_constant ? EPI_BOUND_CONSTANT : EPI_BOUND_LOCAL,
                               d->arguments.count, sample, epi_type_of(c->cx, sample)};
        epi_table_put(c->cx, &d->bindings, NULL, name, known);
        if (!is_constant) EPI_APPEND(c->cx, d->arguments, value);
        if (!is_constant) EPI_APPEND(c->cx, d->samples, sample);
    }
    *binding = *known;
    return true;
}

static void check_forms(epi_eq_compiler *c, const epi_expr *expr) {
    for (; expr; expr = expr->count ? expr->operands[0] : NULL) {
        if (expr->form == EPI_EXPR_FOR ||
            (expr->form == EPI_EXPR_NAME && epi_same(expr->name, "eval")))
            EPI_EQ_REFUSE(c, expr, "%s cannot stand here in equations",
                          expr->form == EPI_EXPR_FOR ? "a `for`" : "eval");
        for (int i = 1; i < expr->count; i++) check_forms(c, expr->operands[i]);
    }
}

static void compile_code(void *arg) {
    delegation *d = arg;
    d->code = epi_expr_compile(d->c->cx, d->expr, &d->scope);
}

static void try_out(void *arg) {
    delegation *d = arg;
    epi_ctx *cx = d->c->cx;
    const epi_model *model = epi_elab_model(d->c->system->e);
    epi_value *params = EPI_NEW(cx, epi_value, d->reads_parameters ? model->params.count : 0);
    for (int i = 0; d->reads_parameters && i < model->params.count; i++)
        params[i] = model->params.items[i].value;
    d->result = epi_code_run(cx, d->code, &(epi_frame){params, d->samples.items});
}

static epi_eq_value call_in_runs(epi_eq_compiler *c, const delegation *d, epi_eq_value result,
                                 bool is_random) {
    epi_eq_shape *shapes = EPI_EQ_KEEP(c, epi_eq_shape, d->arguments.count);
    epi_term list = 0;
    for (int i = d->arguments.count - 1; i >= 0; i--) {
        const epi_eq_value argument = d->arguments.items[i];
        shapes[i] = argument.shape;
        for (int k = epi_eq_count(argument) - 1; k >= 0; k--)
            list = epi_eq_pair(c, epi_eq_at(argument, k), list);
    }
    const epi_eq_call call = {d->code, d->arguments.count, shapes, epi_eq_place_of(c, d->expr),
                              is_random};
    if (!c->is_sketch) EPI_EQ_APPEND(c, c->plan->calls, call);
    const int index = c->plan->calls.count - 1;
    if (!result.terms) result.term = epi_eq_special(c, EPI_EQ_CALL, list, index, -1);
    for (int i = 0; result.terms && i < epi_eq_count(result); i++)
        ((epi_term *)result.terms)[i] = epi_eq_special(c, EPI_EQ_CALL, list, index, i);
    return result;
}

static void note_random(void *user, const char *name) {
    *(bool *)user |= epi_same(name, "random") || epi_same(name, "gaussian");
}

epi_eq_value epi_eq_delegate(epi_eq_compiler *c, const epi_expr *expr) {
    epi_ctx *cx = c->cx;
    epi_eq_leave_pattern(c);
    check_forms(c, expr);
    delegation d = {{bind}, c, epi_eq_parameter_scope(c), expr};
    bool is_random = false;
    epi_expr_names(cx, expr, note_random, &is_random);
    const uint64_t entropy = cx->entropy;
    const bool used_entropy = cx->used_entropy;
    epi_arena *scratch = epi_use_arena(cx, c->lasting);
    const bool is_compiled = epi_try(cx, compile_code, &d);
    epi_use_arena(cx, scratch);
    const bool has_run = is_compiled && epi_try(cx, try_out, &d);
    is_random |= cx->entropy != entropy;
    cx->entropy = entropy;
    cx->used_entropy = used_entropy;
    const bool is_constant = !d.arguments.count && !d.reads_parameters && !is_random;
    if (!is_compiled || (!has_run && is_constant))
        EPI_EQ_REFUSE(c, expr, "%s", cx->problem.message);
    const epi_eq_value result =
        has_run ? epi_eq_of_token(c, d.result) : (epi_eq_value){.term = c->zero};
    return is_constant || !epi_eq_is_numeric(result) ? result
                                                     : call_in_runs(c, &d, result, is_random);
}

/* The arguments that are numeric have been compiled, and go by names that no user can write. */
static epi_eq_value delegate_call(epi_eq_compiler *c, const epi_expr *call,
                                  const epi_eq_value *arguments) {
    const epi_eq_local *outer = c->locals;
    epi_expr copy = *call;
    const epi_expr **operands = copy.operands = EPI_NEW(c->cx, const epi_expr *, call->count);
    for (int i = 0; i < call->count; i++) {
        operands[i] = call->operands[i];
        if (!i || !epi_eq_is_numeric(arguments[i - 1])) continue;
        epi_eq_local *local = EPI_NEW(c->cx, epi_eq_local, 1);
        *local = (epi_eq_local){epi_format(c->cx, "$%d", i), arguments[i - 1], c->locals};
        epi_expr *name = EPI_NEW(c->cx, epi_expr, 1);
        *name = (epi_expr){EPI_EXPR_NAME, .name = local->name};
        operands[i] = name;
        c->locals = local;
    }
    const epi_eq_value result = epi_eq_delegate(c, &copy);
    c->locals = outer;
    return result;
}

/* Functions that parameters define */

/* NULL unless the parameter is written as a function of that many arguments. */
static const epi_expr *function_in(epi_eq_compiler *c, const epi_node *parameter, int count) {
    const epi_expr *expr = epi_table_get(&c->meanings, parameter, "");
    if (!expr) {
        if (parameter->role != EPI_ROLE_EXPRESSION || parameter->dialect != EPI_DIALECT_PLAIN)
            return NULL;
        epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
        epi_elab_value(c->system->e, parameter);
        expr = epi_expr_parse(c->cx, parameter->text, parameter->dialect);
        epi_use_arena(c->cx, scratch);
        epi_table_put(c->cx, &c->meanings, parameter, "", (void *)expr);
    }
    const bool is_assigned =
        !c->is_sketch && epi_elab_model(c->system->e)->params.items[parameter->slot].assigned;
    return expr->form == EPI_EXPR_FUNCTION && expr->count == count + 1 && !is_assigned ? expr
                                                                                       : NULL;
}

static epi_eq_value inline_call(epi_eq_compiler *c, const epi_node *parameter,
                                const epi_expr *function, const epi_eq_value *arguments) {
    const epi_eq_local *outer = c->locals;
    const epi_node *caller = c->function;
    /* A recursion ends only once its indices are known. */
    if (caller) epi_eq_leave_pattern(c);
    const int count = function->count - 1;
    epi_eq_local *locals = EPI_NEW(c->cx, epi_eq_local, count);
    for (int i = 0; i < count; i++)
        locals[i] = (epi_eq_local){function->labels[i], arguments[i], i ? &locals[i - 1] : NULL};
    c->locals = count ? &locals[count - 1] : NULL;
    c->function = parameter;
    epi_eq_check_size(c);
    const epi_eq_value result = epi_eq_compile(c, function->operands[count]);
    c->locals = outer;
    c->function = caller;
    return result;
}

/* Functions on the tape. Each gives no terms if it does not apply. */

static epi_eq_value on_each_element(epi_eq_compiler *c, const epi_expr *call, const char *name,
                                    const epi_eq_value *arguments, int count) {
    if (count > MOST_SCALARS) return (epi_eq_value){0};
    epi_symbolic scalars[MOST_SCALARS] = {0};
    bool has_array = false;
    for (int k = 0; k < count; k++) {
        scalars[k] = (epi_symbolic){EPI_DOUBLE, arguments[k].terms ? c->fixed : arguments[k].term};
        has_array |= arguments[k].terms != NULL;
    }
    const epi_symbolic first = epi_symbolic_call(c->tape, name, scalars, count);
    if (!first.term || !has_array)
        return (epi_eq_value){{.is_boolean = first.kind == EPI_BOOL}, first.term};
    epi_term *terms;
    epi_eq_value result = epi_eq_common(c, call, arguments, count, &terms);
    result.shape.is_boolean = first.kind == EPI_BOOL;
    for (int i = 0; i < epi_eq_count(result); i++) {
        for (int k = 0; k < count; k++) scalars[k].term = epi_eq_at(arguments[k], i);
        if (!(terms[i] = epi_symbolic_call(c->tape, name, scalars, count).term))
            return (epi_eq_value){0};
    }
    return result;
}

static epi_term dot_product(epi_eq_compiler *c, const epi_expr *call, epi_eq_value a,
                            epi_eq_value b) {
    epi_term *products;
    const int count = epi_eq_count(epi_eq_common(c, call, (epi_eq_value[]){a, b}, 2, &products));
    for (int i = 0; i < count; i++)
        products[i] = epi_eq_op(c, EPI_OP_MULTIPLY, epi_eq_at(a, i), epi_eq_at(b, i));
    return epi_eq_reduce(c, EPI_OP_ADD, products, count);
}

static epi_term reduction(epi_eq_compiler *c, const epi_expr *call, const char *name,
                          epi_eq_value a) {
    const int count = epi_eq_count(a);
    if (epi_same(name, "sum")) return epi_eq_reduce(c, EPI_OP_ADD, a.terms, count);
    if (epi_same(name, "productOfElements"))
        return epi_eq_reduce(c, EPI_OP_MULTIPLY, a.terms, count);
    if (epi_same(name, "sumOfSquares")) return dot_product(c, call, a, a);
    if (epi_same(name, "l2norm")) return epi_eq_op(c, EPI_OP_SQRT, dot_product(c, call, a, a), 0);
    if (!count) return 0;
    if (epi_same(name, "min")) return epi_eq_reduce(c, EPI_OP_MIN, a.terms, count);
    if (epi_same(name, "max")) return epi_eq_reduce(c, EPI_OP_MAX, a.terms, count);
    if (!epi_same(name, "mean")) return 0;
    return epi_eq_op(c, EPI_OP_DIVIDE, epi_eq_reduce(c, EPI_OP_ADD, a.terms, count),
                     epi_eq_constant(c, count));
}

static epi_eq_value transposed(epi_eq_compiler *c, epi_eq_value a) {
    const int rows = a.shape.rows, columns = a.shape.columns;
    epi_term *terms;
    const epi_eq_value result =
        epi_eq_new_array(c, (epi_eq_shape){columns, rows, a.shape.is_boolean}, &terms);
    for (int i = 0; i < rows * columns; i++) terms[i % columns * rows + i / columns] = a.terms[i];
    return result;
}

static epi_symbolic symbolic_of(epi_eq_compiler *c, epi_eq_value value) {
    if (!value.terms) return (epi_symbolic){EPI_DOUBLE, value.term};
    if (!epi_eq_count(value)) return (epi_symbolic){EPI_UNKNOWN};
    epi_symbolic_array *array = EPI_NEW(c->cx, epi_symbolic_array, 1);
    *array =
        (epi_symbolic_array){EPI_DOUBLE, epi_eq_count(value), value.shape.columns, value.terms};
    return (epi_symbolic){value.shape.columns ? EPI_MATRIX : EPI_ARRAY, 0, array};
}

/* A table that the tape refuses is left to the language, which says what is wrong with it. */
static epi_eq_value lookup(epi_eq_compiler *c, const epi_expr *call, const epi_eq_value *x,
                           int count) {
    if (count != 3 && count != 5)
        EPI_EQ_REFUSE(c, call, "write lookup(xs, ys, x), or lookup(xs, ys, matrix, x, y)");
    const epi_term track = count == 3 && x[2].term ? epi_eq_add_track(c, x[0], x[1], x[2].term) : 0;
    if (track) return (epi_eq_value){.term = track};
    const int tables = count / 2 + 1;
    /* Breakpoints are checked only if they are constants. */
    for (int k = 0; k < tables; k++)
        for (int i = 0; c->pattern && i < epi_eq_count(x[k]); i++)
            if (!epi_tape_is_constant(c->tape, epi_eq_at(x[k], i), NULL)) epi_eq_leave_pattern(c);
    epi_symbolic arguments[5];
    for (int k = 0; k < tables; k++)
        arguments[k] = symbolic_of(
            c, k < 2 && x[k].terms ? (epi_eq_value){{epi_eq_count(x[k])}, 0, x[k].terms} : x[k]);
    epi_eq_value result = {0};
    epi_term *terms = &result.term;
    if (x[tables].terms || x[count - 1].terms)
        result = epi_eq_common(c, call, x + tables, count - tables, &terms);
    for (int i = 0; i < epi_eq_count(result); i++) {
        for (int k = tables; k < count; k++)
            arguments[k] = (epi_symbolic){EPI_DOUBLE, epi_eq_at(x[k], i)};
        terms[i] =
            c->is_sketch ? c->fixed : epi_symbolic_call(c->tape, "lookup", arguments, count).term;
        if (terms[i]) continue;
        epi_eq_value fixed[5];
        for (int k = 0; k < count; k++)
            fixed[k] = k < tables ? x[k] : (epi_eq_value){.term = c->zero};
        delegate_call(c, call, fixed);
        return (epi_eq_value){0};
    }
    return result;
}

static epi_term delayed(epi_eq_compiler *c, const epi_expr *call, epi_term input, epi_term delay) {
    epi_eq_leave_pattern(c);
    double seconds = 1;
    const bool is_fixed = epi_tape_is_constant(c->tape, delay, &seconds);
    if (!(seconds >= 0))
        EPI_EQ_REFUSE(c, call->operands[2], "a delay must not be negative, and this is %g",
                      seconds);
    if (c->is_sketch || seconds == 0 || epi_tape_is_constant(c->tape, input, NULL)) return input;
    if (!c->plan->is_continuous)
        EPI_EQ_REFUSE(
            c, call,
            "delay needs a Continuous director; to keep an earlier value, assign it to a variable");
    const char *key = epi_format(c->cx, "%d %d", input, delay);
    epi_term *term = epi_table_get(&c->meanings, c->plan, key);
    if (term) return *term;
    term = EPI_NEW(c->cx, epi_term, 1);
    *term = epi_eq_special(c, EPI_EQ_DELAY, epi_eq_pair(c, delay, 0), c->plan->delays.count, 0);
    epi_table_put(c->cx, &c->meanings, c->plan, key, term);
    EPI_EQ_APPEND(c, c->plan->delays,
                  (epi_eq_delay){input, delay, -1, is_fixed, epi_eq_place_of(c, call)});
    epi_eq_note_duration(c, delay);
    return *term;
}

static epi_eq_value delay(epi_eq_compiler *c, const epi_expr *call, const epi_eq_value *x,
                          int count) {
    if (count != 2) EPI_EQ_REFUSE(c, call, "write delay(x, tau), for x as it was tau ago");
    epi_eq_value result = {0};
    epi_term *terms = &result.term;
    if (x[0].terms || x[1].terms) result = epi_eq_common(c, call, x, 2, &terms);
    result.shape.is_boolean = x[0].shape.is_boolean;
    for (int i = 0; i < epi_eq_count(result); i++) {
        terms[i] = delayed(c, call, epi_eq_at(x[0], i), epi_eq_at(x[1], i));
        if (result.shape.is_boolean)
            terms[i] = epi_eq_op(c, EPI_OP_LESS, epi_eq_constant(c, 0.5), terms[i]);
    }
    return result;
}

static epi_eq_value on_tape(epi_eq_compiler *c, const epi_expr *call, const char *name,
                            const epi_eq_value *x, int count) {
    if (epi_same(name, "delay")) return delay(c, call, x, count);
    if (epi_same(name, "lookup")) return lookup(c, call, x, count);
    const bool is_extreme = epi_same(name, "min") || epi_same(name, "max");
    if (count == 1 && x->shape.columns && epi_same(name, "transpose")) return transposed(c, *x);
    if (count == 2 && x[0].terms && x[1].terms && epi_same(name, "dotProduct"))
        return (epi_eq_value){.term = dot_product(c, call, x[0], x[1])};
    const epi_term reduced = count != 1                            ? 0
                             : x->terms                            ? reduction(c, call, name, *x)
                             : is_extreme || epi_same(name, "sum") ? x->term
                                                                   : 0;
    if (reduced) return (epi_eq_value){.term = reduced};
    if (!is_extreme || count <= 2) return on_each_element(c, call, name, x, count);
    epi_eq_value result = x[0];
    for (int i = 1; i < count; i++)
        result = on_each_element(c, call, name, (epi_eq_value[]){result, x[i]}, 2);
    return result;
}

epi_eq_value epi_eq_call_function(epi_eq_compiler *c, const epi_expr *call) {
    enum { FEW = 4 };
    const char *name = call->operands[0]->name;
    const int count = call->count - 1;
    if (count == 1 && call->operands[1]->form == EPI_EXPR_FOR && !epi_eq_find_function(c, name) &&
        (epi_same(name, "sum") || epi_same(name, "mean"))) {
        int length;
        const epi_term sum = epi_eq_sum(c, call->operands[1], &length);
        if (epi_same(name, "sum")) return (epi_eq_value){.term = sum};
        if (length)
            return (epi_eq_value){.term =
                                      epi_eq_op(c, EPI_OP_DIVIDE, sum, epi_eq_constant(c, length))};
    }
    epi_eq_value few[FEW], *arguments = count <= FEW ? few : EPI_NEW(c->cx, epi_eq_value, count);
    bool are_numeric = true;
    for (int i = 0; i < count; i++) {
        const epi_expr *argument = call->operands[i + 1];
        /* A name that only the language knows, such as that of a type, is left to it. */
        if (argument->form != EPI_EXPR_NAME ||
            !epi_is_present(epi_constant(c->cx, argument->name)) ||
            epi_constant(c->cx, argument->name).kind == EPI_COMPLEX)
            arguments[i] = epi_eq_compile(c, argument);
        else if (!epi_eq_resolve(c, argument, &arguments[i]))
            arguments[i] = (epi_eq_value){0};
        are_numeric &= epi_eq_is_numeric(arguments[i]);
    }
    const epi_node *parameter = epi_eq_find_function(c, name);
    const epi_expr *function = parameter && are_numeric ? function_in(c, parameter, count) : NULL;
    if (function) return inline_call(c, parameter, function, arguments);
    const epi_eq_value result =
        are_numeric && !parameter ? on_tape(c, call, name, arguments, count) : (epi_eq_value){0};
    return epi_eq_is_numeric(result) ? result : delegate_call(c, call, arguments);
}
