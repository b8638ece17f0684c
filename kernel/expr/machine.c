/* Running register code. Each instruction first tries the kinds that models mostly compute with. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"
#include "kernel/tape/graph.h"
#include "kernel/value/smooth.h"

enum { STACK_REGISTERS = 16, SMOOTH_REGISTERS = 8, DEEPEST_CALL = 1000, MOST_CALLS = 10000000 };

/* The kind of a register whose smooth token is in machine.smooth, at the index in `detail`. It is
 * boxed only if it leaves the arithmetic. No real token has this kind. */
static const epi_kind UNBOXED = EPI_SCALAR;

typedef struct {
    const epi_value *spaces[EPI_SPACES];
    epi_value *registers;
    epi_ctx *cx;
    epi_smooth smooth[SMOOTH_REGISTERS + 1]; /* the last is for a result on its way to a box */
} machine;

static inline const epi_value *peek(const machine *m, epi_operand o) {
    const epi_space space = epi_operand_space(o);
    return (const epi_value *)((const char *)m->spaces[space] + (o - space));
}

static epi_value load_slowly(const machine *m, epi_operand o) {
    const epi_value v = *peek(m, o);
    if (v.kind == UNBOXED) return epi_smooth_token(m->cx, &m->smooth[v.detail]);
    if (epi_operand_space(o) != EPI_IN_LOCALS)
        epi_raise(m->cx, "the expression uses a parameter that has no value");
    return (epi_value){.kind = v.kind, .detail = epi_operand_index(o)};
}

/* A token, or the non-token that ends the run. */
static inline epi_value load(const machine *m, epi_operand o) {
    const epi_value *v = peek(m, o);
    return epi_is_present(*v) && v->kind != UNBOXED ? *v : load_slowly(m, o);
}

static inline const epi_smooth *smooth_in(const machine *m, const epi_value *v) {
    return v->kind == UNBOXED      ? &m->smooth[v->detail]
           : v->kind == EPI_SMOOTH ? epi_smooth_of(*v)
                                   : NULL;
}

/* The value of a double, unless it has derivatives that the instruction would keep. */
static inline bool real_in(const machine *m, const epi_vm_instruction *in, const epi_value *v,
                           double *x) {
    if (v->kind == EPI_DOUBLE) return *x = v->real, true;
    const epi_smooth *s = in->is_ordinary ? NULL : smooth_in(m, v);
    return s ? (*x = s->d[0], true) : false;
}

static inline bool is_plain_number(const epi_value *v) {
    return v->kind == EPI_DOUBLE || v->kind == EPI_INT;
}
static inline double number(const epi_value *v) {
    return v->kind == EPI_DOUBLE ? v->real : (double)v->integer;
}

/* Once inlined with a constant `op`, these leave only that operator's code. */
#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED bool smooth_arithmetic(machine *m, epi_operator op, const epi_value *a,
                                   const epi_value *b, const epi_vm_instruction *in) {
    const uint32_t reg = in->result;
    const epi_dialect dialect = epi_dialect_of(in);
    const epi_smooth *x = smooth_in(m, a), *y = smooth_in(m, b);
    epi_smooth *result = &m->smooth[reg < SMOOTH_REGISTERS ? reg : SMOOTH_REGISTERS];
    if (x && y && x->stamp == y->stamp)
        epi_smooth_aligned(dialect, op, x, y, result);
    else if (x && y)
        epi_smooth_with_smooth(dialect, op, x, y, result);
    else if (x && is_plain_number(b))
        epi_smooth_with_plain(dialect, op, x, number(b), result);
    else if (y && is_plain_number(a))
        epi_plain_with_smooth(dialect, op, number(a), y, result);
    else
        return false;
    if (reg >= SMOOTH_REGISTERS || (op == EPI_DIVIDE && result->order == EPI_PLAIN))
        m->registers[reg] = epi_smooth_token(m->cx, result);
    else
        m->registers[reg] = (epi_value){.kind = UNBOXED, .detail = reg};
    return true;
}

SPECIALISED epi_value on_reals(epi_operator op, double x, double y) {
    switch (op) {
    case EPI_ADD: return epi_double(x + y);
    case EPI_SUBTRACT: return epi_double(x - y);
    case EPI_MULTIPLY: return epi_double(x * y);
    case EPI_DIVIDE: return epi_double(x / y);
    case EPI_EQUAL: return epi_bool(x == y);
    case EPI_NOT_EQUAL: return epi_bool(x != y);
    case EPI_LESS: return epi_bool(x < y);
    case EPI_LESS_EQUAL: return epi_bool(x <= y);
    case EPI_GREATER: return epi_bool(x > y);
    default: return epi_bool(x >= y);
    }
}

SPECIALISED epi_value on_ints(epi_ctx *cx, epi_operator op, const epi_value *a, const epi_value *b,
                              const epi_vm_instruction *in) {
    if (op > EPI_DIVIDE) return on_reals(op, (double)a->integer, (double)b->integer);
    const int64_t i = op == EPI_ADD        ? a->integer + b->integer
                      : op == EPI_SUBTRACT ? a->integer - b->integer
                                           : a->integer * b->integer;
    if (op != EPI_DIVIDE && i == (int32_t)i) return epi_int((int32_t)i);
    return epi_binary_in(cx, epi_dialect_of(in), op, *a, *b);
}

SPECIALISED bool quickly(machine *m, epi_operator op, const epi_value *a, const epi_value *b,
                         const epi_vm_instruction *in) {
    epi_value *result = &m->registers[in->result];
    if (a->kind == EPI_DOUBLE && b->kind == EPI_DOUBLE)
        *result = on_reals(op, a->real, b->real);
    else if (a->kind == EPI_INT && b->kind == EPI_INT)
        *result = on_ints(m->cx, op, a, b, in);
    else if (is_plain_number(a) && is_plain_number(b))
        *result = on_reals(op, number(a), number(b));
    else
        return op <= EPI_DIVIDE && smooth_arithmetic(m, op, a, b, in);
    return true;
}

/* Does an instruction of one or two operands, if they are of the common kinds. */
SPECIALISED bool step_quickly(machine *m, int op, const epi_vm_instruction *in) {
    static const epi_value zero = {EPI_INT};
    const epi_value *a = peek(m, in->a), *b = peek(m, in->b);
    epi_value *result = &m->registers[in->result];
    double x, y;
    switch (op) {
    case EPI_NEGATE: return quickly(m, EPI_SUBTRACT, &zero, a, in);
    case EPI_POWER:
        return b->kind == EPI_INT && b->integer == 2 && quickly(m, EPI_MULTIPLY, a, a, in);
    case EPI_LOGICAL_NOT:
        if (a->kind != EPI_BOOL) return false;
        *result = epi_bool(!a->integer);
        return true;
    case EPI_DO_WIDEN:
        if (a->kind != b->kind || a->kind > EPI_STRING) return false;
        *result = *a;
        return true;
    case EPI_DO_REAL:
    case EPI_DO_REALS: {
        const epi_opcode code = epi_builtin_at(in->id)->op;
        if (!code || !real_in(m, in, a, &x) || !real_in(m, in, b, &y)) return false;
        *result = epi_double(epi_op_value(code, x, y, 0));
        return true;
    }
    default: return quickly(m, op, a, b, in);
    }
}

static epi_value step_slowly(const machine *m, const epi_vm_instruction *in) {
    const epi_value a = load(m, in->a), b = in->b == in->a ? a : load(m, in->b);
    if (!epi_is_present(a) || !epi_is_present(b)) return epi_is_present(a) ? b : a;
    return epi_perform(m->cx, in, epi_absent(), (const epi_value[]){a, b}, 2);
}

static void enter_call(epi_ctx *cx, int weight) {
    epi_poll(cx);
    cx->calls = cx->depth ? cx->calls + weight : 0;
    if (cx->calls > MOST_CALLS)
        epi_raise(cx, "one call has led to more than %d others; does a recursion ever end?",
                  MOST_CALLS);
    if ((cx->depth += weight) > DEEPEST_CALL)
        epi_raise(cx, "calls are nested more than %d deep; does a recursion ever end?",
                  DEEPEST_CALL);
}

static epi_value step_on_registers(const machine *m, const epi_vm_instruction *in,
                                   const epi_code *code, const epi_frame *frame) {
    epi_value *arguments = &m->registers[in->result];
    const epi_value extra = *peek(m, in->a);
    const int count = (int)in->b;
    for (int k = 0; k < count; k++)
        if (arguments[k].kind == UNBOXED)
            arguments[k] = epi_smooth_token(m->cx, &m->smooth[arguments[k].detail]);
    if (in->op == EPI_DO_HOST) return frame->call(frame, (int)extra.integer, arguments, count);
    if (in->op == EPI_DO_EVAL && arguments[0].kind == EPI_STRING)
        return epi_eval_call(m->cx, epi_string_chars(arguments[0]), epi_dialect_of(in), code->scope,
                             frame);
    return epi_perform(m->cx, in, extra, arguments, count);
}

/* A case for each, so that an instruction is dispatched only once. */
#define QUICK_CASE(op)                                                                             \
    case op:                                                                                       \
        if (step_quickly(&m, op, in)) continue;                                                    \
        v = step_slowly(&m, in);                                                                   \
        break

epi_value epi_code_run(epi_ctx *cx, const epi_code *code, const epi_frame *frame) {
    static const epi_frame no_frame;
    if (!frame) frame = &no_frame;
    epi_value stack[STACK_REGISTERS];
    machine m;
    m.cx = cx;
    m.registers = code->register_count <= STACK_REGISTERS
                      ? stack
                      : EPI_NEW(cx, epi_value, code->register_count);
    m.spaces[EPI_IN_REGISTERS] = m.registers;
    m.spaces[EPI_IN_CONSTANTS] = code->constants;
    m.spaces[EPI_IN_PARAMS] = frame->params;
    m.spaces[EPI_IN_LOCALS] = frame->locals;
    for (const epi_vm_instruction *next = code->instructions;;) {
        const epi_vm_instruction *in = next++;
        epi_value v;
        switch (in->op) {
            QUICK_CASE(EPI_ADD);
            QUICK_CASE(EPI_SUBTRACT);
            QUICK_CASE(EPI_MULTIPLY);
            QUICK_CASE(EPI_DIVIDE);
            QUICK_CASE(EPI_POWER);
            QUICK_CASE(EPI_NEGATE);
            QUICK_CASE(EPI_EQUAL);
            QUICK_CASE(EPI_NOT_EQUAL);
            QUICK_CASE(EPI_LESS);
            QUICK_CASE(EPI_LESS_EQUAL);
            QUICK_CASE(EPI_GREATER);
            QUICK_CASE(EPI_GREATER_EQUAL);
            QUICK_CASE(EPI_LOGICAL_NOT);
            QUICK_CASE(EPI_DO_WIDEN);
            QUICK_CASE(EPI_DO_REAL);
            QUICK_CASE(EPI_DO_REALS);
        case EPI_DO_RETURN: return load(&m, in->a);
        case EPI_DO_MOVE: v = load(&m, in->a); break;
        case EPI_DO_JUMP: next = code->instructions + in->b; continue;
        case EPI_DO_UNLESS:
        case EPI_LOGICAL_AND:
        case EPI_LOGICAL_OR:
            v = load(&m, in->a);
            if (v.kind != EPI_BOOL && epi_is_present(v)) v = epi_bool(epi_truth(cx, v));
            if (v.integer == (in->op == EPI_LOGICAL_OR)) next = code->instructions + in->b;
            break;
        default:
            v = in->op >= EPI_DO_HOST ? step_on_registers(&m, in, code, frame)
                                      : step_slowly(&m, in);
        }
        if (!epi_is_present(v)) return v;
        m.registers[in->result] = v;
    }
}

epi_value epi_eval(epi_ctx *cx, const char *text, epi_dialect dialect, const epi_scope *scope,
                   const epi_frame *frame) {
    const epi_expr *expr = epi_expr_parse(cx, text, dialect);
    if (!expr) return epi_absent();
    return expr->form == EPI_EXPR_LITERAL
               ? expr->value
               : epi_code_run(cx, epi_expr_compile(cx, expr, scope), frame);
}

/* Folding may call eval from deep in a compilation, so it counts for more than one call. */
epi_value epi_eval_call(epi_ctx *cx, const char *text, epi_dialect dialect, const epi_scope *scope,
                        const epi_frame *frame) {
    const int depth = cx->depth;
    enter_call(cx, DEEPEST_CALL / 20);
    const epi_expr *expr = epi_expr_parse(cx, text, dialect);
    if (!expr) epi_raise(cx, "eval was given no expression");
    const epi_value result = epi_code_run(cx, epi_expr_compile(cx, expr, scope), frame);
    cx->depth = depth;
    return result;
}

epi_value epi_apply(epi_ctx *cx, epi_value function, const epi_value *arguments, int count) {
    if (function.kind != EPI_FUNCTION || !epi_is_present(function.box->items[EPI_FUNCTION_CODE]))
        epi_raise(cx, "cannot call %s", epi_describe(cx, function));
    if (count != (int)function.detail)
        epi_raise(cx, "%s takes %u argument%s, not %d", epi_describe(cx, function), function.detail,
                  function.detail == 1 ? "" : "s", count);
    const epi_value *items = function.box->items;
    const epi_code code = epi_code_load(items + EPI_FUNCTION_CODE);
    enter_call(cx, 1);
    const epi_value result =
        epi_code_run(cx, &code, &(epi_frame){items + EPI_FUNCTION_CAPTURES, arguments});
    cx->depth--;
    return result;
}
