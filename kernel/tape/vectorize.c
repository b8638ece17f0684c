/* Finding the loops in a program, whether a `for`, a matrix or many like actors made them.
 *
 * The program is cut into formulas, of which only the last term is read elsewhere. Formulas that
 * have the same shape and do not wait for each other are the lanes of one loop. No operation is
 * moved past another that it depends on, so even a sum keeps its bits: its lanes are other sums. */
#include "kernel/tape/vector.h"

#include "kernel/base/prefetch.h"
#include "kernel/base/simd.h"
#include "kernel/tape/internal.h"

#include <stdlib.h>

/* A long sum is cut into pieces of this weight. The second bounds a recursion. */
enum { HEAVIEST = 48, DEEPEST = 100 };
/* Sums of bare inputs differ in where they add and where they subtract, and each mixture is a loop
 * of its own. Shorter pieces have fewer. */
enum { SHORT_CHAIN = 12, WEIGHT_OF_LINK = 9 };
enum { SHORTEST_PIECES = 16 }; /* on average, of a vector that is joined from them */

/* Twentieths of a nanosecond, roughly. */
enum {
    COST_OF_INSTRUCTION = 60,
    COST_OF_LANE = 2,
    COST_OF_SCALAR_LANE = 12,
    COST_OF_LISTED_LANE = 8,
};

/* Machine code slows down as it outgrows one cache after another. */
static int64_t cost_of_machine_code(int64_t length) {
    return length * (length < 5000 ? 4 : length < 30000 ? 7 : 14);
}

typedef struct {
    epi_term formula; /* the last term of the one that it is in; 0 if it is not computed */
    union {
        int32_t step;   /* 1 + its step in the formula that is being spelled out, or 0 */
        int32_t weight; /* before that */
    };
    union {
        int32_t loop;  /* of a last term */
        int32_t depth; /* before that: below the last term */
    };
    int32_t lane; /* of a last term: 1 + its lane once that is known, or IS_RESULT */
} fact;
enum { IS_RESULT = -1 };

/* The operands count steps from 1. */
typedef struct {
    int32_t op, operands[3];
} step;
/* The steps that are no operations. */
enum { CONSTANT = EPI_OP_CONSTANT, REGISTER = EPI_OP_HELD, RELAY = EPI_OP_STATE };

typedef struct {
    const step *steps;
    int length;
    int rank; /* how many loops must come before */
    bool gives_results;
    uint64_t hash;
    epi_ints lanes; /* last terms */
    int first_relay,
        read; /* if it gives no results: its place, and the lanes put in order so far */
    int code, code_end;
} loop;

typedef struct {
    epi_ctx *cx;
    epi_program *program;
    const epi_tape_node *nodes;
    epi_term first, last;
    fact *facts; /* by term */
    epi_arena of_facts;
    int64_t budget;
    /* The formula that was last spelled out. */
    EPI_VECTOR(step) steps;
    epi_ints terms;
    int rank;
    EPI_VECTOR(loop) loops;
    int *table, table_size; /* 1 + the index of a loop */
    epi_vector_draft draft;
} planner;

/* Formulas */

enum { READ_ONCE = -1, READ_OFTEN = -2 };

static bool is_computed(const planner *p, epi_term term) {
    return !epi_ends_walk(&p->nodes[term], p->program->ends);
}

static void count_readers(planner *p) {
    for (int i = 0; i < p->program->result_count; i++) {
        const epi_term term = p->program->results[i];
        if (is_computed(p, term)) p->facts[term] = (fact){term, .lane = IS_RESULT};
    }
    for (epi_term term = p->last; term; term--) {
        if (!p->facts[term].formula) continue;
        p->first = term;
        for (int k = 0; k < 3; k++) {
            const epi_term x = p->nodes[term].operands[k];
            if (is_computed(p, x) && p->facts[x].formula != x)
                p->facts[x].formula = p->facts[x].formula ? READ_OFTEN : READ_ONCE;
        }
    }
}

/* From below, so that like sums are cut alike, and the terms of a sum stay whole. */
static void cut_heavy_terms(planner *p) {
    for (epi_term term = p->first; term <= p->last; term++) {
        fact *f = &p->facts[term];
        if (f->formula != READ_ONCE) continue;
        const epi_tape_node *node = &p->nodes[term];
        const int a = p->facts[node->operands[0]].weight, b = p->facts[node->operands[1]].weight;
        const bool adds = node->op == EPI_OP_ADD || node->op == EPI_OP_SUBTRACT;
        const int own = adds && !(a && b) && a + b >= SHORT_CHAIN ? WEIGHT_OF_LINK : 1;
        f->weight = own + a + b + p->facts[node->operands[2]].weight;
        if (f->weight > HEAVIEST) *f = (fact){term};
    }
}

/* A term joins the formula of its readers, if they all have the same. */
static void form_formulas(planner *p) {
    for (epi_term term = p->last; term >= p->first; term--) {
        fact *f = &p->facts[term];
        if (!f->formula) continue;
        if (f->depth > DEEPEST) f->formula = term;
        const int depth = f->formula == term ? 1 : f->depth + 1;
        f->weight = f->depth = 0;
        for (int k = 0; k < 3; k++) {
            const epi_term x = p->nodes[term].operands[k];
            fact *operand = &p->facts[x];
            if (!operand->formula) continue;
            operand->formula =
                operand->formula < 0 || operand->formula == f->formula ? f->formula : x;
            if (operand->depth < depth) operand->depth = depth;
        }
    }
}

/* Settles the order of operands that commute. */
static int precedence(const planner *p, epi_term term, epi_term formula) {
    return p->facts[term].formula == formula ? 2 : p->nodes[term].op != EPI_OP_CONSTANT;
}

static int spell(planner *p, epi_term term, epi_term formula) {
    fact *f = &p->facts[term];
    if (!term || f->step) return f->step;
    const epi_tape_node *node = &p->nodes[term];
    step s = {node->op == EPI_OP_CONSTANT ? CONSTANT : REGISTER};
    if (f->formula == formula) {
        const epi_term *x = node->operands;
        const bool swap = (node->op == EPI_OP_ADD || node->op == EPI_OP_MULTIPLY) &&
                          precedence(p, x[1], formula) > precedence(p, x[0], formula);
        s.op = node->op;
        s.operands[0] = spell(p, x[swap], formula);
        s.operands[1] = spell(p, x[!swap], formula);
        s.operands[2] = spell(p, x[2], formula);
    } else if (f->formula) {
        if (f->lane != IS_RESULT) s.op = RELAY;
        if (p->loops.items[f->loop].rank >= p->rank) p->rank = p->loops.items[f->loop].rank + 1;
    }
    EPI_APPEND(p->cx, p->steps, s);
    EPI_APPEND(p->cx, p->terms, term);
    /* Constants that happen to be equal make no other shape. */
    if (s.op != CONSTANT) f->step = p->steps.count;
    return p->steps.count;
}

static void spell_out(planner *p, epi_term formula) {
    p->steps.count = p->terms.count = p->rank = 0;
    spell(p, formula, formula);
    for (int i = 0; i < p->terms.count; i++) p->facts[p->terms.items[i]].step = 0;
}

/* Loops */

static void grow_table(planner *p) {
    p->table_size = p->table_size ? 4 * p->table_size : 64;
    p->table = EPI_NEW(p->cx, int, p->table_size);
    for (int k = 0; k < p->loops.count; k++) {
        size_t i = p->loops.items[k].hash >> 32;
        while (p->table[i & ((size_t)p->table_size - 1)]) i++;
        p->table[i & ((size_t)p->table_size - 1)] = k + 1;
    }
}

static loop *loop_for_formula(planner *p, bool is_result) {
    if (2 * p->loops.count >= p->table_size) grow_table(p);
    const size_t size = (size_t)p->steps.count * sizeof(step);
    uint64_t hash = (uint64_t)p->rank;
    for (const step *s = p->steps.items; s < p->steps.items + p->steps.count; s++)
        hash = (hash + (uint64_t)s->op + ((uint64_t)s->operands[0] << 8) +
                ((uint64_t)s->operands[1] << 16)) *
               UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = hash >> 32;; i++) {
        int *entry = &p->table[i & ((size_t)p->table_size - 1)];
        if (!*entry) {
            const step *steps = memcpy(epi_alloc(p->cx, size), p->steps.items, size);
            EPI_APPEND(p->cx, p->loops, (loop){steps, p->steps.count, p->rank, is_result, hash});
            *entry = p->loops.count;
        }
        loop *l = &p->loops.items[*entry - 1];
        if (l->hash == hash && l->rank == p->rank && l->gives_results == is_result &&
            l->length == p->steps.count && memcmp(l->steps, p->steps.items, size) == 0)
            return l;
    }
}

/* Gives up as soon as there are too many to pay. */
static bool find_loops(planner *p) {
    int64_t left = p->budget / COST_OF_INSTRUCTION;
    for (epi_term term = p->first; term <= p->last && left >= 0; term++) {
        if (p->facts[term].formula != term) continue;
        spell_out(p, term);
        loop *l = loop_for_formula(p, p->facts[term].lane == IS_RESULT);
        p->facts[term].loop = (int)(l - p->loops.items);
        for (int i = 0; !l->lanes.count && i < l->length; i++)
            left -= !epi_op_is_leaf((epi_opcode)l->steps[i].op);
        EPI_APPEND(p->cx, l->lanes, term);
    }
    return left >= 0;
}

/* Instructions */

/* Some lanes of a loop. */
typedef struct {
    int lanes;
    epi_term *terms;            /* by step, then by lane */
    epi_vector_operand *places; /* by step, from 1 */
    int *last_readers;          /* likewise */
    epi_ints free;              /* temporaries */
    int used;
} stretch;

static void emit(planner *p, epi_vector_instruction i) {
    const bool is_wide = i.op == EPI_OP_SQRT || i.op == EPI_VECTOR_JOIN ||
                         (i.op >= EPI_OP_ADD && i.op <= EPI_OP_DIVIDE);
    p->budget -= COST_OF_INSTRUCTION + i.lanes * (is_wide                ? COST_OF_LANE
                                                  : i.op >= EPI_OP_COUNT ? COST_OF_LISTED_LANE
                                                                         : COST_OF_SCALAR_LANE);
    EPI_APPEND(p->cx, p->draft.instructions, i);
}

static epi_vector_operand temporary(planner *p, stretch *s) {
    const int at = s->free.count ? s->free.items[--s->free.count] : EPI_MOST_LANES * s->used++;
    if (at >= p->draft.temporaries) p->draft.temporaries = at + EPI_MOST_LANES;
    return (epi_vector_operand){at, EPI_IN_TEMPORARIES};
}

/* The first to read a relay decides on its lane. */
static int relay_of(planner *p, epi_term term) {
    fact *f = &p->facts[term];
    loop *source = &p->loops.items[f->loop];
    if (!f->lane) {
        source->lanes.items[source->read] = term;
        f->lane = ++source->read;
    }
    return source->first_relay + f->lane - 1;
}

/* Turns terms into their places in an area. */
static void locate(planner *p, epi_term *terms, int count, epi_vector_area area) {
    for (int i = 0; i < count; i++)
        terms[i] =
            area == EPI_IN_RELAYS ? relay_of(p, terms[i]) : p->program->tape->registers[terms[i]];
}

/* How many places from the first are the same, or follow each other. */
static int piece_length(const int *places, int count) {
    const int step = count > 1 && places[1] != places[0];
    int length = 1;
    while (length < count && places[length] == places[0] + step * length) length++;
    return length;
}

static bool is_single(const int *places, int count) {
    return places[0] == places[count - 1] && piece_length(places, count) == count;
}

static epi_vector_operand list_of(planner *p, const int *places, int count) {
    for (int i = 0; i < count; i++) EPI_APPEND(p->cx, p->draft.lists, places[i]);
    return (epi_vector_operand){p->draft.lists.count - count};
}

/* Returns false, and adds nothing, if the pieces are too short to gain by. */
static bool list_pieces(planner *p, const int *places, int count) {
    const int first = p->draft.lists.count;
    for (int i = 0, length; i < count; i += length) {
        length = piece_length(places + i, count - i);
        list_of(p, (int[]){places[i], !is_single(places + i, length), length}, 3);
        if ((p->draft.lists.count - first) / 3 * SHORTEST_PIECES <= count) continue;
        p->draft.lists.count = first;
        return false;
    }
    return true;
}

static epi_vector_operand load(planner *p, stretch *s, int kind, epi_term *terms) {
    if (kind == CONSTANT && !is_single(terms, s->lanes)) {
        const int at = p->draft.constants.count;
        for (int i = 0; i < s->lanes || i % EPI_LANES; i++)
            EPI_APPEND(p->cx, p->draft.constants, i < s->lanes ? p->nodes[terms[i]].value : 0);
        return (epi_vector_operand){at, EPI_IN_CONSTANTS};
    }
    const epi_vector_area area = kind == RELAY ? EPI_IN_RELAYS : EPI_IN_REGISTERS;
    locate(p, terms, s->lanes, area);
    if (piece_length(terms, s->lanes) == s->lanes)
        return (epi_vector_operand){*terms, area, is_single(terms, s->lanes)};
    epi_vector_instruction i = {
        EPI_VECTOR_JOIN, s->lanes, temporary(p, s), {0, area}, {p->draft.lists.count}};
    if (!list_pieces(p, terms, s->lanes)) {
        i.op = EPI_VECTOR_GATHER;
        list_of(p, terms, s->lanes);
    }
    emit(p, i);
    return i.to;
}

static void emit_last(planner *p, const loop *l, stretch *s, epi_vector_instruction i) {
    epi_term *terms = s->terms + (ptrdiff_t)(l->length - 1) * s->lanes;
    const epi_vector_area area = l->gives_results ? EPI_IN_REGISTERS : EPI_IN_RELAYS;
    locate(p, terms, s->lanes, area);
    const bool is_direct = piece_length(terms, s->lanes) == s->lanes;
    i.to = is_direct ? (epi_vector_operand){*terms, area} : temporary(p, s);
    emit(p, i);
    if (!is_direct)
        emit(p, (epi_vector_instruction){
                    EPI_VECTOR_SCATTER, i.lanes, {0, area}, i.to, list_of(p, terms, s->lanes)});
}

static void emit_stretch(planner *p, const loop *l, stretch *s) {
    s->free.count = s->used = 0;
    for (int i = 1; i <= l->length; i++) {
        const step *own = &l->steps[i - 1];
        const int32_t *x = own->operands;
        if (epi_op_is_leaf((epi_opcode)own->op)) {
            s->places[i] = load(p, s, own->op, s->terms + (ptrdiff_t)(i - 1) * s->lanes);
            continue;
        }
        for (int k = 0; k < 3; k++)
            if (s->last_readers[x[k]] == i && s->places[x[k]].area == EPI_IN_TEMPORARIES &&
                (k < 1 || x[k] != x[0]) && (k < 2 || x[k] != x[1]))
                EPI_APPEND(p->cx, s->free, s->places[x[k]].at);
        epi_vector_instruction made = {own->op, s->lanes, .a = s->places[x[0]], s->places[x[1]],
                                       s->places[x[2]]};
        if (i == l->length) {
            emit_last(p, l, s, made);
        } else {
            s->places[i] = made.to = temporary(p, s);
            emit(p, made);
        }
    }
}

/* Lanes are in the order of their readers, but the terms of one mostly lie together. */
static void look_ahead(const planner *p, epi_term last) {
    enum { TERMS = 4 };
    if (last < TERMS) return;
    epi_prefetch(&p->nodes[last + 1 - TERMS], TERMS * sizeof *p->nodes);
    epi_prefetch(&p->facts[last + 1 - TERMS], TERMS * sizeof *p->facts);
}

static void emit_loop(planner *p, loop *l) {
    const int count = l->lanes.count, stretches = (count - 1) / EPI_MOST_LANES + 1;
    const int width = ((count - 1) / stretches / EPI_LANES + 1) * EPI_LANES;
    stretch s = {.terms = EPI_NEW(p->cx, epi_term, (size_t)l->length * (size_t)width),
                 .places = EPI_NEW(p->cx, epi_vector_operand, l->length + 1),
                 .last_readers = EPI_NEW(p->cx, int, l->length + 1)};
    s.places[0].is_single = true;
    l->code = p->draft.instructions.count;
    for (int i = 0; i < l->length; i++)
        for (int k = 0; k < 3; k++) s.last_readers[l->steps[i].operands[k]] = i + 1;
    for (int first = 0; first < count && p->budget > 0; first += width) {
        s.lanes = count - first < width ? count - first : width;
        for (int lane = 0; lane < s.lanes; lane++) {
            if (lane + EPI_AHEAD < s.lanes) look_ahead(p, l->lanes.items[first + lane + EPI_AHEAD]);
            spell_out(p, l->lanes.items[first + lane]);
            for (ptrdiff_t i = 0; i < l->length; i++)
                s.terms[i * s.lanes + lane] = p->terms.items[i];
        }
        emit_stretch(p, l, &s);
    }
    l->code_end = p->draft.instructions.count;
}

static int by_rank(const void *a, const void *b) {
    const loop *x = *(const loop *const *)a, *y = *(const loop *const *)b;
    return x->rank != y->rank ? x->rank - y->rank : (int)(x - y);
}

static void keep_code(planner *p, loop *const *order) {
    const epi_vector_instruction *made = p->draft.instructions.items;
    p->draft.instructions.items =
        EPI_NEW(p->cx, epi_vector_instruction, p->draft.instructions.count);
    for (int i = 0, length = 0; i < p->loops.count; i++)
        for (int k = order[i]->code; k < order[i]->code_end; k++)
            p->draft.instructions.items[length++] = made[k];
    epi_use_arena(p->cx, p->program->tape->arena);
    p->program->vector = epi_vector_code_of(p->cx, &p->draft);
}

static void plan(void *arg) {
    planner *p = arg;
    const epi_program *program = p->program;
    for (int i = 0; i < program->result_count; i++)
        if (program->results[i] > p->last) p->last = program->results[i];
    epi_arena *scratch = epi_use_arena(p->cx, &p->of_facts);
    p->facts = EPI_NEW(p->cx, fact, p->last + 1);
    epi_use_arena(p->cx, scratch);
    p->budget = cost_of_machine_code(program->length);
    count_readers(p);
    cut_heavy_terms(p);
    form_formulas(p);
    if (!find_loops(p)) return;
    loop **order = EPI_NEW(p->cx, loop *, p->loops.count);
    for (int i = 0; i < p->loops.count; i++) {
        loop *l = order[i] = &p->loops.items[i];
        l->first_relay = p->draft.relays;
        if (!l->gives_results)
            p->draft.relays += (l->lanes.count + EPI_LANES - 1) / EPI_LANES * EPI_LANES;
    }
    qsort((void *)order, (size_t)p->loops.count, sizeof(loop *), by_rank);
    EPI_RESERVE(p->cx, p->draft.lists, program->length);
    /* Readers first, so that each loop gives its lanes in the order in which they are read. */
    for (int i = p->loops.count - 1; i >= 0 && p->budget > 0; i--) emit_loop(p, order[i]);
    epi_arena_free(&p->of_facts);
    if (p->budget > 0) keep_code(p, order);
}

bool epi_program_vectorize(epi_program *program) {
    epi_ctx *cx = program->tape->cx;
    epi_arena scratch = {0}, *previous = epi_use_arena(cx, &scratch);
    planner p = {cx, program, program->tape->nodes.items};
    const bool is_done = !program->length || epi_try(cx, plan, &p);
    epi_use_arena(cx, previous);
    epi_arena_free(&scratch);
    epi_arena_free(&p.of_facts);
    if (!is_done) epi_reraise(cx);
    return program->vector != NULL;
}
