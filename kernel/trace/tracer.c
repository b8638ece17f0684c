/* The tape of a trace: its leaves, the values of its terms, and the branches that it has taken. */
#include "kernel/trace/tracer.h"

#include "kernel/tape/graph.h"

#include <string.h>

epi_tracer *epi_tracer_new(const epi_lowering *base, epi_symbolic *symbolics, epi_scene scene) {
    epi_tracer *t = EPI_NEW(base->cx, epi_tracer, 1);
    *t = (epi_tracer){.l = {.cx = base->cx,
                            .director = base->director,
                            .manner = base->manner,
                            .tape = epi_tape_new(base->cx),
                            .variables = base->variables,
                            .symbolics = symbolics,
                            .first_receiver = base->first_receiver,
                            .receivers = base->receivers,
                            .child = &t->declared,
                            .tracer = t},
                      .base = base,
                      .scene = scene};
    t->verdict = epi_trace_number(&t->l, 1);
    t->l.time = epi_tracer_load(t, (epi_load){.type = EPI_FIELD_NOW});
    return t;
}

double epi_tracer_value(epi_tracer *t, epi_term term) {
    while (t->values.count <= term) {
        const epi_tape_node *node = epi_tape_at(t->l.tape, t->values.count);
        const double *v = t->values.items;
        const epi_term *x = node->operands;
        EPI_APPEND(t->l.cx, t->values,
                   epi_op_is_leaf(node->op) ? node->value
                                            : epi_op_value(node->op, v[x[0]], v[x[1]], v[x[2]]));
        EPI_APPEND(t->l.cx, t->is_decided, false);
    }
    return t->values.items[term];
}

epi_term epi_tracer_load(epi_tracer *t, epi_load load) {
    load.place = epi_tape_leaf(t->l.tape, EPI_OP_HELD);
    epi_tracer_value(t, load.place);
    t->is_spoilt |= !epi_load_value(&t->scene, &load, &t->values.items[load.place]);
    EPI_APPEND(t->l.cx, t->reaction.loads, load);
    return load.place;
}

bool epi_trace_if(epi_lowering *l, epi_term condition) {
    epi_tracer *t = l->tracer;
    t->is_spoilt |= !condition;
    const bool holds = epi_tracer_value(t, condition) != 0;
    if (!condition || t->is_decided.items[condition]) return holds;
    t->is_decided.items[condition] = true;
    t->verdict = epi_trace_op(l, EPI_OP_AND, t->verdict,
                              holds ? condition : epi_trace_op(l, EPI_OP_NOT, condition, 0));
    return holds;
}

int64_t epi_trace_fix(epi_lowering *l, epi_term x) {
    const double value = epi_tracer_value(l->tracer, x);
    if (fabs(value) < 0x1p53 && epi_trace_holds(l, x, EPI_OP_EQUAL, value)) return (int64_t)value;
    l->tracer->is_spoilt = true;
    return 0;
}

/* An ordinary int that overflows becomes a double. */
bool epi_trace_is_token(epi_lowering *l, epi_symbolic w) {
    if (w.kind != EPI_INT) return w.kind == EPI_ABSENT || w.term;
    return epi_trace_holds(l, epi_trace_op(l, EPI_OP_ABS, w.term, 0), EPI_OP_LESS, 0x1p31);
}

void epi_trace_effect(epi_lowering *l, epi_effect effect, epi_term value) {
    effect.place = value;
    EPI_APPEND(l->cx, l->tracer->reaction.effects, effect);
}

void *epi_trace_keep(epi_lowering *l, const void *bytes, size_t size) {
    if (!size) return NULL;
    return memcpy(epi_tape_alloc(l->tracer->base->tape, 1, size), bytes, size);
}
