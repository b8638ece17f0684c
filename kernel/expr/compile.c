/* From a tree to register code, folding constants on the way. Each part is compiled with the first
 * register that it may use, and returns where its value is: there, or wherever it already was. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"

typedef struct {
    epi_ctx *cx;
    const epi_scope *scope;
    epi_dialect dialect;
    EPI_VECTOR(epi_vm_instruction) instructions;
    EPI_VECTOR(epi_value) constants;
    int register_count;
} compiler;

typedef EPI_VECTOR(epi_operand) operand_list;

static epi_operand compile(compiler *c, const epi_expr *expr, int reg);

static epi_operand operand(epi_space space, int index) {
    return (epi_operand)index * (epi_operand)sizeof(epi_value) + space;
}

static epi_operand constant(compiler *c, epi_value v) {
    EPI_APPEND(c->cx, c->constants, v);
    return operand(EPI_IN_CONSTANTS, c->constants.count - 1);
}

static bool is_constant(epi_operand o) { return epi_operand_space(o) == EPI_IN_CONSTANTS; }

static epi_value value_of(const compiler *c, epi_operand o) {
    return is_constant(o) ? c->constants.items[epi_operand_index(o)] : epi_absent();
}

static epi_vm_instruction instruction(const compiler *c, int op, int id, int reg, epi_operand a,
                                      epi_operand b) {
    return (epi_vm_instruction){
        (uint8_t)op, c->dialect == EPI_DIALECT_PLAIN, (int16_t)id, (uint32_t)reg, a, b};
}

static epi_operand emit(compiler *c, int op, int id, int reg, epi_operand a, epi_operand b) {
    EPI_APPEND(c->cx, c->instructions, instruction(c, op, id, reg, a, b));
    if (reg >= c->register_count) c->register_count = reg + 1;
    return operand(EPI_IN_REGISTERS, reg);
}

static epi_operand move(compiler *c, epi_operand from, int reg) {
    return from == operand(EPI_IN_REGISTERS, reg) ? from : emit(c, EPI_DO_MOVE, 0, reg, from, 0);
}

/* Emits a jump, and returns its place for `land`. */
static int jump(compiler *c, int op, int reg, epi_operand condition) {
    emit(c, op, 0, reg, condition, 0);
    return c->instructions.count - 1;
}

static void land(compiler *c, int place) {
    c->instructions.items[place].b = (epi_operand)c->instructions.count;
}

typedef struct {
    epi_ctx *cx;
    epi_vm_instruction in;
    int count;
    epi_value extra, *arguments, result;
} folding;

static void perform(void *arg) {
    folding *f = arg;
    f->result = epi_perform(f->cx, &f->in, f->extra, f->arguments, f->count);
}

bool epi_try_early(epi_ctx *cx, void (*body)(void *arg), void *arg) {
    const epi_object_ops *objects = cx->objects;
    const uint64_t entropy = cx->entropy;
    const bool used_entropy = cx->used_entropy;
    cx->objects = NULL;
    cx->used_entropy = false;
    const bool is_settled = epi_try(cx, body, arg) && !cx->used_entropy;
    cx->objects = objects;
    cx->entropy = entropy;
    cx->used_entropy = used_entropy;
    return is_settled;
}

/* Does the operation now, if its operands are constants. One that fails is left to the run, which
 * may never reach it. */
static epi_value fold(compiler *c, int op, int id, epi_value extra, const epi_operand *operands,
                      int count) {
    epi_ctx *cx = c->cx;
    if (op == EPI_DO_HOST || op == EPI_DO_EVAL) return epi_absent();
    for (int k = 0; k < count; k++)
        if (!is_constant(operands[k])) return epi_absent();
    folding f = {cx, instruction(c, op, id, 0, 0, 0), count, extra, EPI_NEW(cx, epi_value, count)};
    for (int k = 0; k < count; k++) f.arguments[k] = value_of(c, operands[k]);
    if (!epi_try_early(cx, perform, &f)) return epi_absent();
    if (count) c->constants.count = (int)epi_operand_index(operands[0]);
    return f.result;
}

static epi_operand operate(compiler *c, int op, int id, int reg, const epi_operand *operands,
                           int count) {
    const epi_value folded = fold(c, op, id, epi_absent(), operands, count);
    if (epi_is_present(folded)) return constant(c, folded);
    return emit(c, op, id, reg, operands[0], operands[count - 1]);
}

/* A local is checked for presence when it is read, which must be before `right` does any work. */
static epi_operand with_right(compiler *c, int op, int id, epi_operand left, const epi_expr *right,
                              int reg) {
    const int before = c->instructions.count;
    const bool may_be_absent = epi_operand_space(left) == EPI_IN_LOCALS;
    if (may_be_absent) move(c, left, reg);
    epi_operand pair[] = {left, compile(c, right, reg + 1)};
    if (may_be_absent && c->instructions.count == before + 1) c->instructions.count = before;
    return operate(c, op, id, reg, pair, 2);
}

/* Compiles for the sake of its errors what will never run. */
static void check_only(compiler *c, const epi_expr *expr) {
    compile(&(compiler){c->cx, c->scope, c->dialect}, expr, 0);
}

static epi_operand short_circuit(compiler *c, epi_operator op, epi_operand left,
                                 const epi_expr *right, int reg) {
    const epi_value known = value_of(c, left);
    if (known.kind == EPI_BOOL && known.integer == (op == EPI_LOGICAL_OR)) {
        check_only(c, right);
        return left;
    }
    const int first = known.kind == EPI_BOOL ? -1 : jump(c, (int)op, reg, left);
    const epi_operand second = compile(c, right, reg);
    if (first < 0 && value_of(c, second).kind == EPI_BOOL) return second;
    land(c, jump(c, (int)op, reg, second));
    if (first >= 0) land(c, first);
    return operand(EPI_IN_REGISTERS, reg);
}

static epi_operand binary(compiler *c, const epi_expr *expr, int reg) {
    const epi_spine spine = EPI_SPINE_OF(c->cx, expr);
    epi_operand left = compile(c, spine.items[spine.count - 1]->operands[0], reg);
    for (int k = spine.count; k--;) {
        const epi_expr *e = spine.items[k];
        left = e->op >= EPI_LOGICAL_AND ? short_circuit(c, e->op, left, e->operands[1], reg)
                                        : with_right(c, (int)e->op, 0, left, e->operands[1], reg);
    }
    return left;
}

/* One branch of ?:, raised to the static type of the other. */
static epi_operand branch(compiler *c, const epi_expr *taken, const epi_expr *other, int reg) {
    const epi_operand value = compile(c, taken, reg);
    const epi_type *type = epi_type_if_any(c->cx, other, c->scope);
    if (type->kind == EPI_GENERAL) return value;
    const epi_operand pair[] = {value, constant(c, epi_type_example(c->cx, type))};
    return operate(c, EPI_DO_WIDEN, 0, reg, pair, 2);
}

static epi_operand conditional(compiler *c, const epi_expr *const *parts, int reg) {
    const epi_operand condition = compile(c, parts[0], reg);
    const epi_value known = value_of(c, condition);
    if (known.kind == EPI_BOOL) {
        check_only(c, parts[1 + known.integer]);
        return branch(c, parts[2 - known.integer], parts[1 + known.integer], reg);
    }
    const int to_else = jump(c, EPI_DO_UNLESS, reg, condition);
    move(c, branch(c, parts[1], parts[2], reg), reg);
    const int to_end = jump(c, EPI_DO_JUMP, reg, 0);
    land(c, to_else);
    const epi_operand result = move(c, branch(c, parts[2], parts[1], reg), reg);
    land(c, to_end);
    return result;
}

/* A constant waits, in case all are. */
static void add_argument(compiler *c, operand_list *list, epi_operand o, int reg) {
    EPI_APPEND(c->cx, *list, is_constant(o) ? o : move(c, o, reg + list->count));
}

static epi_operand gather(compiler *c, int op, int id, epi_value extra, operand_list list,
                          int reg) {
    const epi_value folded = fold(c, op, id, extra, list.items, list.count);
    if (epi_is_present(folded)) return constant(c, folded);
    for (int k = 0; k < list.count; k++) move(c, list.items[k], reg + k);
    return emit(c, op, id, reg, constant(c, extra), (epi_operand)list.count);
}

/* An operation on the operands of `expr`, from `first` on. */
static epi_operand on_operands(compiler *c, int op, int id, epi_value extra, const epi_expr *expr,
                               int first, int reg) {
    operand_list list = {0};
    for (int k = first; k < expr->count; k++)
        add_argument(c, &list, compile(c, expr->operands[k], reg + list.count), reg);
    return gather(c, op, id, extra, list, reg);
}

static epi_operand bound(compiler *c, const char *name, const epi_binding *binding) {
    switch (binding->where) {
    case EPI_BOUND_PARAM: return operand(EPI_IN_PARAMS, binding->index);
    case EPI_BOUND_LOCAL: return operand(EPI_IN_LOCALS, binding->index);
    case EPI_BOUND_HOST: epi_raise(c->cx, "'%s' is a function; write %s(...)", name, name);
    default:
        if (!epi_is_present(binding->value))
            epi_raise(c->cx, "'%s' has no value; give it one", name);
        return constant(c, binding->value);
    }
}

static epi_operand builtin(compiler *c, int id, const epi_expr *call, int reg) {
    const int count = call->count - 1, on_reals = epi_builtin_on_reals(id, count);
    if (on_reals < 0) {
        const bool is_eval = count == 1 && epi_same(call->operands[0]->name, "eval");
        return on_operands(c, is_eval ? EPI_DO_EVAL : EPI_DO_BUILTIN, id, epi_absent(), call, 1,
                           reg);
    }
    const epi_operand first = compile(c, call->operands[1], reg);
    return count == 1 ? operate(c, EPI_DO_REAL, on_reals, reg, &first, 1)
                      : with_right(c, EPI_DO_REALS, on_reals, first, call->operands[2], reg);
}

static epi_operand call(compiler *c, const epi_expr *expr, int reg) {
    const int id = epi_resolve_callee(c->cx, c->scope, expr->operands[0]);
    if (id >= 0) return builtin(c, id, expr, reg);
    epi_binding binding;
    if (epi_resolve(c->cx, c->scope, expr->operands[0], &binding) &&
        binding.where == EPI_BOUND_HOST)
        return on_operands(c, EPI_DO_HOST, 0, epi_int(binding.index), expr, 1, reg);
    return on_operands(c, EPI_DO_SUBSCRIPT, 0, epi_absent(), expr, 0, reg);
}

static epi_operand record(compiler *c, const epi_expr *expr, int reg) {
    epi_value *places = EPI_NEW(c->cx, epi_value, expr->count);
    for (int k = 0; k < expr->count; k++) places[k] = epi_int(k);
    epi_value pattern = epi_record(c->cx, expr->labels, places, expr->count,
                                   expr->form == EPI_EXPR_ORDERED ? EPI_ORDERED : EPI_SORTED);
    if (expr->form == EPI_EXPR_UNION) pattern.kind = EPI_UNION;
    return on_operands(c, EPI_DO_RECORD, 0, pattern, expr, 0, reg);
}

static epi_operand closure(compiler *c, const epi_expr *expr, int reg) {
    const epi_body_scope *body;
    const epi_value function = epi_function_template(c->cx, expr, c->scope, &body);
    operand_list list = {0};
    for (int k = 0; k < body->captures.count; k++) {
        const epi_capture *capture = &body->captures.items[k];
        add_argument(c, &list, bound(c, capture->name, &capture->binding), reg);
    }
    return gather(c, EPI_DO_CLOSURE, 0, function, list, reg);
}

static epi_operand compile(compiler *c, const epi_expr *expr, int reg) {
    epi_binding binding;
    if (epi_resolve(c->cx, c->scope, expr, &binding)) return bound(c, expr->name, &binding);
    switch (expr->form) {
    case EPI_EXPR_UNARY:
        return operate(c, (int)expr->op, 0, reg, &(epi_operand){compile(c, expr->operands[0], reg)},
                       1);
    case EPI_EXPR_BINARY: return binary(c, expr, reg);
    case EPI_EXPR_IF: return conditional(c, expr->operands, reg);
    case EPI_EXPR_CALL: return call(c, expr, reg);
    case EPI_EXPR_MEMBER:
        return on_operands(c, EPI_DO_MEMBER,
                           epi_builtin_find(EPI_METHODS, expr->dialect, expr->name),
                           epi_string(c->cx, expr->name), expr, 0, reg);
    case EPI_EXPR_ARRAY: return on_operands(c, EPI_DO_ARRAY, 0, epi_absent(), expr, 0, reg);
    case EPI_EXPR_MATRIX:
        return on_operands(c, EPI_DO_MATRIX, 0, epi_int(expr->columns), expr, 0, reg);
    case EPI_EXPR_RANGES: return on_operands(c, EPI_DO_RANGES, 0, epi_absent(), expr, 0, reg);
    case EPI_EXPR_TEXT: return on_operands(c, EPI_DO_TEXT, 0, epi_absent(), expr, 0, reg);
    case EPI_EXPR_RECORD:
    case EPI_EXPR_ORDERED:
    case EPI_EXPR_UNION: return record(c, expr, reg);
    case EPI_EXPR_FUNCTION: return closure(c, expr, reg);
    default: return constant(c, expr->value);
    }
}

const epi_code *epi_expr_compile(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope) {
    compiler c = {cx, scope, expr->dialect};
    emit(&c, EPI_DO_RETURN, 0, 0, compile(&c, expr, 0), 0);
    epi_code *code = EPI_NEW(cx, epi_code, 1);
    *code = (epi_code){c.instructions.items, c.constants.items, c.instructions.count,
                       c.constants.count,    c.register_count,  scope};
    return code;
}
