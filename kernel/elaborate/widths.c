/* Infers the widths of relations from single ports, and from ties between the sides of ports. */
#include "kernel/elaborate/netlist.h"

enum { WIDEST_PORT = 1 << 24 };

/* One side of a port is as wide as another, of the same port or of the same actor. */
typedef struct {
    epi_terminal *source, *target;
    epi_side *from, *to;
    bool mirrors; /* the previous tie is the same the other way round */
} tie;

typedef struct {
    const tie *tie;
    int next; /* for the same side, from 1 */
} watcher;

typedef struct {
    epi_elab *e;
    EPI_VECTOR(const tie *) ties;
    EPI_VECTOR(watcher) watchers;
    EPI_VECTOR(const tie *) pending;
    EPI_VECTOR(epi_side *) one_at_last;
    bool zero_counts; /* an unconnected port decides nothing while anything else can */
    int unknown;      /* buses */
    int search;
} inference;

static void fix(inference *w, epi_bus *bus, int width) {
    bus->width = width;
    w->unknown--;
    w->e->netlist->may_be_too_wide |= width > 1;
    for (int k = 0; k < bus->links.count; k++) {
        const epi_link *link = epi_link_at(bus, k);
        epi_side *side = epi_side_at(link->terminal, link->side);
        side->width += epi_link_width(link);
        side->unknown--;
        if (side->width > WIDEST_PORT)
            epi_raise_at(w->e->cx, EPI_FAULT_MODEL, &link->terminal->node->site,
                         "a port may have at most %d channels", WIDEST_PORT);
        for (int i = side->ties; i; i = w->watchers.items[i - 1].next) {
            const tie *t = w->watchers.items[i - 1].tie;
            if (!t->from->unknown && t->to->unknown) EPI_APPEND(w->e->cx, w->pending, t);
        }
    }
}

static void fix_unknown(inference *w, const epi_side *side, int width) {
    for (int i = 0; i < side->count; i++)
        if (side->links[i].bus->width == EPI_WIDTH_UNKNOWN) fix(w, side->links[i].bus, width);
}

static void apply(inference *w, const tie *t) {
    const int rest = t->from->width - t->to->width, unknown = t->to->unknown;
    if (t->from->unknown || !unknown || !(t->from->width || w->zero_counts)) return;
    if (rest >= 0 && (unknown == 1 || rest == 0))
        fix_unknown(w, t->to, rest);
    else if (rest == unknown)
        fix_unknown(w, t->to, 1);
}

static void propagate(inference *w) {
    for (int i = 0; i < w->pending.count; i++) apply(w, w->pending.items[i]);
    w->pending.count = 0;
}

/* Ties */

static void watch(inference *w, epi_side *side, const tie *t) {
    EPI_APPEND(w->e->cx, w->watchers, (watcher){t, side->ties});
    side->ties = w->watchers.count;
}

static void add_tie(inference *w, tie model) {
    tie *t = EPI_NEW(w->e->cx, tie, 1);
    *t = model;
    EPI_APPEND(w->e->cx, w->ties, t);
    watch(w, t->from, t);
    watch(w, t->to, t);
}

static void tie_both_ways(inference *w, tie t) {
    add_tie(w, t);
    add_tie(w, (tie){t.target, t.source, t.to, t.from, true});
}

typedef EPI_VECTOR(epi_clause) clauses;

static const clauses *clauses_of(epi_elab *e, const epi_class *def) {
    clauses *all = epi_table_get(&e->cache, def, "widths");
    if (all) return all;
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    all = EPI_NEW(e->cx, clauses, 1);
    epi_clause clause;
    for (const char *text = def->widths; epi_next_clause(e->cx, &text, &clause);)
        EPI_APPEND(e->cx, *all, clause);
    epi_table_put(e->cx, &e->cache, def, "widths", all);
    epi_use_arena(e->cx, arena);
    return all;
}

static epi_terminal *terminal_named(epi_elab *e, const epi_unit *unit, const char *name) {
    return epi_terminal_of(e, epi_node_member(unit->node, EPI_PORT, name));
}

static void add_class_ties(inference *w, const epi_unit *unit) {
    const clauses *all = clauses_of(w->e, unit->def);
    for (int i = 0; i < all->count; i++) {
        const epi_clause *clause = &all->items[i];
        epi_terminal *left = terminal_named(w->e, unit, clause->left);
        if (epi_same(clause->relation, "~")) {
            EPI_APPEND(w->e->cx, w->one_at_last, &left->outside);
            continue;
        }
        epi_terminal *right = terminal_named(w->e, unit, clause->right);
        const tie t = {right, left, &right->outside, &left->outside};
        (epi_same(clause->relation, "=") ? tie_both_ways : add_tie)(w, t);
    }
}

static void add_ties(inference *w) {
    const epi_elab *e = w->e;
    for (int i = 0; i < e->netlist->bridges.count; i++) {
        epi_terminal *t = e->netlist->bridges.items[i];
        tie_both_ways(w, (tie){t, t, &t->outside, t->inside});
    }
    for (int i = 0; i < e->model->units.count; i++)
        if (e->model->units.items[i]->def->widths) add_class_ties(w, e->model->units.items[i]);
}

/* What no rule decides */

/* Whether two ports of actors lie on the bus, or beyond the transparent ports on it. */
static bool joins_actors(inference *w, epi_bus *first) {
    EPI_VECTOR(epi_link) reached = {0};
    int actor_ports = 0;
    w->search++;
    EPI_APPEND(w->e->cx, reached, (epi_link){.bus = first});
    while (reached.count) {
        epi_bus *bus = reached.items[--reached.count].bus;
        if (bus->visit == w->search) continue;
        bus->visit = w->search;
        for (int k = 0; k < bus->links.count; k++) {
            const epi_link *link = bus->links.items[k];
            const epi_side *far = epi_side_at(link->terminal, !link->side);
            if (link->terminal->unit && ++actor_ports > 1) return true;
            for (int i = 0; !link->terminal->unit && i < far->count; i++)
                EPI_APPEND(w->e->cx, reached, far->links[i]);
        }
    }
    return false;
}

static void settle_the_rest(inference *w) {
    epi_elab *e = w->e;
    const bool ones = epi_elab_flag(e, e->tree, "_defaultInferredWidthTo1", false);
    for (int i = 0; w->unknown && i < e->netlist->buses.count; i++) {
        epi_bus *bus = &e->netlist->buses.items[i];
        if (bus->width == EPI_WIDTH_UNKNOWN && (ones || !joins_actors(w, bus))) fix(w, bus, ones);
    }
    propagate(w);
    for (int i = 0; w->unknown && i < e->netlist->buses.count; i++) {
        epi_bus *bus = &e->netlist->buses.items[i];
        if (bus->width != EPI_WIDTH_UNKNOWN) continue;
        epi_complain(e, EPI_FAULT_MODEL, &bus->relation->site,
                     "the width of this connection to %s cannot be inferred, as it joins only "
                     "multiports; give it a width",
                     epi_site_path(e->cx, &bus->links.items[0]->terminal->node->site));
        fix(w, bus, 1);
        propagate(w);
    }
}

/* Checks */

static bool is_inferred(const epi_side *side) {
    for (int i = 0; i < side->count; i++)
        if (!side->links[i].bus->given) return true;
    return false;
}

static void check_tie(epi_elab *e, const tie *t) {
    const int from = t->from->width, to = t->to->width;
    if (!from || !to || from == to || !is_inferred(t->to)) return;
    if (t->mirrors && is_inferred(t->from)) return;
    /* Ptolemy II lets the second of the channels inside lead nowhere. */
    if (t->source == t->target && t->target->outside.width == 1 &&
        t->target->node->dialect == EPI_DIALECT_PTOLEMY)
        return;
    if (t->source != t->target && epi_elab_flag(e, e->tree, "_checkWidthConstraints", true))
        epi_complain(e, EPI_FAULT_MODEL, &t->target->node->site,
                     "this port has width %d, but must be as wide as '%s', which has width %d", to,
                     t->source->node->site.name, from);
    if (t->source == t->target &&
        epi_elab_flag(e, e->tree, "_checkWidthConsistencyAtMultiports", true))
        epi_complain(e, EPI_FAULT_MODEL, &t->target->node->site,
                     "this port has width %d outside but %d inside; connect as many channels on "
                     "each side, or give the relations their widths",
                     t->target->outside.width, t->target->inside->width);
}

static void check_single(epi_elab *e, const epi_terminal *t, const epi_side *side) {
    if (t->flags & EPI_MULTI) return;
    if (side->width > 1)
        epi_complain(e, EPI_FAULT_MODEL, &t->node->site,
                     "this is not a multiport, but %d relations are linked to it", side->width);
    else if (side->count && side->links->bus->width > 1)
        epi_warn(
            e->cx, &t->node->site,
            "this is not a multiport, so it uses only the first of the %d channels of its relation",
            side->links->bus->width);
}

void epi_infer_widths(epi_elab *e) {
    epi_arena *arena = epi_use_arena(e->cx, &e->wiring);
    const struct epi_netlist *net = e->netlist;
    inference w = {e};
    epi_finish_buses(e);
    w.unknown = net->buses.count;
    add_ties(&w);
    for (int i = 0; i < net->buses.count; i++) {
        epi_bus *bus = &net->buses.items[i];
        epi_read_ahead(bus->links.items, 2 * (size_t)EPI_CACHE_LINE);
        epi_read_ahead(bus->links.items[0]->terminal, 3 * sizeof(epi_terminal));
        if (bus->given || bus->has_single_port) fix(&w, bus, bus->given ? bus->width : 1);
    }
    propagate(&w);
    w.zero_counts = true;
    for (int i = 0; i < w.ties.count; i++) {
        apply(&w, w.ties.items[i]);
        propagate(&w);
    }
    for (int i = 0; i < w.one_at_last.count; i++) {
        /* Ptolemy II gives each of several relations as many channels as there are of them. */
        fix_unknown(&w, w.one_at_last.items[i], w.one_at_last.items[i]->unknown);
        propagate(&w);
    }
    settle_the_rest(&w);
    epi_use_arena(e->cx, arena);

    for (int i = 0; i < w.ties.count; i++) check_tie(e, w.ties.items[i]);
    for (int i = 0; net->may_be_too_wide && i < net->terminals.count; i++) {
        const epi_terminal *t = epi_terminal_at(e, i);
        epi_read_ahead(t->outside.links, 2 * (size_t)EPI_CACHE_LINE);
        for (int side = EPI_OUTSIDE; side <= EPI_INSIDE; side++)
            check_single(e, t, epi_side_at(t, side));
    }
}
