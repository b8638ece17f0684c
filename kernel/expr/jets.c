/* Arithmetic on a table of jets: the variables, the constants, and one term for each step. */
#include "kernel/expr/jets.h"

#include "kernel/expr/code.h"
#include "kernel/value/smooth.h"

/* Where each kind of term begins in the table. */
enum { VARIABLES = 0, CONSTANTS = 32, STEPS = 64, TERMS = 160 };
enum { UNSEEN = EPI_PLAIN - 1 }; /* an order */

typedef struct {
    epi_operand source;
    int32_t order; /* for which the rules were chosen */
} variable;
typedef struct {
    uint8_t op, a, b;
    uint8_t x, y; /* a and b, in the order that the rule wants */
    epi_jet_rule rule;
} step;
typedef union {
    variable variable;
    double constant;
    step step;
} term;

/* A large model is bound by its cache misses, so this is one small block. */
struct epi_jet_code {
    uint8_t variables, constants, steps;
    int8_t order; /* of the result */
    epi_dialect dialect;
    term terms[]; /* of those three kinds in turn */
};

/* Translating */

typedef struct {
    const epi_code *from;
    term terms[TERMS];
    int variables, constants, steps;
    bool unfit;
} translator;

static int add_term(translator *t, int *count, int first, int end, term new) {
    t->unfit |= first + *count == end;
    if (t->unfit) return 0;
    t->terms[first + *count] = new;
    return first + (*count)++;
}

static int constant_term(translator *t, epi_value v) {
    t->unfit |= v.kind != EPI_DOUBLE && v.kind != EPI_INT;
    const term new = {.constant = v.kind == EPI_DOUBLE ? v.real : (double)v.integer};
    return add_term(t, &t->constants, CONSTANTS, STEPS, new);
}

static epi_value constant_in(const translator *t, epi_operand o) {
    return epi_operand_space(o) == EPI_IN_CONSTANTS ? t->from->constants[epi_operand_index(o)]
                                                    : epi_absent();
}

/* `registers` has the term that each one holds. */
static int term_of(translator *t, const int *registers, epi_operand o) {
    if (epi_operand_space(o) == EPI_IN_REGISTERS) return registers[epi_operand_index(o)];
    if (epi_operand_space(o) == EPI_IN_CONSTANTS) return constant_term(t, constant_in(t, o));
    for (int i = VARIABLES; i < VARIABLES + t->variables; i++)
        if (t->terms[i].variable.source == o) return i;
    return add_term(t, &t->variables, VARIABLES, CONSTANTS, (term){.variable = {o, UNSEEN}});
}

static int add_step(translator *t, int op, int a, int b) {
    const term new = {.step = {(uint8_t)op, (uint8_t)a, (uint8_t)b}};
    return add_term(t, &t->steps, STEPS, TERMS, new);
}

/* Returns the term of the result. An operation on constants alone is one that folding found to
 * fail. */
static int translate(translator *t, const int *registers, const epi_vm_instruction *in) {
    const int a = term_of(t, registers, in->a);
    if (in->op == EPI_DO_MOVE) return a;
    const epi_value right = constant_in(t, in->b);
    t->unfit |= epi_is_present(constant_in(t, in->a)) && epi_is_present(right);
    if (in->op == EPI_NEGATE) return add_step(t, EPI_SUBTRACT, constant_term(t, epi_int(0)), a);
    if (in->op != EPI_POWER) return add_step(t, in->op, a, term_of(t, registers, in->b));
    t->unfit |= right.kind != EPI_INT || right.integer != 2;
    return add_step(t, EPI_MULTIPLY, a, a);
}

static bool is_arithmetic(int op) {
    return op <= EPI_DIVIDE || op == EPI_POWER || op == EPI_NEGATE || op == EPI_DO_MOVE;
}

epi_jet_code *epi_jet_compile(epi_ctx *cx, const epi_code *code) {
    if (code->register_count > TERMS) return NULL;
    translator t = {code};
    int registers[TERMS] = {0};
    /* The last instruction returns the one before it. */
    for (int i = 0; i < code->instruction_count - 1; i++) {
        const epi_vm_instruction *in = &code->instructions[i];
        if (!is_arithmetic(in->op)) return NULL;
        registers[in->result] = translate(&t, registers, in);
    }
    if (t.unfit || !t.steps) return NULL;
    const size_t count = (size_t)t.variables + t.constants + t.steps;
    epi_jet_code *to = epi_alloc(cx, sizeof *to + count * sizeof(term));
    *to = (epi_jet_code){(uint8_t)t.variables, (uint8_t)t.constants, (uint8_t)t.steps,
                         .dialect = epi_dialect_of(code->instructions)};
    memcpy(to->terms, t.terms + VARIABLES, t.variables * sizeof(term));
    memcpy(to->terms + t.variables, t.terms + CONSTANTS, t.constants * sizeof(term));
    memcpy(to->terms + t.variables + t.constants, t.terms + STEPS, t.steps * sizeof(term));
    return to;
}

/* Running */

/* The orders of the variables seldom change, and they decide the rule of every step. */
__attribute__((noinline)) static void choose_rules(epi_jet_code *code, int changed, int order) {
    int orders[TERMS];
    code->terms[changed].variable.order = order;
    for (int i = 0; i < code->variables; i++) {
        orders[VARIABLES + i] = code->terms[i].variable.order;
        if (orders[VARIABLES + i] == UNSEEN) return;
    }
    for (int i = 0; i < code->constants; i++) orders[CONSTANTS + i] = EPI_PLAIN;
    for (int i = 0; i < code->steps; i++) {
        step *s = &code->terms[code->variables + code->constants + i].step;
        const epi_jet_plan plan = epi_jet_plan_of(code->dialect, s->op, orders[s->a], orders[s->b]);
        *s = (step){s->op,    s->a, s->b, plan.swaps ? s->b : s->a, plan.swaps ? s->a : s->b,
                    plan.rule};
        orders[STEPS + i] = plan.order;
        code->order = (int8_t)plan.order;
    }
}

/* One wide store, which a wide load can follow at once. */
EPI_INLINE void set_plain(epi_lanes *to, double x) {
    *to = (epi_lanes)((epi_lane_bits)(epi_lanes){x, x, x, x} & (epi_lane_bits){-1});
}

/* Returns one of the smooth variables, or NULL if the short cut does not apply. */
EPI_INLINE const epi_smooth *load_variables(epi_jet_code *code, const epi_frame *frame,
                                            epi_lanes *table) {
    const epi_smooth *last = NULL;
    for (int i = 0, count = code->variables; i < count; i++) {
        const variable v = code->terms[i].variable;
        const bool is_local = epi_operand_space(v.source) == EPI_IN_LOCALS;
        const epi_value *x =
            (is_local ? frame->locals : frame->params) + epi_operand_index(v.source);
        int order = EPI_PLAIN;
        if (x->kind == EPI_SMOOTH) {
            const epi_smooth *s = epi_smooth_of(*x);
            if (last && (s->stamp != last->stamp || s->resolution != last->resolution)) return NULL;
            table[VARIABLES + i] = EPI_LANES_AT(s->d);
            order = (int)s->order;
            last = s;
        } else if (x->kind == EPI_DOUBLE) {
            set_plain(&table[VARIABLES + i], x->real);
        } else {
            return NULL;
        }
        if (order != v.order) choose_rules(code, i, order);
    }
    return last;
}

EPI_WIDE static epi_value run(epi_ctx *cx, epi_jet_code *code, const epi_frame *frame) {
    _Alignas(sizeof(epi_lanes)) epi_lanes table[TERMS];
    const epi_smooth *stamped = load_variables(code, frame, table);
    if (!stamped) return epi_absent();
    const term *t = code->terms + code->variables;
    epi_lanes *c = table + CONSTANTS;
    for (const term *end = t + code->constants; t < end; t++) set_plain(c++, t->constant);
    c = table + STEPS;
    const term *end = t + code->steps;
    do {
        epi_jet_apply(&t->step.rule, table + t->step.x, table + t->step.y, c++);
    } while (++t < end);
    if (code->order == EPI_PLAIN) return epi_double(c[-1][0]);
    const epi_value result = epi_smooth_new(cx);
    epi_smooth *to = epi_box_bytes(result.box);
    to->stamp = stamped->stamp;
    to->resolution = stamped->resolution;
    to->order = (int)code->order;
    EPI_LANES_AT(to->d) = c[-1];
    return result;
}

epi_value epi_jet_run(epi_ctx *cx, epi_jet_code *code, const epi_frame *frame) {
    return run(cx, code, frame);
}
