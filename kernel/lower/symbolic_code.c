/* Running register code on symbolic values, which puts the calls of function tokens on the tape. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"
#include "kernel/lower/symbolic.h"
#include "kernel/model.h"
#include "kernel/tape/graph.h"

/* A recursion that a moving value ends has no end here. */
enum { DEEPEST = 200, MOST_INSTRUCTIONS = 100000 };

/* A constant of any kind; or a function, less the captures beside it; or else `symbolic`. */
typedef struct item {
    epi_value token;
    const struct item *captures;
    epi_symbolic symbolic;
} item;

typedef struct {
    epi_ctx *cx;
    epi_tape *tape;
    const epi_symbolic_source *source;
    epi_ints *pieces;
    int depth, instructions;
    bool has_given_up;
} machine;

/* With no `function`, the names are those of the source. */
typedef struct {
    const epi_code *code;
    const item *function, *arguments;
    item *registers;
} frame;

static const item unknown = {.symbolic = {EPI_UNKNOWN}};

static item run(machine *m, const epi_code *code, const item *function, const item *arguments);

static item of_symbolic(epi_symbolic w) { return (item){.symbolic = w}; }
static bool is_constant(item x) { return epi_is_present(x.token) && !x.captures; }
static bool is_known(item x) {
    return epi_is_present(x.token) || x.symbolic.term || x.symbolic.array;
}

static epi_symbolic symbolic_of(const machine *m, item x) {
    if (!is_known(x)) return epi_symbolic_unknown();
    return epi_is_present(x.token) ? epi_symbolic_constant(m->tape, x.token) : x.symbolic;
}

/* The operands of what is not on the tape are pieces. */
static item checked(const machine *m, item result, const item *operands, int count) {
    if (is_known(result)) return result;
    for (int k = 0; m->pieces && k < count; k++)
        epi_add_pieces(m->cx, m->tape, m->pieces, operands[k].symbolic);
    return unknown;
}

/* Operands */

/* A function that follows other parameters is made anew from those. */
static item outer(machine *m, epi_binding binding) {
    if (!m->source) return unknown;
    const item x = of_symbolic(m->source->find(m->source, &binding, NULL, 0));
    if (is_known(x) || binding.where != EPI_BOUND_PARAM || !m->source->model) return x;
    const epi_param *param = &m->source->model->params.items[binding.index];
    const bool follows = param->code && !param->assigned && !param->tunable;
    if (!param->varies) return (item){param->value};
    return follows && param->value.kind == EPI_FUNCTION ? run(m, param->code, NULL, NULL) : unknown;
}

static item load(machine *m, const frame *f, epi_operand o) {
    const int i = (int)epi_operand_index(o);
    switch (epi_operand_space(o)) {
    case EPI_IN_REGISTERS: return f->registers[i];
    case EPI_IN_CONSTANTS: return (item){f->code->constants[i]};
    case EPI_IN_LOCALS:
        return f->function ? f->arguments[i] : outer(m, (epi_binding){EPI_BOUND_LOCAL, i});
    default:
        if (!f->function) return outer(m, (epi_binding){EPI_BOUND_PARAM, i});
        return f->function->captures
                   ? f->function->captures[i]
                   : (item){f->function->token.box->items[EPI_FUNCTION_CAPTURES + i]};
    }
}

/* Operations */

typedef struct {
    epi_ctx *cx;
    const epi_vm_instruction *in;
    epi_value extra, *arguments, result;
    int count;
} folding;

static void perform(void *arg) {
    folding *f = arg;
    f->result = epi_perform(f->cx, f->in, f->extra, f->arguments, f->count);
}

static item fold(const machine *m, const epi_vm_instruction *in, epi_value extra, const item *x,
                 int count) {
    folding f = {m->cx, in, extra, EPI_NEW(m->cx, epi_value, count), .count = count};
    for (int k = 0; k < count; k++) f.arguments[k] = x[k].token;
    return epi_try_early(m->cx, perform, &f) ? (item){f.result} : unknown;
}

static const epi_symbolic *symbolics_of(const machine *m, const item *x, int count) {
    epi_symbolic *all = EPI_NEW(m->cx, epi_symbolic, count);
    for (int k = 0; k < count; k++) all[k] = symbolic_of(m, x[k]);
    return all;
}

/* Of a function or an array. That of a constant array by a moving index is not on the tape. */
static item subscript(machine *m, item whole, const item *x, int count) {
    if (whole.token.kind != EPI_FUNCTION)
        return of_symbolic(
            epi_symbolic_subscript(m->tape, whole.symbolic, symbolics_of(m, x, count), count));
    const epi_value *tokens = whole.token.box->items + EPI_FUNCTION_CODE;
    if (!epi_is_present(*tokens) || count != (int)whole.token.detail) return unknown;
    const epi_code code = epi_code_load(tokens);
    return run(m, &code, &whole, x);
}

static item member(machine *m, int method, const char *name, const item *x, int count) {
    item field = of_symbolic(epi_symbolic_field_of(x->symbolic, name));
    const int place = x->token.kind == EPI_RECORD ? epi_record_find(x->token, name) : -1;
    if (place >= 0) field = (item){x->token.box->items[place]};
    if (count > 1) return method < 0 ? subscript(m, field, x + 1, count - 1) : unknown;
    const bool is_length = x->symbolic.kind == EPI_ARRAY && epi_same(name, "length");
    return is_length ? (item){epi_int(x->symbolic.array->count)} : field;
}

static item closure(const machine *m, epi_value function, const item *x, int count) {
    item *captures = EPI_NEW(m->cx, item, count);
    return (item){function, memcpy(captures, x, (size_t)count * sizeof *x)};
}

static epi_symbolic record(const machine *m, epi_value places, const epi_symbolic *w, int count) {
    if (places.kind != EPI_RECORD) return epi_symbolic_unknown();
    const epi_symbolic shape = epi_symbolic_constant(m->tape, places);
    if (!shape.array) return shape;
    epi_symbolic_field *fields = epi_symbolic_new_fields(m->tape, count);
    for (int k = 0; k < count; k++)
        fields[k] =
            (epi_symbolic_field){shape.array->fields[k].label, w[places.box->items[k].integer]};
    return epi_symbolic_record(m->tape, fields, count, places.detail);
}

static const char *name_of(int builtin) {
    const epi_builtin *variant = epi_builtin_at(builtin);
    while (!variant->name) variant--;
    return variant->name;
}

static epi_symbolic compute(const machine *m, const epi_vm_instruction *in, epi_value extra,
                            const epi_symbolic *w, int count) {
    const epi_dialect dialect = epi_dialect_of(in);
    switch (in->op) {
    case EPI_DO_REAL:
    case EPI_DO_REALS:
    case EPI_DO_BUILTIN: return epi_symbolic_call_in(m->tape, dialect, name_of(in->id), w, count);
    case EPI_DO_ARRAY: return epi_symbolic_gather(m->tape, w, count, 0);
    case EPI_DO_MATRIX: return epi_symbolic_gather(m->tape, w, count, (int)extra.integer);
    case EPI_DO_RECORD: return record(m, extra, w, count);
    case EPI_DO_HOST: {
        const epi_binding binding = {EPI_BOUND_HOST, (int)extra.integer};
        return m->source ? m->source->find(m->source, &binding, w, count) : epi_symbolic_unknown();
    }
    default:
        if (in->op > EPI_BIT_NOT) return epi_symbolic_unknown();
        return in->op >= EPI_NEGATE ? epi_symbolic_unary_in(m->tape, dialect, in->op, w[0])
                                    : epi_symbolic_binary_in(m->tape, dialect, in->op, w[0], w[1]);
    }
}

static item operate(machine *m, const epi_vm_instruction *in, epi_value extra, const item *x,
                    int count) {
    bool is_fixed = in->op != EPI_DO_HOST && in->op != EPI_DO_EVAL;
    for (int k = 0; k < count; k++) is_fixed &= is_constant(x[k]);
    if (is_fixed) return fold(m, in, extra, x, count);
    switch (in->op) {
    case EPI_DO_SUBSCRIPT: return subscript(m, x[0], x + 1, count - 1);
    case EPI_DO_MEMBER: return member(m, in->id, epi_string_chars(extra), x, count);
    case EPI_DO_CLOSURE: return closure(m, extra, x, count);
    case EPI_DO_WIDEN:
        return of_symbolic(epi_symbolic_widen(x[0].symbolic, epi_type_of(m->cx, x[1].token)));
    default: return of_symbolic(compute(m, in, extra, symbolics_of(m, x, count), count));
    }
}

/* Branches. The compiler nests them, and each leaves its value in the register of its jump. */

static void run_between(machine *m, const frame *f, int from, int to);

static item branch(machine *m, const frame *f, const epi_vm_instruction *jump, int from, int to,
                   epi_symbolic condition, bool is_taken_if) {
    const int first = m->pieces ? m->pieces->count : 0;
    run_between(m, f, from, to);
    if (condition.kind == EPI_BOOL)
        epi_mask_pieces(m->tape, m->pieces, first, condition, is_taken_if);
    return f->registers[jump->result];
}

/* Returns the instruction to go on with. */
static int decide(machine *m, const frame *f, int at) {
    const epi_vm_instruction *in = &f->code->instructions[at];
    const bool jumps_if = in->op == EPI_LOGICAL_OR;
    const int target = (int)in->b;
    item *result = &f->registers[in->result], x[3] = {load(m, f, in->a)};
    const epi_symbolic condition = symbolic_of(m, x[0]);
    double truth;
    if (condition.kind == EPI_BOOL && epi_tape_is_constant(m->tape, condition.term, &truth)) {
        *result = (item){epi_bool(truth != 0)};
        return (truth != 0) == jumps_if ? target : at + 1;
    }
    *result = x[0];
    if (in->op != EPI_DO_UNLESS) {
        if (target == at + 1 && condition.kind == EPI_BOOL) return target;
        x[1] = branch(m, f, in, at + 1, target, condition, !jumps_if);
        const epi_symbolic both = epi_symbolic_binary_in(m->tape, epi_dialect_of(in), in->op,
                                                         condition, symbolic_of(m, x[1]));
        *result = checked(m, of_symbolic(both), x, 2);
        return target;
    }
    const int end = (int)f->code->instructions[target - 1].b;
    x[1] = branch(m, f, in, at + 1, target - 1, condition, true);
    x[2] = branch(m, f, in, target, end, condition, false);
    const epi_symbolic either =
        epi_symbolic_select(m->tape, condition, symbolic_of(m, x[1]), symbolic_of(m, x[2]));
    *result = checked(m, of_symbolic(either), x, 3);
    return end;
}

static item step(machine *m, const frame *f, const epi_vm_instruction *in) {
    if (in->op == EPI_DO_MOVE) return load(m, f, in->a);
    if (in->op >= EPI_DO_HOST) {
        const item *x = &f->registers[in->result];
        return checked(m, operate(m, in, load(m, f, in->a).token, x, (int)in->b), x, (int)in->b);
    }
    const item x[] = {load(m, f, in->a), load(m, f, in->b)};
    return checked(m, operate(m, in, epi_absent(), x, in->op == EPI_DO_REAL ? 1 : 2), x, 2);
}

static void run_between(machine *m, const frame *f, int from, int to) {
    for (int at = from; at < to; m->instructions++) {
        const epi_vm_instruction *in = &f->code->instructions[at];
        if (in->op == EPI_DO_JUMP) {
            at = (int)in->b;
        } else if (in->op == EPI_DO_UNLESS || in->op == EPI_LOGICAL_AND ||
                   in->op == EPI_LOGICAL_OR) {
            at = decide(m, f, at);
        } else {
            f->registers[in->result] = step(m, f, in);
            at++;
        }
    }
}

static item run(machine *m, const epi_code *code, const item *function, const item *arguments) {
    m->has_given_up |= m->depth == DEEPEST || m->instructions > MOST_INSTRUCTIONS;
    if (m->has_given_up) return unknown;
    const frame f = {code, function, arguments, EPI_NEW(m->cx, item, code->register_count)};
    int last = 0;
    while (code->instructions[last].op != EPI_DO_RETURN) last++;
    m->depth++;
    run_between(m, &f, 0, last);
    const item result = load(m, &f, code->instructions[last].a);
    m->depth--;
    return result;
}

epi_symbolic epi_symbolic_of_code(epi_ctx *cx, epi_tape *tape, const epi_code *code,
                                  const epi_symbolic_source *source, epi_ints *pieces) {
    machine m = {cx, tape, source, pieces};
    const int count = pieces ? pieces->count : 0;
    const item result = run(&m, code, NULL, NULL);
    if (pieces && m.has_given_up) pieces->count = count;
    return symbolic_of(&m, result);
}
