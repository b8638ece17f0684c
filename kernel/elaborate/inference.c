/* Finds the least types that satisfy a set of constraints, and explains a conflict. */
#include "kernel/elaborate/stages.h"

#include "kernel/base/bitset.h"

enum { MOST_RAISES = 100, LONGEST_TRAIL = 8 };
/* As many as a variable has bits for. */
enum { MOST_CONSTRAINTS = (1 << 25) - 1, MOST_READERS = (1 << 29) - 1 };

/* target ≥ what `rule` gives, or else the type of `source`. With no target, `user` is a port whose
 * type that is, and the targets are those that it sends to. */
typedef struct {
    epi_typevar *target, *source;
    epi_type_rule *rule;
    void *user;
    const epi_site *site;
    const epi_type *offered;
    bool has_failed;
    int number; /* from 1; while it is set aside, that of its unit */
} constraint;

typedef struct {
    int constraint;
    int next; /* from 1, as a variable's first is */
} reader;

/* The vectors are in the scratch arena. */
struct epi_inference {
    EPI_VECTOR(constraint *) constraints, aside;
    int taken_up;
    EPI_VECTOR(reader) readers;
    epi_bitset queued;
    int running; /* from 1 */
    bool has_diverged;
};

void epi_inference_init(epi_elab *e) { e->inference = EPI_SCRATCH(e, struct epi_inference, 1); }

static void check_count(epi_elab *e, int count, int most) {
    if (count >= most) epi_raise(e->cx, "the model has too many ports to infer their types");
}

static void add_reader(epi_elab *e, epi_typevar *variable, int index) {
    struct epi_inference *in = e->inference;
    if (variable->declared ||
        (variable->readers && in->readers.items[variable->readers - 1].constraint == index))
        return;
    check_count(e, in->readers.count, MOST_READERS);
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    EPI_APPEND(e->cx, in->readers, (reader){index, variable->readers});
    epi_use_arena(e->cx, arena);
    variable->readers = in->readers.count;
}

const epi_type *epi_elab_type(epi_elab *e, epi_typevar *variable) {
    if (e->inference && e->inference->running) add_reader(e, variable, e->inference->running - 1);
    return variable->type ? variable->type : epi_type_basic(EPI_UNKNOWN);
}

/* Stating constraints */

void epi_type_derive(epi_elab *e, epi_typevar *target, epi_typevar *source, epi_type_rule *rule,
                     void *user) {
    struct epi_inference *in = e->inference;
    if (target) target->type = epi_elab_type(e, target);
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    constraint *c = epi_alloc(e->cx, sizeof *c);
    *c = (constraint){target, source, rule, user, e->cx->site};
    EPI_APPEND(e->cx, in->constraints, c);
    epi_use_arena(e->cx, arena);
}

void epi_inference_set_aside(epi_elab *e, int unit) {
    struct epi_inference *in = e->inference;
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    for (int i = 0; i < in->constraints.count; i++) {
        in->constraints.items[i]->number = unit;
        EPI_APPEND(e->cx, in->aside, in->constraints.items[i]);
    }
    in->constraints.count = 0;
    epi_use_arena(e->cx, arena);
}

void epi_inference_take_up(epi_elab *e, int unit) {
    struct epi_inference *in = e->inference;
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    for (; in->taken_up < in->aside.count && in->aside.items[in->taken_up]->number == unit;
         in->taken_up++)
        EPI_APPEND(e->cx, in->constraints, in->aside.items[in->taken_up]);
    epi_use_arena(e->cx, arena);
}

void epi_type_send(epi_elab *e, epi_port *port) {
    epi_type_derive(e, NULL, &port->type, NULL, port);
}

void epi_type_at_least(epi_elab *e, epi_typevar *target, epi_typevar *source) {
    target->constrained = source->constrained = true;
    epi_type_derive(e, target, source, NULL, NULL);
}

void epi_type_at_least_rule(epi_elab *e, epi_typevar *target, epi_type_rule *rule, void *user) {
    target->constrained = true;
    epi_type_derive(e, target, NULL, rule, user);
}

void epi_type_declare(epi_elab *e, epi_typevar *target, const epi_type *type) {
    const epi_node *node = target->node;
    if (node && epi_type_attribute(node)) return;
    target->type = type;
    target->declared = type->kind != EPI_UNKNOWN;
    if (!node || node->kind != EPI_PROPERTY) return;
    epi_param *param = &e->model->params.items[node->slot];
    param->value = epi_param_check(e->cx, param, param->value);
}

/* Solving */

static const epi_site *site_of(const constraint *c) {
    return c->target->node ? &c->target->node->site : c->site;
}

/* The variable that last raised this one, or NULL. */
static const epi_typevar *cause_of(const epi_elab *e, const epi_typevar *variable) {
    return variable->cause ? e->inference->constraints.items[variable->cause - 1]->source : NULL;
}

static void run_rule(epi_elab *e, void *arg) {
    constraint *c = arg;
    c->offered = c->rule(e, c->user);
}

static bool find_offer(epi_elab *e, int index) {
    constraint *c = e->inference->constraints.items[index];
    if (!c->rule) {
        c->offered = epi_elab_type(e, c->source);
        return true;
    }
    e->inference->running = index + 1;
    c->has_failed = c->has_failed || !epi_attempt(e, c->site, run_rule, c);
    e->inference->running = 0;
    return !c->has_failed;
}

static void raise_target(epi_elab *e, const constraint *c) {
    struct epi_inference *in = e->inference;
    epi_typevar *target = c->target;
    if (target->declared || c->offered == target->type || epi_type_fits(c->offered, target->type))
        return;
    if (++target->raises == MOST_RAISES) {
        if (!in->has_diverged)
            epi_complain(
                e, EPI_FAULT_MODEL, site_of(c),
                "this type grows without end: a feedback loop nests it deeper on each turn");
        in->has_diverged = true;
        return;
    }
    target->type = epi_type_lub(e->cx, target->type, c->offered);
    target->cause = c->number;
    for (int r = target->readers; r; r = in->readers.items[r - 1].next)
        epi_bitset_add(&in->queued, in->readers.items[r - 1].constraint);
}

static void raise_destination(epi_elab *e, epi_port *destination, void *user) {
    constraint c = *(const constraint *)user;
    c.target = &destination->type;
    raise_target(e, &c);
}

static void add_trail(const epi_elab *e, epi_text *text, const constraint *c) {
    epi_ctx *cx = text->cx;
    const epi_node *last = c->target->node;
    int shown = 0;
    for (const epi_typevar *source = c->source; source; source = cause_of(e, source)) {
        if (shown++ == LONGEST_TRAIL) return;
        if (!source->node || source->node == last) continue;
        epi_text_printf(text, "\n  %s %s %s", epi_type_print(cx, source->type),
                        source->declared ? "is declared by" : "comes from",
                        epi_node_label(cx, source->node));
        last = source->node;
    }
}

static bool has_fraction(epi_value v) { return v.kind == EPI_DOUBLE && v.real != floor(v.real); }

/* In ordinary arithmetic a double will do for an integer, and the run checks that it is whole. A
 * source that is given a fraction to send can be refused now. */
static bool may_be_whole(epi_elab *e, const constraint *c) {
    const epi_node *target = c->target->node;
    if ((e->tree->dialect != EPI_DIALECT_PLAIN &&
         (!target || target->dialect != EPI_DIALECT_PLAIN)) ||
        !epi_type_may_fit(e->cx, c->offered, c->target->type))
        return false;
    const epi_typevar *cause = c->source ? cause_of(e, c->source) : NULL;
    const epi_node *given = cause ? cause->node : NULL;
    if (!given || given->kind != EPI_PROPERTY || given->slot < 0) return true;
    return !epi_node_member(epi_node_parent(given), EPI_PORT, "trigger") ||
           !has_fraction(e->model->params.items[given->slot].value);
}

static void check(epi_elab *e, const constraint *c) {
    epi_typevar *target = c->target;
    if (target->has_conflict || epi_type_fits(c->offered, target->type) || may_be_whole(e, c))
        return;
    target->has_conflict = true;
    target->cause = c->number;
    epi_text trail = {.cx = e->cx};
    add_trail(e, &trail, c);
    epi_complain(e, EPI_FAULT_MODEL, site_of(c),
                 "type conflict: this takes %s, but gets %s, which does not convert to it%s",
                 epi_type_print(e->cx, target->type), epi_type_print(e->cx, c->offered),
                 epi_text_chars(&trail));
}

static void apply(epi_elab *e, int index) {
    constraint *c = e->inference->constraints.items[index];
    epi_read_ahead(c, 2 * sizeof *c);
    epi_read_ahead(c->target ? c->target : c->source, EPI_UNIT_BYTES);
    /* Until its first turn it is queued anyway. */
    if (!c->offered && c->source) add_reader(e, c->source, index);
    c->number = index + 1;
    if (!find_offer(e, index)) return;
    if (c->target)
        raise_target(e, c);
    else if (c->offered->kind != EPI_UNKNOWN)
        epi_each_destination(e, c->user, raise_destination, c);
}

/* Each sweep takes the constraints in the order of their units, and so of memory. */
void epi_solve_types(epi_elab *e) {
    struct epi_inference *in = e->inference;
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    check_count(e, in->constraints.count, MOST_CONSTRAINTS);
    in->queued = epi_bitset_new(e->cx, in->constraints.count);
    epi_use_arena(e->cx, arena);
    for (int i = 0; i < in->constraints.count; i++) epi_bitset_add(&in->queued, i);
    while (epi_bitset_next(&in->queued, 0) >= 0)
        EPI_FOR_EACH_BIT (i, &in->queued) {
            epi_bitset_remove(&in->queued, i);
            apply(e, i);
            if (in->has_diverged) return;
        }
    for (int i = 0; i < in->constraints.count; i++) {
        const constraint *c = in->constraints.items[i];
        if (c->target && c->target->declared && c->offered) check(e, c);
    }
}
