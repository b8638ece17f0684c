/* Function tokens. One holds its own code, type and printed text, and so needs no model. */
#include "kernel/expr/code.h"

/* A function's text is a list of pieces, filled in when it is printed. A piece is a string, the
 * index of a capture, or for a part that uses no argument, a tuple: the part's code, and then the
 * pieces to print if that gives no value. */
typedef struct {
    const epi_body_scope *body;
    epi_text text;
    EPI_VECTOR(epi_value) pieces;
    bool is_within_part;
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

void epi_code_store(epi_ctx *cx, const epi_code *code, epi_value *tokens) {
    const size_t size = (size_t)code->instruction_count * sizeof(epi_vm_instruction);
    tokens[0] = epi_string_of(cx, (const char *)code->instructions, size);
    tokens[1] = epi_tuple(cx, code->constants, code->constant_count);
    tokens[2] = epi_int(code->register_count);
}

static bool uses_no_argument(const epi_expr *expr, const epi_binder *binder) {
    for (; expr->count; expr = expr->operands[0]) {
        if (expr->form == EPI_EXPR_FUNCTION) return false;
        for (int k = 1; k < expr->count; k++)
            if (!uses_no_argument(expr->operands[k], binder)) return false;
    }
    return !expr->name || !epi_binds(binder, expr->name);
}

static void write_part(writer *w, const epi_expr *expr, const epi_binder *binder) {
    epi_ctx *cx = w->text.cx;
    writer part = {w->body, {.cx = cx}, .is_within_part = true};
    for (int k = 0; k < EPI_CODE_TOKENS; k++) EPI_APPEND(cx, part.pieces, epi_absent());
    epi_code_store(cx, epi_expr_compile(cx, expr, &w->body->scope), part.pieces.items);
    write_expr(&part, expr, binder);
    end_piece(&part);
    end_piece(w);
    EPI_APPEND(cx, w->pieces, epi_tuple(cx, part.pieces.items, part.pieces.count));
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
    epi_spine spine = EPI_SPINE_OF(w->text.cx, expr);
    if (!w->is_within_part && uses_no_argument(spine.items[spine.count - 1]->operands[0], binder))
        while (uses_no_argument(spine.items[spine.count - 1]->operands[1], binder)) spine.count--;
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
    if (expr->count && !w->is_within_part && uses_no_argument(expr, binder)) {
        write_part(w, expr, binder);
        return;
    }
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
    epi_code_store(cx, code, box->items + EPI_FUNCTION_CODE);
    return epi_container(cx, EPI_FUNCTION, (uint32_t)count, box);
}

typedef struct {
    epi_ctx *cx;
    const epi_value *code, *captures;
    const char *text;
} evaluation;

static void evaluate_part(void *arg) {
    evaluation *e = arg;
    const epi_code code = epi_code_load(e->code);
    e->text = epi_print(e->cx, epi_code_run(e->cx, &code, &(epi_frame){e->captures}));
}

static void print_pieces(epi_text *text, const epi_box *pieces, uint32_t first,
                         const epi_value *captures) {
    for (uint32_t k = first; k < pieces->count; k++) {
        const epi_value piece = pieces->items[k];
        if (piece.kind != EPI_ARRAY) {
            epi_text_printf(text, "%s",
                            piece.kind == EPI_STRING
                                ? epi_string_chars(piece)
                                : epi_print(text->cx, captures[piece.integer]));
            continue;
        }
        evaluation e = {text->cx, piece.box->items, captures};
        if (epi_try_early(text->cx, evaluate_part, &e))
            epi_text_printf(text, "%s", e.text);
        else
            print_pieces(text, piece.box, EPI_CODE_TOKENS, captures);
    }
}

void epi_print_function(epi_text *text, epi_value function) {
    const epi_value *items = function.box->items;
    print_pieces(text, items[EPI_FUNCTION_TEXT].box, 0, items + EPI_FUNCTION_CAPTURES);
}
