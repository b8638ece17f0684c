/* From a trace to a reaction. Like parts of a model differ only in their constants and addresses,
 * so they share a program. */
#include "kernel/trace/tracer.h"

#include "kernel/tape/graph.h"

#include <string.h>

/* The terms that lead to something, numbered from 1, with constants as leaves like any other. */
typedef struct {
    int count;
    const epi_term *terms;
    int *numbers; /* by term; 0 for any other */
    epi_reaction_step *steps;
    size_t size; /* of those */
} outline;

static outline outline_of(const epi_tracer *t) {
    epi_tape *tape = t->l.tape;
    const int most = t->reaction.effects.count + 1;
    epi_ints results = {epi_tape_alloc(tape, (size_t)most, sizeof(int)), 0, most};
    for (int i = 0; i < t->reaction.effects.count; i++)
        if (t->reaction.effects.items[i].place)
            results.items[results.count++] = t->reaction.effects.items[i].place;
    results.items[results.count++] = t->verdict;
    outline o = {.numbers = epi_tape_alloc(tape, (size_t)epi_tape_size(tape), sizeof(int))};
    o.count = epi_tape_cone(tape, results.items, results.count, &o.terms);
    o.size = (size_t)o.count * sizeof *o.steps;
    o.steps = epi_tape_alloc(tape, 1, o.size);
    for (int i = 0; i < o.count; i++) {
        const epi_tape_node *node = epi_tape_at(tape, o.terms[i]);
        const epi_term *x = node->operands;
        o.numbers[o.terms[i]] = i + 1;
        o.steps[i] =
            (epi_reaction_step){node->op, {o.numbers[x[0]], o.numbers[x[1]], o.numbers[x[2]]}};
    }
    for (int i = 0; i < results.count; i++)
        o.steps[o.numbers[results.items[i]] - 1].is_result = true;
    return o;
}

static epi_reaction_code *new_code(epi_ctx *cx, const outline *o) {
    epi_reaction_code *code = EPI_NEW(cx, epi_reaction_code, 1);
    epi_tape *tape = epi_tape_new(cx);
    int *places = code->places = EPI_NEW(cx, int, o->count + 1);
    epi_ints results = {0};
    for (int i = 0; i < o->count; i++) {
        const epi_reaction_step *step = &o->steps[i];
        const int *x = step->operands;
        places[i + 1] =
            epi_op_is_leaf((epi_opcode)step->op)
                ? epi_tape_leaf(tape, EPI_OP_HELD)
                : epi_tape_op(tape, (epi_opcode)step->op, places[x[0]], places[x[1]], places[x[2]]);
        if (step->is_result) EPI_APPEND(cx, results, places[i + 1]);
    }
    code->values = epi_tape_seal(tape);
    code->program = epi_tape_program(tape, results.items, results.count);
    for (int i = 0; i < o->count; i++) {
        places[i + 1] = epi_tape_register(tape, places[i + 1]);
        if (o->steps[i].op == EPI_OP_CONSTANT) EPI_APPEND(cx, code->constants, places[i + 1]);
    }
    code->steps = memcpy(epi_alloc(cx, o->size), o->steps, o->size);
    code->size = o->size;
    return code;
}

static epi_reaction_code *code_for(epi_ctx *cx, const outline *o, epi_table *codes) {
    char name[sizeof "0123456789abcdef"] = {0};
    uint64_t hash = epi_hash(EPI_HASH_START, o->steps, o->size);
    for (size_t i = 0; i + 1 < sizeof name; i++, hash >>= 4) name[i] = (char)('a' + hash % 16);
    epi_reaction_code *code = epi_table_get(codes, NULL, name);
    if (code && code->size == o->size && memcmp(code->steps, o->steps, o->size) == 0) return code;
    code = new_code(cx, o);
    epi_table_put(cx, codes, NULL, memcpy(epi_alloc(cx, sizeof name), name, sizeof name), code);
    return code;
}

static bool is_double(const epi_tracer *t, const epi_load *load) {
    return load->type == EPI_FIELD_DOUBLE ||
           (load->type == EPI_FIELD_REGISTER && !t->scene.registers->on_demand);
}

/* The kind of a token counts, even if its value does not. */
static bool is_needed(const outline *o, const epi_load *load) {
    return o->numbers[load->place] || load->type == EPI_FIELD_TOKEN || load->type == EPI_FIELD_ITEM;
}

static void copy_loads(const epi_tracer *t, const outline *o, epi_reaction *r) {
    const epi_load *first = t->reaction.loads.items, *end = first + t->reaction.loads.count;
    for (const epi_load *load = first; load < end; load++) r->loads.capacity += is_needed(o, load);
    r->loads.items = EPI_NEW(t->l.cx, epi_load, r->loads.capacity);
    for (int are_doubles = true; are_doubles >= false; are_doubles--) {
        r->doubles = r->loads.count;
        for (const epi_load *load = first; load < end; load++) {
            if (!is_needed(o, load) || is_double(t, load) != are_doubles) continue;
            r->loads.items[r->loads.count] = *load;
            r->loads.items[r->loads.count++].place = r->code->places[o->numbers[load->place]];
        }
    }
}

void epi_tracer_finish(epi_tracer *t, epi_table *codes, epi_reaction *r) {
    epi_ctx *cx = t->l.cx;
    const epi_reaction *traced = &t->reaction;
    const outline o = outline_of(t);
    *r = (epi_reaction){.code = code_for(cx, &o, codes)};
    r->verdict = r->code->places[o.numbers[t->verdict]];
    double *constant = r->constants = EPI_NEW(cx, double, r->code->constants.count);
    for (int i = 0; i < o.count; i++)
        constant += epi_tape_is_constant(t->l.tape, o.terms[i], constant);
    copy_loads(t, &o, r);
    r->effects.items = EPI_NEW(cx, epi_effect, traced->effects.count);
    for (; r->effects.count < traced->effects.count; r->effects.count++) {
        epi_effect *effect = &r->effects.items[r->effects.count];
        *effect = traced->effects.items[r->effects.count];
        effect->place = r->code->places[o.numbers[effect->place]];
    }
    for (int i = 0; i < traced->assumptions.count; i++) {
        epi_assumption a = traced->assumptions.items[i];
        a.copy = memcpy(epi_alloc(cx, a.size), a.copy, a.size);
        EPI_APPEND(cx, r->assumptions, a);
    }
}
