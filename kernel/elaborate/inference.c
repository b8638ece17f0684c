/* Finds the least types that satisfy a set of constraints, and explains a conflict. */
#include "kernel/elaborate/stages.h"

enum { MOST_RAISES = 100, LONGEST_TRAIL = 8 };

/* target ≥ what `rule` gives, or else the type of `source`. */
typedef struct epi_constraint {
    epi_typevar *target, *source;
    epi_type_rule *rule;
    void *user;
    const epi_site *site;
    const epi_type *offered;
    bool queued; /* or failed, which keeps it from being queued again */
    struct epi_constraint *next_queued, *next_check;
} constraint;

struct epi_type_reader {
    constraint *constraint;
    struct epi_type_reader *next;
};

struct epi_inference {
    constraint *first_queued, *last_queued;
    constraint *running;
    constraint *checks, **checks_end; /* those whose target is declared */
};

void epi_inference_init(epi_elab *e) {
    e->inference = EPI_SCRATCH(e, struct epi_inference, 1);
    e->inference->checks_end = &e->inference->checks;
}

static void enqueue(struct epi_inference *in, constraint *c) {
    if (c->queued) return;
    c->queued = true;
    c->next_queued = NULL;
    *(in->first_queued ? &in->last_queued->next_queued : &in->first_queued) = c;
    in->last_queued = c;
}

static void add_reader(epi_elab *e, epi_typevar *variable, constraint *c) {
    if (variable->declared || (variable->readers && variable->readers->constraint == c)) return;
    struct epi_type_reader *reader = EPI_SCRATCH(e, struct epi_type_reader, 1);
    *reader = (struct epi_type_reader){c, variable->readers};
    variable->readers = reader;
}

const epi_type *epi_elab_type(epi_elab *e, epi_typevar *variable) {
    if (e->inference && e->inference->running) add_reader(e, variable, e->inference->running);
    return variable->type ? variable->type : epi_type_basic(EPI_UNKNOWN);
}

/* Stating constraints */

void epi_type_derive(epi_elab *e, epi_typevar *target, epi_typevar *source, epi_type_rule *rule,
                     void *user) {
    constraint *c = EPI_SCRATCH(e, constraint, 1);
    *c = (constraint){target, source, rule, user, e->cx->site};
    target->type = epi_elab_type(e, target);
    if (source) add_reader(e, source, c);
    enqueue(e->inference, c);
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

static void run_rule(epi_elab *e, void *arg) {
    constraint *c = arg;
    c->offered = c->rule(e, c->user);
}

static bool find_offer(epi_elab *e, constraint *c) {
    if (!c->rule) {
        c->offered = epi_elab_type(e, c->source);
        return true;
    }
    e->inference->running = c;
    const bool ok = epi_attempt(e, c->site, run_rule, c);
    e->inference->running = NULL;
    return ok;
}

static void raise_target(epi_elab *e, constraint *c) {
    epi_typevar *target = c->target;
    if (c->offered == target->type || epi_type_fits(c->offered, target->type)) return;
    if (++target->raises == MOST_RAISES) {
        epi_complain(e, EPI_FAULT_MODEL, site_of(c),
                     "this type grows without end: a feedback loop nests it deeper on each turn");
        e->inference->first_queued = e->inference->checks = NULL;
        return;
    }
    target->type = epi_type_lub(e->cx, target->type, c->offered);
    target->cause = c;
    for (const struct epi_type_reader *r = target->readers; r; r = r->next)
        enqueue(e->inference, r->constraint);
}

static void add_trail(epi_text *text, const constraint *c) {
    epi_ctx *cx = text->cx;
    const epi_node *last = c->target->node;
    for (int shown = 0; c && c->source; c = c->source->cause) {
        const epi_typevar *source = c->source;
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
    const constraint *cause = c->source ? c->source->cause : NULL;
    const epi_node *given = cause && cause->source ? cause->source->node : NULL;
    if (!given || given->kind != EPI_PROPERTY || given->slot < 0) return true;
    return !epi_node_member(epi_node_parent(given), EPI_PORT, "trigger") ||
           !has_fraction(e->model->params.items[given->slot].value);
}

static void check(epi_elab *e, const constraint *c) {
    epi_typevar *target = c->target;
    if (target->cause || epi_type_fits(c->offered, target->type) || may_be_whole(e, c)) return;
    target->cause = (constraint *)c;
    epi_text trail = {.cx = e->cx};
    add_trail(&trail, c);
    epi_complain(e, EPI_FAULT_MODEL, site_of(c),
                 "type conflict: this takes %s, but gets %s, which does not convert to it%s",
                 epi_type_print(e->cx, target->type), epi_type_print(e->cx, c->offered),
                 epi_text_chars(&trail));
}

void epi_solve_types(epi_elab *e) {
    struct epi_inference *in = e->inference;
    while (in->first_queued) {
        constraint *c = in->first_queued;
        in->first_queued = c->next_queued;
        const bool is_new = !c->offered;
        if (!find_offer(e, c)) continue;
        c->queued = false;
        if (!c->target->declared) {
            raise_target(e, c);
        } else if (is_new) {
            *in->checks_end = c;
            in->checks_end = &c->next_check;
        }
    }
    for (const constraint *c = in->checks; c; c = c->next_check) check(e, c);
}
