/* The state that a trace reads and writes. */
#include "kernel/trace/tracer.h"

#include "kernel/lower/symbolic.h"
#include "kernel/tape/graph.h"

#include <string.h>

static const epi_symbolic unknown = {EPI_UNKNOWN};

/* A new cell has an unknown value. */
static epi_cell *cell_at(epi_tracer *t, epi_load load) {
    const char *name = load.type == EPI_FIELD_ITEM   ? epi_format(t->l.cx, "%d", load.index)
                       : load.type == EPI_FIELD_NOTE ? "note"
                                                     : "";
    epi_cell *cell = epi_table_get(&t->cells_by_address, load.address, name);
    if (cell) return cell;
    cell = EPI_NEW(t->l.cx, epi_cell, 1);
    *cell = (epi_cell){load, unknown, unknown};
    epi_table_put(t->l.cx, &t->cells_by_address, load.address, name, cell);
    EPI_APPEND(t->l.cx, t->cells, cell);
    return cell;
}

static epi_term number_in(epi_tracer *t, epi_cell *cell) {
    if (cell->value.kind == EPI_UNKNOWN)
        cell->value = cell->stored = epi_trace_real(epi_tracer_load(t, cell->load));
    return cell->value.term;
}

static void write(epi_tracer *t, epi_cell *cell, epi_symbolic w) {
    t->is_spoilt |= !epi_trace_is_token(&t->l, w);
    cell->value = w;
    cell->writer = t->rank;
}

/* The director's own tape */

static epi_term import(epi_tracer *t, epi_term term) {
    double constant;
    if (epi_tape_is_constant(t->base->tape, term, &constant))
        return epi_trace_number(&t->l, constant);
    const int place = epi_tape_register(t->base->tape, term);
    return number_in(t, cell_at(t, (epi_load){t->scene.registers->values + place,
                                              EPI_FIELD_REGISTER, .index = place}));
}

/* A choice that is left to epi_updater_route has no register of its own. */
static epi_term import_routed(epi_tracer *t, epi_term term) {
    const epi_tape_node *node = epi_tape_at(t->base->tape, term);
    const epi_term *x = node->operands;
    if (node->op != EPI_OP_SELECT || epi_tape_at(t->base->tape, x[0])->varies)
        return import(t, term);
    const epi_term condition = import(t, x[0]), a = import(t, x[1]), b = import(t, x[2]);
    return epi_tape_op(t->l.tape, EPI_OP_SELECT, condition, a, b);
}

epi_symbolic epi_tracer_import(epi_tracer *t, epi_symbolic w) {
    if (!w.array) return (epi_symbolic){w.kind, w.term ? import(t, w.term) : 0};
    epi_symbolic *known = epi_trace_note(&t->l, w.array);
    if (known->array) return *known;
    epi_symbolic *items = EPI_NEW(t->l.cx, epi_symbolic, w.array->count);
    for (int i = 0; i < w.array->count; i++)
        items[i] = epi_tracer_import(t, epi_symbolic_element(w, i));
    return *known = epi_symbolic_gather(t->l.tape, items, w.array->count, w.array->columns);
}

epi_term epi_tracer_lag(epi_tracer *t, const epi_actor *clock_owner) {
    epi_lowering *l = &t->l;
    epi_term lag = epi_trace_number(l, 0);
    for (const epi_actor *a = clock_owner; a != l->director; a = a->parent)
        lag =
            epi_trace_op(l, EPI_OP_ADD, lag,
                         epi_trace_op(l, EPI_OP_SUBTRACT,
                                      epi_trace_get(l, EPI_FIELD_TIME, &a->inside->outer_anchor),
                                      epi_trace_get(l, EPI_FIELD_TIME, &a->inside->local_anchor)));
    return lag;
}

/* Members */

epi_term epi_trace_get(epi_lowering *l, epi_field type, const void *member) {
    return number_in(l->tracer, cell_at(l->tracer, (epi_load){member, (uint8_t)type}));
}

/* Knowing it spares the store of the same value. */
int64_t epi_trace_fixed(epi_lowering *l, epi_field type, const void *member) {
    epi_cell *cell = cell_at(l->tracer, (epi_load){member, (uint8_t)type});
    const int64_t value = epi_trace_fix(l, number_in(l->tracer, cell));
    const epi_symbolic known = epi_trace_real(epi_trace_number(l, (double)value));
    if (epi_symbolic_is_same(cell->stored, cell->value)) cell->stored = known;
    cell->value = known;
    return value;
}

void epi_trace_set(epi_lowering *l, epi_field type, void *member, epi_term x) {
    write(l->tracer, cell_at(l->tracer, (epi_load){member, (uint8_t)type}), epi_trace_real(x));
}

epi_term epi_trace_peek(epi_lowering *l, epi_peek *peek, epi_actor *a, int index) {
    const epi_reaction *r = &l->tracer->reaction;
    for (int i = 0; i < r->loads.count; i++) {
        const epi_load *load = &r->loads.items[i];
        if (load->peek == peek && load->address == a && load->index == index) return load->place;
    }
    return epi_tracer_load(l->tracer, (epi_load){a, EPI_FIELD_PEEK, .index = index, .peek = peek});
}

epi_symbolic *epi_trace_note(epi_lowering *l, const void *key) {
    epi_cell *cell = cell_at(l->tracer, (epi_load){key, EPI_FIELD_NOTE});
    if (cell->value.kind == EPI_UNKNOWN) cell->value = (epi_symbolic){EPI_ABSENT};
    return &cell->value;
}

/* Tokens */

static bool is_scalar(epi_kind kind) {
    return kind == EPI_ABSENT || kind == EPI_BOOL || kind == EPI_INT || kind == EPI_DOUBLE;
}

static epi_symbolic token_in(epi_tracer *t, epi_cell *cell, epi_kind kind) {
    if (cell->value.kind != EPI_UNKNOWN || !is_scalar(kind)) return cell->value;
    cell->load.kind = (uint8_t)kind;
    const epi_term term = cell->leaf ? import(t, cell->leaf) : epi_tracer_load(t, cell->load);
    return cell->value = cell->stored = (epi_symbolic){kind, kind == EPI_ABSENT ? 0 : term};
}

static epi_cell *token_cell(epi_tracer *t, const epi_value *token) {
    epi_cell *cell = cell_at(t, (epi_load){token, EPI_FIELD_TOKEN});
    cell->leaf = epi_lowered_leaf(t->base, token);
    return cell;
}

/* Another child might commit before an assignment of the same microstep, or after. */
static void note_use(epi_tracer *t, epi_cell *cell) {
    if (cell->used_at != 1 + t->microstep) {
        cell->used_at = 1 + t->microstep;
        cell->user = t->rank;
        cell->is_assigned = false;
    }
    if (cell->user != t->rank) cell->user = -1;
    t->is_spoilt |= cell->is_assigned && cell->user < 0;
}

epi_symbolic epi_tracer_token(epi_tracer *t, const epi_value *token) {
    const epi_symbolic *elements = epi_table_get(&t->base->leaves, token, "elements");
    if (elements) return epi_tracer_import(t, *elements);
    epi_cell *cell = token_cell(t, token);
    note_use(t, cell);
    return token_in(t, cell, token->kind);
}

void epi_trace_hold(epi_lowering *l, epi_value *token, epi_symbolic w) {
    epi_cell *cell = token_cell(l->tracer, token);
    const epi_kind was = token_in(l->tracer, cell, token->kind).kind;
    l->tracer->is_spoilt |= was == EPI_UNKNOWN || (cell->leaf && was != w.kind);
    write(l->tracer, cell, w);
}

static epi_cell *item_cell(epi_lowering *l, const epi_list *list, int index) {
    return cell_at(l->tracer, (epi_load){list, EPI_FIELD_ITEM, .index = index});
}

epi_symbolic epi_trace_item(epi_lowering *l, const epi_list *list, int index) {
    return token_in(l->tracer, item_cell(l, list, index), epi_list_token(list, index)->kind);
}

void epi_trace_set_item(epi_lowering *l, epi_list *list, int index, epi_symbolic w) {
    write(l->tracer, item_cell(l, list, index), w);
}

bool epi_trace_slide(epi_lowering *l, epi_list *list, epi_symbolic w, int length) {
    if (epi_trace_fixed(l, EPI_FIELD_INT32, &list->count) != length) return false;
    for (int i = 0; l->second_pass && i < length; i++)
        epi_trace_set_item(l, list, i, i + 1 < length ? epi_trace_item(l, list, i + 1) : w);
    return true;
}

/* Continuous states and watches */

static epi_cell *state_cell(epi_tracer *t, int index) {
    const epi_lowered_variable *v = &t->base->variables.items[index];
    epi_cell *cell = cell_at(t, (epi_load){v->variable, EPI_FIELD_DOUBLE});
    if (!cell->state) cell->value = cell->stored = epi_trace_real(import(t, v->state));
    cell->state = 1 + index;
    return cell;
}

epi_term epi_tracer_state(epi_tracer *t, int index) { return state_cell(t, index)->value.term; }

/* The actor's own copy is written too, which counts if it is not active when it next wakes. */
void epi_trace_set_state(epi_lowering *l, epi_variable *variable, epi_term x) {
    epi_cell *cell = state_cell(l->tracer, epi_lowered_index(l, variable));
    if (x == cell->value.term) cell->stored = unknown;
    write(l->tracer, cell, epi_trace_real(x));
}

/* Unless registers are computed on demand, the commit of the step puts the input there. */
epi_term epi_trace_watch(epi_lowering *l, const epi_watch *watch, epi_term input) {
    epi_tracer *t = l->tracer;
    const epi_lowered_child *child = t->base->children[t->rank];
    for (int i = 0; i < child->watchers.count; i++) {
        if (child->watchers.items[i].watch != watch) continue;
        epi_cell *cell = cell_at(t, (epi_load){&t->previous[i], EPI_FIELD_DOUBLE});
        if (cell->value.kind == EPI_UNKNOWN) {
            const epi_symbolic seen =
                epi_trace_real(import_routed(t, child->watchers.items[i].input));
            cell->value = t->microstep || !t->knows_previous
                              ? seen
                              : epi_trace_real(epi_tracer_load(t, cell->load));
            if (!t->scene.registers->on_demand) cell->stored = seen;
        }
        const epi_term previous = cell->value.term;
        write(t, cell, epi_trace_real(input));
        return previous;
    }
    t->is_spoilt = true;
    return epi_trace_number(l, NAN);
}

/* Parameters */

static void count_assignment(const epi_effect *effect, double value, epi_time now) {
    ((epi_run *)effect->target)->assignments++;
}

static bool is_clock_param(const epi_run *run, int index) {
    const epi_node *node = run->model->params.items[index].node;
    while (node && node->kind != EPI_ENTITY) node = epi_node_parent(node);
    const epi_unit *unit = node && node->slot >= 0 ? run->actors[node->slot].unit : NULL;
    return unit &&
           (index == unit->rate_param || index == unit->start_param || index == unit->stop_param);
}

static bool is_within(const epi_actor *a, const epi_actor *composite) {
    while (a && a != composite) a = a->parent;
    return a;
}

static bool tell_owner(epi_lowering *l, epi_actor *owner, int param) {
    const epi_tracing *tracing = owner->def->tracing;
    if (!owner->def->changed) return !owner->inside;
    if (!tracing || !tracing->changed || !is_within(owner, l->director->children[l->tracer->rank]))
        return false;
    epi_actor *outer = epi_lower_as(l, owner);
    const bool is_told = tracing->changed(l, owner, param - owner->unit->first_param);
    epi_lower_as(l, outer);
    return is_told;
}

static void set_param(epi_lowering *l, int param, epi_symbolic w) {
    epi_tracer *t = l->tracer;
    epi_run *run = l->director->run;
    const epi_param *p = &run->model->params.items[param];
    epi_value *token = &run->params[param];
    epi_cell *cell = token_cell(t, token);
    note_use(t, cell);
    cell->is_assigned = true;
    t->is_spoilt |= p->followers.count || (p->def && (p->def->flags || p->def->choices)) ||
                    cell->user < 0 || is_clock_param(run, param);
    t->has_shared_change |= !epi_lowered_is_own(t->base, token, t->rank);
    epi_trace_hold(l, token, p->type.declared ? epi_symbolic_convert(w, p->type.type) : w);
    epi_trace_effect(l, (epi_effect){count_assignment, run}, 0);
    if (p->owner >= 0 && !tell_owner(l, &run->actors[p->owner], param)) t->is_spoilt = true;
}

void epi_trace_assign(epi_lowering *l, int param, epi_symbolic w) {
    l->tracer->is_spoilt |= epi_lower_held(l, &l->director->run->beneath[param]).kind != EPI_ABSENT;
    epi_trace_set(l, EPI_FIELD_BOOL, &l->director->run->pinned[param], epi_trace_number(l, 1));
    set_param(l, param, w);
}

void epi_trace_update(epi_lowering *l, const epi_actor *a, int port) {
    const epi_symbolic w = epi_lower_in(l, port, 0);
    const int param = a->unit->ports[port].param;
    if (epi_symbolic_is_absent(w)) return;
    l->tracer->is_spoilt |= epi_lower_held(l, &a->run->beneath[param]).kind <= EPI_UNKNOWN;
    set_param(l, param, w);
}

/* Assumptions */

bool epi_tracer_breaks_assumption(const epi_tracer *t, const epi_cell *cell, int rank) {
    const epi_lowered_child *child = t->base->children[rank];
    const bool is_token = cell->load.type == EPI_FIELD_TOKEN;
    const size_t kept =
        is_token && cell->value.kind == cell->stored.kind ? offsetof(epi_value, integer) : 0;
    const uintptr_t first = (uintptr_t)cell->load.address + kept;
    const size_t size = is_token                             ? sizeof(epi_value) - kept
                        : cell->load.type == EPI_FIELD_BOOL  ? sizeof(bool)
                        : cell->load.type == EPI_FIELD_INT32 ? sizeof(int32_t)
                                                             : sizeof(double);
    for (int i = 0; i < child->assumptions.count; i++) {
        const epi_assumption *a = &child->assumptions.items[i];
        if ((uintptr_t)a->bytes < first + size && first < (uintptr_t)a->bytes + a->size)
            return true;
    }
    return false;
}
