/* Making a system: its cones, and who depends on what. */
#include "kernel/quantized/internal.h"
#include "kernel/tape/graph.h"

static const epi_solver *method_named(const char *name) {
    return epi_solver_named(name, 1 << EPI_SOLVES_QUANTIZED);
}

const epi_solver *epi_qss_method_of(const epi_actor *director) {
    const epi_solver *forced = method_named(director->run->model->solver);
    const epi_node *own = epi_node_member(director->unit->director_node, EPI_PROPERTY, "QSSSolver");
    if (forced || !own || !(own->flags & EPI_NODE_BUILT_IN)) return forced;
    epi_ctx *cx = director->cx;
    return method_named(epi_trim(cx, epi_chars(cx, director->run->params[own->slot])));
}

/* Returns the problem's guards, as terms of the smoothed tape. */
static epi_term *smooth_tape(epi_qss *s) {
    const epi_system *p = s->problem->system;
    s->smooth = epi_system_smooth(s->cx, p);

    const epi_term *frozen = s->smooth.frozen;
    epi_term *guards = EPI_NEW(s->cx, epi_term, p->guards.count);
    for (int i = 0; i < p->guards.count; i++) {
        const epi_system_guard g = p->guards.items[i];
        guards[i] = frozen[g.input];
        if (g.level)
            guards[i] = epi_tape_op(s->smooth.tape, EPI_OP_SUBTRACT, guards[i], frozen[g.level], 0);
    }
    s->time_slot = epi_tape_leaf(s->smooth.tape, EPI_OP_TIME);
    s->scratch = epi_tape_size(s->smooth.tape);
    return guards;
}

static void add_once(epi_ctx *cx, epi_ints *list, int item) {
    if (!list->count || list->items[list->count - 1] != item) EPI_APPEND(cx, *list, item);
}

static void join_audience(epi_qss *s, int slot, int item, bool is_guard) {
    if (!slot || slot >= s->scratch || epi_tape_at(s->smooth.tape, slot)->op != EPI_OP_HELD) return;
    if (!s->audiences[slot]) s->audiences[slot] = EPI_NEW(s->cx, epi_audience, 1);
    add_once(s->cx, is_guard ? &s->audiences[slot]->guards : &s->audiences[slot]->equations, item);
}

static void join_audiences(epi_qss *s, const epi_cone *cone, int item, bool is_guard) {
    join_audience(s, cone->result, item, is_guard);
    for (const epi_operation *i = cone->code; i < cone->code + cone->length; i++) {
        join_audience(s, i->a, item, is_guard);
        join_audience(s, i->b, item, is_guard);
        join_audience(s, i->c, item, is_guard);
    }
}

static void add_equation(epi_qss *s, int i, int *by_term) {
    const epi_quanta *quanta = &s->problem->quanta.items[i];
    const epi_term rate = s->problem->system->states.items[i].rate;
    epi_qss_node *node = &s->nodes[i];
    int slot;
    node->rate = epi_cone_compile(s, &s->smooth.frozen[rate], 1, &slot, by_term);
    node->absolute = quanta->absolute;
    node->relative = quanta->relative;
    node->is_followed = quanta->is_followed;
    for (int k = 0; k < node->rate.state_count; k++) {
        if (node->rate.states[k] == i)
            node->reads_itself = true;
        else
            EPI_APPEND(s->cx, s->nodes[node->rate.states[k]].readers, i);
    }
    join_audiences(s, &node->rate, i, false);
}

static void add_sentry(epi_qss *s, epi_term guard, const epi_switch *of_switch, int *by_term) {
    const int index = s->sentry_count++;
    const epi_term results[] = {guard, of_switch ? of_switch->needed : 0,
                                of_switch ? of_switch->live : 0};
    int slots[EPI_COUNT(results)];
    const epi_cone cone = epi_cone_compile(s, results, EPI_COUNT(results), slots, by_term);
    s->sentries[index] = (epi_sentry){cone, of_switch, slots[1], slots[2]};
    for (int k = 0; k < cone.state_count; k++)
        EPI_APPEND(s->cx, s->nodes[cone.states[k]].guards, index);
    join_audiences(s, &cone, index, true);
    join_audience(s, slots[1], index, true);
}

static int larger(int so_far, const epi_cone *cone) {
    return cone->state_count + cone->length > so_far ? cone->state_count + cone->length : so_far;
}

static void make_slots(epi_qss *s) {
    int widest = 0;
    for (int i = 0; i < s->count; i++) widest = larger(widest, &s->nodes[i].rate);
    for (int i = 0; i < s->sentry_count; i++) widest = larger(widest, &s->sentries[i].cone);
    s->slots = EPI_NEW(s->cx, epi_series, s->scratch + widest);
    s->degrees = EPI_NEW(s->cx, int8_t, widest);
    s->ranges = EPI_NEW(s->cx, epi_interval, widest);
    for (epi_term term = 1; term < s->scratch; term++)
        epi_tape_is_constant(s->smooth.tape, term, s->slots[term].c);
}

static void make_workspace(epi_qss *s) {
    s->agenda = epi_agenda_new(s->cx, s->count + s->sentry_count);
    s->dirty = epi_bitset_new(s->cx, s->sentry_count);
    s->doubted.items = EPI_NEW(s->cx, int, s->count);
    s->jumped.items = EPI_NEW(s->cx, int, s->count);
}

epi_qss *epi_qss_new(const epi_qss_problem *p) {
    epi_ctx *cx = p->director->cx;
    epi_qss *s = EPI_NEW(cx, epi_qss, 1);
    *s = (epi_qss){.problem = p, .cx = cx, .arena = cx->arena, .count = p->system->states.count};
    s->resolution = p->director->run->resolution;
    s->ticks_per_second = 1 / s->resolution;
    const epi_term *guards = smooth_tape(s);
    const epi_switch *switches = s->smooth.switches.items;

    int *by_term = EPI_NEW(cx, int, 2 * s->scratch);
    for (int i = 0; i < s->count; i++)
        by_term[s->smooth.frozen[p->system->states.items[i].state]] = i;
    s->audiences = EPI_NEW(cx, epi_audience *, s->scratch);
    s->nodes = EPI_NEW(cx, epi_qss_node, s->count);
    s->sentries = EPI_NEW(cx, epi_sentry, s->smooth.switches.count + p->system->guards.count);
    for (int i = 0; i < s->count; i++) add_equation(s, i, by_term);
    for (int i = 0; i < s->smooth.switches.count; i++)
        add_sentry(s, switches[i].guard, &switches[i], by_term);
    for (int i = 0; i < p->system->guards.count; i++) add_sentry(s, guards[i], NULL, by_term);
    if (p->rates) epi_qss_add_external(s);
    make_slots(s);
    make_workspace(s);
    return s;
}
