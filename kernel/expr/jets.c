/* Arithmetic on a table of jets: the constants, the variables, and one term for each step. */
#include "kernel/expr/jets.h"

#include "kernel/expr/code.h"
#include "kernel/value/smooth.h"

enum { MOST_TERMS = 128 };

/* A term is named by its offset in the table, in bytes. */
typedef struct {
    epi_lanes value;
    int term;
} constant;
typedef struct {
    epi_operand source;
    int term;
} variable;
typedef struct {
    int op, a, b, result;
} step;

struct epi_jet_code {
    EPI_VECTOR(constant) constants;
    EPI_VECTOR(variable) variables;
    EPI_VECTOR(step) steps;
};

/* Translating */

typedef struct {
    epi_ctx *cx;
    const epi_code *from;
    epi_jet_code *to;
    int term_count, *registers; /* the term that each register holds */
    bool unfit;
} translator;

static int new_term(translator *t) { return t->term_count++ * (int)sizeof(epi_jet); }

static int constant_term(translator *t, epi_value v) {
    t->unfit |= v.kind != EPI_DOUBLE && v.kind != EPI_INT;
    const constant c = {{t->unfit ? 0 : epi_real(t->cx, v)}, new_term(t)};
    EPI_APPEND(t->cx, t->to->constants, c);
    return c.term;
}

static epi_value constant_in(const translator *t, epi_operand o) {
    return epi_operand_space(o) == EPI_IN_CONSTANTS ? t->from->constants[epi_operand_index(o)]
                                                    : epi_absent();
}

static int term_of(translator *t, epi_operand o) {
    if (epi_operand_space(o) == EPI_IN_REGISTERS) return t->registers[epi_operand_index(o)];
    if (epi_operand_space(o) == EPI_IN_CONSTANTS) return constant_term(t, constant_in(t, o));
    for (int i = 0; i < t->to->variables.count; i++)
        if (t->to->variables.items[i].source == o) return t->to->variables.items[i].term;
    const variable v = {o, new_term(t)};
    EPI_APPEND(t->cx, t->to->variables, v);
    return v.term;
}

static int add_step(translator *t, int op, int a, int b) {
    const step s = {op, a, b, new_term(t)};
    EPI_APPEND(t->cx, t->to->steps, s);
    return s.result;
}

/* Returns the term of the result. An operation on constants alone is one that folding found to
 * fail. */
static int translate(translator *t, const epi_instruction *in) {
    const int a = term_of(t, in->a);
    if (in->op == EPI_DO_MOVE) return a;
    const epi_value right = constant_in(t, in->b);
    t->unfit |= epi_is_present(constant_in(t, in->a)) && epi_is_present(right);
    if (in->op == EPI_NEGATE) return add_step(t, EPI_SUBTRACT, constant_term(t, epi_int(0)), a);
    if (in->op != EPI_POWER) return add_step(t, in->op, a, term_of(t, in->b));
    t->unfit |= right.kind != EPI_INT || right.integer != 2;
    return add_step(t, EPI_MULTIPLY, a, a);
}

static bool is_arithmetic(int op) {
    return op <= EPI_DIVIDE || op == EPI_POWER || op == EPI_NEGATE || op == EPI_DO_MOVE;
}

const epi_jet_code *epi_jet_compile(epi_ctx *cx, const epi_code *code) {
    const int count = code->instruction_count - 1; /* the last returns the one before it */
    for (int i = 0; i < count; i++)
        if (!is_arithmetic(code->instructions[i].op)) return NULL;
    translator t = {cx, code, EPI_NEW(cx, epi_jet_code, 1),
                    .registers = EPI_NEW(cx, int, code->register_count)};
    for (int i = 0; i < count; i++) {
        t.registers[code->instructions[i].result] = translate(&t, &code->instructions[i]);
        if (t.unfit || t.term_count > MOST_TERMS) return NULL;
    }
    return t.to->steps.count ? t.to : NULL;
}

/* Running */

EPI_INLINE epi_jet *term(epi_jet *table, int offset) { return (epi_jet *)((char *)table + offset); }

/* Returns one of the smooth variables, or NULL if the short cut does not apply. */
EPI_INLINE const epi_smooth *load_variables(const epi_jet_code *code, const epi_frame *frame,
                                            epi_jet *table) {
    const epi_smooth *last = NULL;
    const variable *v = code->variables.items;
    for (int left = code->variables.count; left--; v++) {
        const bool is_local = epi_operand_space(v->source) == EPI_IN_LOCALS;
        const epi_value *x =
            (is_local ? frame->locals : frame->params) + epi_operand_index(v->source);
        epi_jet *to = term(table, v->term);
        if (x->kind == EPI_SMOOTH) {
            const epi_smooth *s = epi_smooth_of(*x);
            if (last && (s->stamp != last->stamp || s->resolution != last->resolution)) return NULL;
            to->d = EPI_LANES_AT(s->d);
            to->order = s->order;
            last = s;
        } else if (x->kind == EPI_DOUBLE) {
            to->d = (epi_lanes){x->real};
            to->order = EPI_PLAIN;
        } else {
            return NULL;
        }
    }
    return last;
}

EPI_WIDE static epi_value run(epi_ctx *cx, const epi_jet_code *code, const epi_frame *frame) {
    epi_jet table[MOST_TERMS], *c;
    const epi_smooth *stamped = load_variables(code, frame, table);
    if (!stamped) return epi_absent();
    const constant *k = code->constants.items;
    for (int left = code->constants.count; left--; k++) {
        epi_jet *to = term(table, k->term);
        to->d = k->value;
        to->order = EPI_PLAIN;
    }
    const step *s = code->steps.items, *end = s + code->steps.count;
    do {
        const epi_jet *a = term(table, s->a), *b = term(table, s->b);
        c = term(table, s->result);
        if (s->op == EPI_MULTIPLY)
            epi_jet_combine(EPI_MULTIPLY, a, b, c);
        else if (s->op == EPI_SUBTRACT)
            epi_jet_combine(EPI_SUBTRACT, a, b, c);
        else if (s->op == EPI_ADD)
            epi_jet_combine(EPI_ADD, a, b, c);
        else
            epi_jet_combine(EPI_DIVIDE, a, b, c);
    } while (++s < end);
    if (c->order == EPI_PLAIN) return epi_double(c->d[0]);
    const epi_value result = epi_smooth_new(cx);
    epi_smooth *to = epi_box_bytes(result.box);
    to->stamp = stamped->stamp;
    to->resolution = stamped->resolution;
    to->order = c->order;
    EPI_LANES_AT(to->d) = c->d;
    return result;
}

epi_value epi_jet_run(epi_ctx *cx, const epi_jet_code *code, const epi_frame *frame) {
    return run(cx, code, frame);
}
