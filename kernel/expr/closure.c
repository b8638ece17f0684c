/* Function tokens. One holds its own code, type and printed text, and so needs no model. */
#include "kernel/expr/code.h"

/* Writes a function's text as pieces: strings, and between them the indices of captures. */
typedef struct {
    const epi_body_scope *body;
    epi_text text;
    EPI_VECTOR(epi_value) pieces;
} writer;

static void write_expr(writer *w, const epi_expr *expr, const epi_binder *binder);

static void put(writer *w, const char *chars) { epi_text_add(&w->text, chars, strlen(chars)); }

static void end_piece(writer *w) {
    EPI_APPEND(w->text.cx, w->pieces,
               epi_string_of(w->text.cx, epi_text_chars(&w->text), w->text.length));
    w->text.length = 0;
}

/* Writes the value in place of a name that is not an argument. */
static bool write_if_bound(writer *w, const epi_expr *expr, const epi_binder *binder) {
    epi_ctx *cx = w->text.cx;
    const char *name = epi_dotted_name(cx, expr);
    epi_binding binding;
    if (!name || epi_binds(binder, name) || !epi_resolve(cx, &w->body->scope, expr, &binding))
        return false;
    if (binding.where == EPI_BOUND_CONSTANT) {
        put(w, binding.value.kind == EPI_OBJECT ? name : epi_print(cx, binding.value));
    } else {
        end_piece(w);
        EPI_APPEND(cx, w->pieces, epi_int(binding.index));
    }
    return true;
}

static void write_list(writer *w, const epi_expr *expr, const epi_binder *binder, const char *open,
                       const char *close) {
    const int first = expr->form == EPI_EXPR_CALL || expr->form == EPI_EXPR_MEMBER;
    put(w, open);
    for (int k = first; k < expr->count; k++) {
        if (k > first)
            put(w, expr->columns && k % expr->columns == 0 ? "; "
                   : expr->form == EPI_EXPR_RANGES         ? ":"
                                                           : ", ");
        if (expr->labels) {
            epi_print_label(&w->text, expr->labels[k]);
            put(w, "=");
        }
        write_expr(w, expr->operands[k], binder);
    }
    put(w, close);
}

static void write_binary(writer *w, const epi_expr *expr, const epi_binder *binder) {
    const epi_spine spine = epi_spine_of(w->text.cx, expr);
    for (int k = 0; k < spine.count; k++) put(w, "(");
    write_expr(w, spine.items[spine.count - 1]->operands[0], binder);
    for (int k = spine.count; k--;) {
        put(w, epi_operator_symbol(spine.items[k]->op));
        write_expr(w, spine.items[k]->operands[1], binder);
        put(w, ")");
    }
}

static void write_function(writer *w, const epi_expr *expr, const epi_binder *binder) {
    epi_ctx *cx = w->text.cx;
    put(w, "(function(");
    for (int k = 0; k < expr->count - 1; k++) {
        epi_text_printf(&w->text, "%s%s", k ? ", " : "", expr->labels[k]);
        if (!expr->operands[k]) continue;
        const epi_type *type = epi_type_if_any(cx, expr->operands[k], w->body->enclosing);
        if (type->kind != EPI_GENERAL) epi_text_printf(&w->text, ":%s", epi_type_print(cx, type));
    }
    put(w, ") ");
    write_expr(w, expr->operands[expr->count - 1], &(epi_binder){expr, binder});
    put(w, ")");
}

static void write_call(writer *w, const epi_expr *expr, const epi_binder *binder) {
    const epi_expr *callee = expr->operands[0];
    const bool is_builtin = !expr->name && callee->form == EPI_EXPR_NAME &&
                            !epi_binds(binder, callee->name) &&
                            epi_resolve_callee(w->text.cx, &w->body->scope, callee) >= 0;
    if (is_builtin)
        put(w, callee->name);
    else
        write_expr(w, callee, binder);
    if (expr->name) epi_text_printf(&w->text, ".%s", expr->name);
    write_list(w, expr, binder, "(", ")");
}

static void write_expr(writer *w, const epi_expr *expr, const epi_binder *binder) {
    if (write_if_bound(w, expr, binder)) return;
    switch (expr->form) {
    case EPI_EXPR_LITERAL: put(w, epi_print(w->text.cx, expr->value)); break;
    case EPI_EXPR_NAME: put(w, expr->name); break;
    case EPI_EXPR_UNARY:
        put(w, "(");
        write_list(w, expr, binder, epi_operator_symbol(expr->op), ")");
        break;
    case EPI_EXPR_BINARY: write_binary(w, expr, binder); break;
    case EPI_EXPR_IF:
        for (int k = 0; k < 3; k++) {
            epi_text_add(&w->text, &"(?:"[k], 1);
            write_expr(w, expr->operands[k], binder);
        }
        put(w, ")");
        break;
    case EPI_EXPR_CALL:
    case EPI_EXPR_MEMBER: write_call(w, expr, binder); break;
    case EPI_EXPR_FUNCTION: write_function(w, expr, binder); break;
    case EPI_EXPR_UNION: write_list(w, expr, binder, "{|", "|}"); break;
    case EPI_EXPR_ARRAY:
    case EPI_EXPR_RECORD: write_list(w, expr, binder, "{", "}"); break;
    default: write_list(w, expr, binder, "[", "]");
    }
}

static epi_value text_of(const epi_body_scope *body) {
    writer w = {body, {.cx = body->cx}};
    write_function(&w, body->function, NULL);
    end_piece(&w);
    return epi_tuple(body->cx, w.pieces.items, w.pieces.count);
}

epi_value epi_function_template(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope,
                                const epi_body_scope **body) {
    const int count = expr->count - 1;
    const epi_type **types = EPI_NEW(cx, const epi_type *, count);
    for (int k = 0; k < count; k++)
        types[k] = expr->operands[k] ? epi_expr_type(cx, expr->operands[k], scope)
                                     : epi_type_basic(EPI_GENERAL);
    *body = epi_body_scope_new(cx, scope, expr, types);
    const epi_code *code = epi_expr_compile(cx, expr->operands[count], &(*body)->scope);
    const epi_type *result = epi_type_if_any(cx, expr->operands[count], &(*body)->scope);
    epi_box *box = epi_type_example(cx, epi_type_function(cx, types, count, result)).box;
    box->items[EPI_FUNCTION_TEXT] = text_of(*body);
    box->items[EPI_FUNCTION_CODE] =
        epi_string_of(cx, (const char *)code->instructions,
                      (size_t)code->instruction_count * sizeof(epi_instruction));
    box->items[EPI_FUNCTION_CONSTANTS] = epi_tuple(cx, code->constants, code->constant_count);
    box->items[EPI_FUNCTION_REGISTERS] = epi_int(code->register_count);
    return epi_container(cx, EPI_FUNCTION, (uint32_t)count, box);
}
