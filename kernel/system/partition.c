/* Finding the parts of a system, and the forms that they share. */
#include "kernel/system/partition.h"

#include "kernel/tape/graph.h"

/* Saved runs have fingerprints with this in them. The tape keeps no sums, so it is no term's op. */
enum { ROOT = EPI_OP_SELECT + 1 };

/* A term of a form, or with the op ROOT one of its roots. It has no padding. */
typedef struct epi_form_node {
    double value; /* a constant, or the nominal size of a state */
    int32_t op, operands[3];
    int32_t flags; /* a term's `jumps`; a guard's `from` */
    int32_t unused;
} node;

/* Connected components */

static int root_of(int *groups, int term) {
    while (groups[term] != term) term = groups[term] = groups[groups[term]];
    return term;
}

/* Terms that depend on no state are in no group, which is 0. */
static void join(int *groups, int a, int b) {
    if (groups[a] && groups[b]) groups[root_of(groups, a)] = root_of(groups, b);
}

static int *group_terms(epi_ctx *cx, const epi_system *system) {
    int *groups = EPI_NEW(cx, int, epi_tape_size(system->tape));
    for (int i = 0; i < system->states.count; i++)
        groups[system->states.items[i].state] = system->states.items[i].state;
    const epi_ints roots = epi_system_roots(cx, system);
    const epi_term *cone;
    const int size = epi_tape_cone(system->tape, roots.items, roots.count, &cone);
    for (int i = 0; i < size; i++)
        for (int k = 0; k < 3; k++) {
            const epi_term operand = epi_tape_at(system->tape, cone[i])->operands[k];
            if (groups[operand] && !groups[cone[i]]) groups[cone[i]] = cone[i];
            join(groups, cone[i], operand);
        }
    for (int i = 0; i < system->states.count; i++)
        join(groups, system->states.items[i].rate, system->states.items[i].state);
    for (int i = 0; i < system->guards.count; i++)
        join(groups, system->guards.items[i].input, system->guards.items[i].level);
    return groups;
}

int epi_largest_part(epi_ctx *cx, const epi_system *system) {
    int *groups = group_terms(cx, system), *sizes = EPI_NEW(cx, int, epi_tape_size(system->tape));
    int largest = 0;
    for (int i = 0; i < system->states.count; i++) {
        const int size = ++sizes[root_of(groups, system->states.items[i].state)];
        if (size > largest) largest = size;
    }
    return largest;
}

typedef struct {
    epi_ctx *cx;
    const epi_system *system;
    epi_partition made;
    int *groups;
    int *parts; /* by group, counted from 1 */
    /* By term: its node in the latest part that has had it, and that part, both counted from 1. */
    int *nodes, *users;
    epi_ints stack;
    epi_form form; /* whose recipe is being written */
} builder;

/* What depends on no state makes a part of its own. */
static epi_part *part_for(builder *b, epi_term term) {
    int none = 0, *part = b->groups[term] ? &b->parts[root_of(b->groups, term)] : &none;
    if (!*part) {
        EPI_APPEND(b->cx, b->made.parts, (epi_part){0});
        *part = b->made.parts.count;
    }
    return &b->made.parts.items[*part - 1];
}

static void share_out(builder *b) {
    const epi_system *system = b->system;
    for (int i = 0; i < system->states.count; i++) {
        epi_part *p = part_for(b, system->states.items[i].state);
        b->made.places[i] = (struct epi_place){(int)(p - b->made.parts.items), p->states.count};
        EPI_APPEND(b->cx, p->states, i);
    }
    for (int i = 0; i < system->guards.count; i++) {
        const epi_system_guard *g = &system->guards.items[i];
        epi_part *p = part_for(b, b->groups[g->input] ? g->input : g->level);
        EPI_APPEND(b->cx, p->guards, i);
    }
    for (int i = 0; i < system->outputs.count; i++) {
        if (!epi_tape_at(system->tape, system->outputs.items[i])->varies) continue;
        epi_part *p = part_for(b, system->outputs.items[i]);
        EPI_APPEND(b->cx, p->outputs, system->outputs.items[i]);
    }
}

/* Recipes */

static int add_node(builder *b, epi_part *p, epi_term term, node made) {
    EPI_APPEND(b->cx, b->form.recipe, made);
    EPI_APPEND(b->cx, p->terms, term);
    if (made.op == EPI_OP_HELD) EPI_APPEND(b->cx, p->inputs, term);
    b->users[term] = (int)(p - b->made.parts.items) + 1;
    return b->nodes[term] = p->terms.count;
}

/* A constant is an input too, unless a solver would make something of its value. */
static int add_constant(builder *b, epi_part *p, epi_term term, epi_opcode user) {
    const double value = epi_tape_at(b->system->tape, term)->value;
    const bool matters = value == 0 || isnan(value) || user == EPI_OP_POW || user == EPI_OP_FMOD;
    return add_node(b, p, term, matters ? (node){value, EPI_OP_CONSTANT} : (node){0, EPI_OP_HELD});
}

static bool is_ready(const builder *b, const epi_part *p, epi_term term) {
    return !term || b->users[term] == p - b->made.parts.items + 1 ||
           epi_tape_at(b->system->tape, term)->op == EPI_OP_CONSTANT;
}

static int node_of(builder *b, epi_part *p, epi_term term, epi_opcode user) {
    if (term && epi_tape_at(b->system->tape, term)->op == EPI_OP_CONSTANT)
        return add_constant(b, p, term, user);
    return b->nodes[term];
}

/* Operands first, so that parts which are built alike get the same recipe. */
static int add_cone(builder *b, epi_part *p, epi_term root) {
    if (!is_ready(b, p, root)) EPI_APPEND(b->cx, b->stack, root);
    while (b->stack.count) {
        const epi_term term = b->stack.items[b->stack.count - 1];
        const epi_tape_node *own = epi_tape_at(b->system->tape, term);
        int k = own->varies ? 0 : 3;
        while (k < 3 && is_ready(b, p, own->operands[k])) k++;
        if (k < 3) {
            EPI_APPEND(b->cx, b->stack, own->operands[k]);
            continue;
        }
        node made = {.op = own->varies ? own->op : EPI_OP_HELD};
        for (k = 0; own->varies && k < 3; k++)
            made.operands[k] = node_of(b, p, own->operands[k], own->op);
        made.flags = own->varies && b->system->jumps[term];
        add_node(b, p, term, made);
        b->stack.count--;
    }
    return node_of(b, p, root, EPI_OP_ADD);
}

static void add_root(builder *b, epi_part *p, epi_term first, epi_term second, unsigned flags) {
    node root = {.op = ROOT, .flags = (int32_t)flags};
    root.operands[0] = add_cone(b, p, first);
    root.operands[1] = add_cone(b, p, second);
    add_node(b, p, 0, root);
    b->nodes[0] = 0;
}

static void write_recipe(builder *b, epi_part *p) {
    const epi_system *system = b->system;
    b->form.recipe.count = 0;
    for (int i = 0; i < p->states.count; i++) {
        const epi_system_state *s = &system->states.items[p->states.items[i]];
        add_node(b, p, s->state, (node){s->nominal, EPI_OP_STATE});
    }
    for (int i = 0; i < p->states.count; i++)
        add_root(b, p, system->states.items[p->states.items[i]].rate, 0, 0);
    for (int i = 0; i < p->guards.count; i++) {
        const epi_system_guard *g = &system->guards.items[p->guards.items[i]];
        add_root(b, p, g->input, g->level, g->from);
    }
    for (int i = 0; i < p->outputs.count; i++) add_root(b, p, p->outputs.items[i], 0, 0);
    b->form.hash = (uint64_t)p->guards.count;
    for (const node *n = b->form.recipe.items; n < b->form.recipe.items + b->form.recipe.count;
         n++) {
        const uint64_t words[] = {epi_bits_of(n->value), n->op,          n->operands[0],
                                  n->operands[1],        n->operands[2], n->flags};
        for (int k = 0; k < EPI_COUNT(words); k++)
            b->form.hash =
                (b->form.hash ^ b->form.hash >> 29 ^ words[k]) * UINT64_C(0x9e3779b97f4a7c15);
    }
}

/* Forms */

static void take_root(epi_ctx *cx, epi_system *system, const epi_part *p, int index,
                      const epi_term *terms, unsigned from) {
    if (index < p->states.count)
        system->states.items[index].rate = terms[0];
    else if (system->guards.count < p->guards.count)
        EPI_APPEND(cx, system->guards, (epi_system_guard){terms[0], terms[1], from});
    else
        EPI_APPEND(cx, system->outputs, terms[0]);
}

static int degree_of_term(const epi_tape *tape, epi_term term, const int *degrees) {
    const epi_tape_node *n = epi_tape_at(tape, term);
    const int a = degrees[n->operands[0]], b = degrees[n->operands[1]], c = degrees[n->operands[2]];
    if (!n->varies) return 0;
    switch (n->op) {
    case EPI_OP_STATE: return degrees[term];
    case EPI_OP_TIME: return 1;
    case EPI_OP_ADD:
    case EPI_OP_SUBTRACT: return a > b ? a : b;
    case EPI_OP_MULTIPLY: return a + b < EPI_NO_DEGREE ? a + b : EPI_NO_DEGREE;
    case EPI_OP_DIVIDE: return b ? EPI_NO_DEGREE : a;
    case EPI_OP_SELECT: return a ? EPI_NO_DEGREE : b > c ? b : c;
    default: return EPI_NO_DEGREE;
    }
}

/* Each round raises the degrees of the states to what their rates call for. */
static int degree_of_system(epi_ctx *cx, const epi_system *system) {
    int *degrees = EPI_NEW(cx, int, epi_tape_size(system->tape)), most = 0;
    for (int i = 0; i < system->states.count; i++) degrees[system->states.items[i].state] = 1;
    for (int round = 0; round < EPI_NO_DEGREE; round++) {
        for (epi_term term = 1; term < epi_tape_size(system->tape); term++)
            degrees[term] = degree_of_term(system->tape, term, degrees);
        for (int i = 0; i < system->states.count; i++) {
            const int degree = degrees[system->states.items[i].rate] + 1;
            if (degree >= EPI_NO_DEGREE) return EPI_NO_DEGREE;
            degrees[system->states.items[i].state] = degree;
            if (degree > most) most = degree;
        }
    }
    return most;
}

static epi_form *new_form(builder *b, const epi_part *p) {
    epi_ctx *cx = b->cx;
    epi_form *f = EPI_NEW(cx, epi_form, 1);
    *f = b->form;
    b->form = (epi_form){0};
    epi_tape *tape = f->system.tape = epi_tape_new(cx);
    epi_term *terms = EPI_NEW(cx, epi_term, f->recipe.count + 1);
    for (int i = 0, roots = 0; i < f->recipe.count; i++) {
        const node *n = &f->recipe.items[i];
        const epi_term x[] = {terms[n->operands[0]], terms[n->operands[1]], terms[n->operands[2]]};
        if (n->op == ROOT)
            take_root(cx, &f->system, p, roots++, x, (unsigned)n->flags);
        else if (n->op == EPI_OP_CONSTANT)
            terms[i + 1] = epi_tape_constant(tape, n->value);
        else if (n->op == EPI_OP_STATE)
            terms[i + 1] = epi_system_add_state(cx, &f->system, NULL)->state;
        else if (epi_op_is_leaf(n->op))
            terms[i + 1] = epi_tape_leaf(tape, n->op);
        else
            terms[i + 1] = epi_tape_op(tape, n->op, x[0], x[1], x[2]);
        if (n->op == EPI_OP_STATE) f->system.states.items[i].nominal = n->value;
        f->has_time |= n->op == EPI_OP_TIME;
    }
    f->degree = degree_of_system(cx, &f->system);
    f->varies = f->has_time || p->states.count;
    f->system.registers = f->registers = epi_tape_seal(tape);
    f->system.jumps = EPI_NEW(cx, bool, epi_tape_size(tape));
    f->nodes = EPI_NEW(cx, int, epi_tape_size(tape));
    for (int i = 0; i < f->recipe.count; i++) {
        const epi_term term = terms[i + 1];
        if (!term) continue;
        f->nodes[term] = i;
        f->system.jumps[term] |= f->recipe.items[i].flags;
        if (f->recipe.items[i].op == EPI_OP_HELD)
            EPI_APPEND(cx, f->input_places, epi_tape_register(tape, term));
    }
    return f;
}

static bool is_same(const epi_form *a, const epi_form *b) {
    return a->hash == b->hash && a->recipe.count == b->recipe.count &&
           !memcmp(a->recipe.items, b->recipe.items, (size_t)a->recipe.count * sizeof(node));
}

static void describe(builder *b, epi_part *p) {
    write_recipe(b, p);
    b->made.fingerprint = b->made.fingerprint * 31 + b->form.hash;
    while (p->form < b->made.forms.count && !is_same(b->made.forms.items[p->form], &b->form))
        p->form++;
    if (p->form == b->made.forms.count) {
        epi_form *form = new_form(b, p);
        EPI_APPEND(b->cx, b->made.forms, form);
    }
    const epi_term *cone;
    for (int i = epi_tape_cone(b->system->tape, p->inputs.items, p->inputs.count, &cone); i-- > 0;)
        if (epi_tape_at(b->system->tape, cone[i])->op == EPI_OP_HELD)
            EPI_APPEND(b->cx, b->made.readers[cone[i]], (int)(p - b->made.parts.items));
}

epi_partition epi_partition_of(epi_ctx *cx, const epi_system *system) {
    const int size = epi_tape_size(system->tape);
    builder b = {cx,
                 system,
                 {.places = EPI_NEW(cx, struct epi_place, system->states.count),
                  .readers = EPI_NEW(cx, epi_ints, size)},
                 group_terms(cx, system),
                 EPI_NEW(cx, int, size),
                 EPI_NEW(cx, int, size),
                 EPI_NEW(cx, int, size)};
    share_out(&b);
    for (int i = 0; i < b.made.parts.count; i++) describe(&b, &b.made.parts.items[i]);
    return b.made;
}
