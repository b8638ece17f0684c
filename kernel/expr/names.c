/* Resolving names, and listing those that an expression uses. */
#include "kernel/expr/names.h"

#include "kernel/expr/builtin.h"

const char *epi_dotted_name(epi_ctx *cx, const epi_expr *expr) {
    if (expr->form == EPI_EXPR_NAME) return expr->name;
    if (expr->form != EPI_EXPR_MEMBER || expr->count != 1) return NULL;
    const char *prefix = epi_dotted_name(cx, expr->operands[0]);
    return prefix ? epi_format(cx, "%s.%s", prefix, expr->name) : NULL;
}

bool epi_scope_find(const epi_scope *scope, const char *name, epi_binding *binding) {
    for (; scope; scope = scope->outer) {
        *binding = (epi_binding){0};
        if (scope->find && scope->find(scope, name, binding)) return true;
    }
    return false;
}

static bool find_last(const epi_scope *scope, const char *name, epi_binding *binding) {
    for (; scope; scope = scope->outer) {
        *binding = (epi_binding){0};
        if (scope->last_resort && scope->last_resort(scope, name, binding)) return true;
    }
    return false;
}

static void suggest(const epi_scope *scope, epi_near *near) {
    for (; scope; scope = scope->outer)
        if (scope->suggest) scope->suggest(scope, near);
}

static bool find_anywhere(epi_ctx *cx, const epi_scope *scope, const char *name,
                          epi_binding *binding) {
    if (epi_scope_find(scope, name, binding)) return true;
    *binding = (epi_binding){EPI_BOUND_CONSTANT, .value = epi_constant(cx, name)};
    return epi_is_present(binding->value) || find_last(scope, name, binding);
}

bool epi_resolve(epi_ctx *cx, const epi_scope *scope, const epi_expr *expr, epi_binding *binding) {
    const char *name = epi_dotted_name(cx, expr);
    if (expr->form != EPI_EXPR_NAME) return name && epi_scope_find(scope, name, binding);
    if (find_anywhere(cx, scope, name, binding)) return true;
    epi_near near = {.wanted = name};
    suggest(scope, &near);
    epi_suggest_constants(&near);
    if (!near.best && epi_builtin_find(EPI_FUNCTIONS, expr->dialect, name) >= 0)
        epi_raise(cx, "undefined name '%s'; to call the function, write %s(...)", name, name);
    epi_raise(cx, "undefined name '%s'%s", name, epi_near_hint(cx, &near));
}

int epi_resolve_callee(epi_ctx *cx, const epi_scope *scope, const epi_expr *callee) {
    epi_binding binding;
    if (callee->form != EPI_EXPR_NAME || epi_scope_find(scope, callee->name, &binding)) return -1;
    const int builtin = epi_builtin_find(EPI_FUNCTIONS, callee->dialect, callee->name);
    if (builtin >= 0 || find_anywhere(cx, scope, callee->name, &binding)) return builtin;
    epi_near near = {.wanted = callee->name};
    epi_builtin_suggest(EPI_FUNCTIONS, &near);
    suggest(scope, &near);
    epi_raise(cx, "unknown function '%s'%s", callee->name, epi_near_hint(cx, &near));
}

const epi_type *epi_binding_type(epi_ctx *cx, const epi_binding *binding) {
    if (binding->type) return binding->type;
    return binding->where == EPI_BOUND_CONSTANT ? epi_type_of(cx, binding->value)
                                                : epi_type_basic(EPI_GENERAL);
}

/* The index of the argument that a name begins with, or -1. */
static int argument_of(const epi_expr *function, const char *name) {
    const size_t length = strcspn(name, ".");
    for (int k = 0; k < function->count - 1; k++)
        if (!strncmp(function->labels[k], name, length) && !function->labels[k][length]) return k;
    return -1;
}

bool epi_binds(const epi_binder *binder, const char *name) {
    while (binder && argument_of(binder->function, name) < 0) binder = binder->outer;
    return binder;
}

static bool capture(epi_body_scope *body, const char *name, epi_binding *binding) {
    if (binding->where == EPI_BOUND_CONSTANT) return true;
    if (binding->where == EPI_BOUND_HOST)
        epi_raise(body->cx, "'%s' cannot be used in the body of a function", name);
    int k = 0;
    while (k < body->captures.count && !epi_same(body->captures.items[k].name, name)) k++;
    if (k == body->captures.count)
        EPI_APPEND(body->cx, body->captures, (epi_capture){name, *binding});
    *binding = (epi_binding){EPI_BOUND_PARAM, k, .type = binding->type};
    return true;
}

static bool body_find(const epi_scope *scope, const char *name, epi_binding *binding) {
    epi_body_scope *body = ((const epi_body_scope *)scope)->self;
    const int k = argument_of(body->function, name);
    if (k < 0)
        return epi_scope_find(body->enclosing, name, binding) && capture(body, name, binding);
    *binding = (epi_binding){EPI_BOUND_LOCAL, k, .type = body->types[k]};
    return !strchr(name, '.');
}

static bool body_find_last(const epi_scope *scope, const char *name, epi_binding *binding) {
    epi_body_scope *body = ((const epi_body_scope *)scope)->self;
    return find_last(body->enclosing, name, binding) && capture(body, name, binding);
}

static void body_suggest(const epi_scope *scope, epi_near *near) {
    const epi_body_scope *body = (const epi_body_scope *)scope;
    for (int k = 0; k < body->function->count - 1; k++)
        epi_near_offer(near, body->function->labels[k]);
    suggest(body->enclosing, near);
}

epi_body_scope *epi_body_scope_new(epi_ctx *cx, const epi_scope *enclosing,
                                   const epi_expr *function, const epi_type *const *types) {
    epi_body_scope *body = EPI_NEW(cx, epi_body_scope, 1);
    *body = (epi_body_scope){
        {body_find, body_find_last, body_suggest}, cx, body, enclosing, function, types};
    return body;
}

epi_spine epi_spine_in(epi_ctx *cx, epi_spine room, const epi_expr *binary) {
    for (; binary->form == EPI_EXPR_BINARY; binary = binary->operands[0])
        EPI_APPEND(cx, room, binary);
    return room;
}

typedef struct {
    epi_ctx *cx;
    void (*visit)(void *user, const char *name);
    void *user;
} visitor;

static void visit_names(const visitor *v, const epi_expr *expr, const epi_binder *binder) {
    if (!expr) return;
    if (expr->form == EPI_EXPR_BINARY) {
        const epi_spine spine = EPI_SPINE_OF(v->cx, expr);
        visit_names(v, spine.items[spine.count - 1]->operands[0], binder);
        for (int k = spine.count; k--;) visit_names(v, spine.items[k]->operands[1], binder);
        return;
    }
    for (int k = 0; k < expr->count; k++) {
        const bool is_body = expr->form == EPI_EXPR_FUNCTION && k == expr->count - 1;
        visit_names(v, expr->operands[k], is_body ? &(epi_binder){expr, binder} : binder);
    }
    const char *name = epi_dotted_name(v->cx, expr);
    if (name && !epi_binds(binder, name)) v->visit(v->user, name);
}

void epi_expr_names(epi_ctx *cx, const epi_expr *expr, void (*visit)(void *user, const char *name),
                    void *user) {
    visit_names(&(visitor){cx, visit, user}, expr, NULL);
}
