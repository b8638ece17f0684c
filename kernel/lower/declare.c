/* What a `lower` hook can declare: leaves, assumptions, alarms, states, watches and clocks. */
#include "kernel/lower/lowering.h"
#include "kernel/lower/symbolic.h"
#include "kernel/tape/sums.h"
#include "kernel/trace/tracer.h"

static const epi_symbolic unknown = {EPI_UNKNOWN, 0};

static epi_term op(const epi_lowering *l, epi_opcode opcode, epi_term a, epi_term b) {
    return epi_tape_op(l->tape, opcode, a, b, 0);
}

static epi_term activity(const epi_lowering *l) {
    return l->active ? l->active : epi_tape_constant(l->tape, 1);
}

static epi_term while_active(const epi_lowering *l, epi_term term, double otherwise) {
    if (!l->active) return term;
    return epi_tape_op(l->tape, EPI_OP_SELECT, l->active, term,
                       epi_tape_constant(l->tape, otherwise));
}

/* Returns the term of a real symbolic value; for any other, the hook has declined. */
static epi_term real_term(epi_lowering *l, epi_symbolic w) {
    if (w.kind == EPI_DOUBLE || w.kind == EPI_INT) return w.term;
    l->declined = true;
    return epi_tape_constant(l->tape, 0);
}

typedef struct {
    epi_term term;
    int rank; /* of the one child that has asked for it, or -1 */
} leaf;

/* Both passes must get the same leaf. */
static epi_term leaf_for(epi_lowering *l, epi_holds_list *holds, const void *address,
                         epi_hold hold) {
    leaf *known = epi_table_get(&l->leaves, address, "");
    if (known && known->rank != l->rank) known->rank = -1;
    if (known) return known->term;
    known = EPI_NEW(l->cx, leaf, 1);
    hold.actor = l->actor;
    hold.term = epi_tape_leaf(l->tape, EPI_OP_HELD);
    *known = (leaf){hold.term, l->rank};
    epi_table_put(l->cx, &l->leaves, address, "", known);
    EPI_APPEND(l->cx, *holds, hold);
    return hold.term;
}

epi_term epi_lowered_leaf(const epi_lowering *l, const epi_value *token) {
    const leaf *known = epi_table_get(&l->leaves, token, "");
    return known ? known->term : 0;
}

bool epi_lowered_is_own(const epi_lowering *l, const epi_value *token, int rank) {
    const leaf *known = epi_table_get(&l->leaves, token, "");
    return !known || known->rank == rank;
}

static epi_symbolic hold_elements(epi_lowering *l, epi_holds_list *holds, const epi_value *token) {
    epi_symbolic *known = epi_table_get(&l->leaves, token, "elements");
    if (known) return *known;
    epi_term *terms;
    known = EPI_NEW(l->cx, epi_symbolic, 1);
    const bool is_record = token->kind == EPI_RECORD;
    *known = is_record ? epi_symbolic_constant(l->tape, *token)
                       : epi_symbolic_like(l->tape, *token, &terms);
    const int count = known->array ? known->array->count : 0;
    if (is_record) terms = EPI_NEW(l->cx, epi_term, count);
    for (int i = 0; i < count; i++) terms[i] = epi_tape_leaf(l->tape, EPI_OP_HELD);
    if (is_record && count) *known = epi_symbolic_with_terms(l->tape, *known, terms);
    for (int i = 0; i < count; i++)
        EPI_APPEND(l->cx, *holds,
                   (epi_hold){terms[i], token->kind, token, .array = known->array, .element = i,
                              .actor = l->actor});
    epi_table_put(l->cx, &l->leaves, token, "elements", known);
    return *known;
}

static bool read_element(const epi_hold *hold, double *value) {
    const epi_value v = epi_symbolic_part(hold->array, *hold->token, hold->element);
    *value = v.kind == EPI_DOUBLE ? v.real : (double)v.integer;
    return epi_is_present(v);
}

static epi_symbolic hold_token(epi_lowering *l, epi_holds_list *holds, const epi_value *token) {
    if (l->tracer) return epi_tracer_token(l->tracer, token);
    const epi_kind kind = token->kind;
    if (kind == EPI_ARRAY || kind == EPI_MATRIX || kind == EPI_RECORD)
        return hold_elements(l, holds, token);
    if (kind != EPI_ABSENT && kind != EPI_BOOL && kind != EPI_INT && kind != EPI_DOUBLE)
        return unknown;
    const epi_term term = leaf_for(l, holds, token, (epi_hold){.kind = kind, .token = token});
    return (epi_symbolic){kind, kind == EPI_ABSENT ? 0 : term};
}

epi_symbolic epi_lower_held(epi_lowering *l, const epi_value *token) {
    return hold_token(l, &l->child->holds, token);
}

epi_symbolic epi_lower_variable(epi_lowering *l, int param) {
    const epi_run *run = l->director->run;
    if (run->model->params.items[param].varies)
        return hold_token(l, &l->params, &run->params[param]);
    return epi_symbolic_constant(l->tape, run->params[param]);
}

epi_symbolic epi_lower_param(epi_lowering *l, int param) {
    return epi_lower_variable(l, l->actor->unit->first_param + param);
}

bool epi_hold_read(const epi_lowering *l, const epi_hold *hold, double *value) {
    if (hold->array) return read_element(hold, value);
    if (hold->token) {
        *value = hold->kind == EPI_DOUBLE ? hold->token->real : (double)hold->token->integer;
        return hold->token->kind == hold->kind;
    }
    if (hold->suggester) {
        *value = hold->suggester->def->stepping->suggest(hold->suggester);
        return true;
    }
    epi_time lag = 0;
    for (const epi_actor *a = hold->clock_owner; a != l->director; a = a->parent)
        lag += a->inside->outer_anchor - a->inside->local_anchor;
    *value = (double)lag;
    return true;
}

epi_symbolic epi_lower_time(epi_lowering *l) {
    if (!l->time) l->time = epi_tape_leaf(l->tape, EPI_OP_TIME);
    const epi_actor *owner = l->actor->parent;
    if (owner == l->director) return (epi_symbolic){EPI_DOUBLE, l->time};

    const epi_term lag =
        l->tracer ? epi_tracer_lag(l->tracer, owner)
                  : leaf_for(l, &l->child->holds, owner, (epi_hold){.clock_owner = owner});
    const epi_term tick = epi_tape_constant(l->tape, owner->run->resolution);
    if (l->manner == EPI_LOWER_SMOOTHLY)
        return (epi_symbolic){EPI_DOUBLE,
                              op(l, EPI_OP_SUBTRACT, l->time, op(l, EPI_OP_MULTIPLY, lag, tick))};
    const epi_term ticks = op(l, EPI_OP_TICKS, op(l, EPI_OP_DIVIDE, l->time, tick), 0);
    return (epi_symbolic){EPI_DOUBLE,
                          op(l, EPI_OP_MULTIPLY, op(l, EPI_OP_SUBTRACT, ticks, lag), tick)};
}

void epi_lower_assume(epi_lowering *l, const void *bytes, size_t size) {
    if (!l->second_pass) return;
    const void *copy = memcpy(epi_alloc(l->cx, size), bytes, size);
    EPI_APPEND(l->cx, l->child->assumptions, (epi_assumption){bytes, copy, size});
}

void epi_lower_reflex(epi_lowering *l, epi_reflex *reflex, int index) {
    l->reflex = reflex && l->actor->parent == l->director ? 1 + index : 0;
    if (l->reflex) l->child->reflex = reflex;
}

void epi_lower_due_reflex(epi_lowering *l, epi_due_reflex *due) {
    if (l->actor->parent == l->director) l->child->due_reflex = due;
}

void epi_lower_alarm(epi_lowering *l, epi_symbolic condition) {
    if (!l->second_pass || epi_symbolic_is_absent(condition)) return;
    if (condition.kind != EPI_BOOL) {
        l->declined = true;
        return;
    }
    const epi_term term = l->active ? op(l, EPI_OP_AND, l->active, condition.term) : condition.term;
    double value;
    if (!epi_tape_is_constant(l->tape, term, &value) || value != 0)
        EPI_APPEND(l->cx, l->child->alarms, (epi_alarm){l->actor, term, l->reflex});
}

void epi_lower_seen(epi_lowering *l, epi_term term) {
    EPI_APPEND(l->cx, l->child->seen, while_active(l, term, 0));
}

int epi_lowered_index(epi_lowering *l, const epi_variable *variable) {
    epi_lowered_variable *first = &l->variables.items[l->child->first_variable];
    const size_t index = ((uintptr_t)variable - (uintptr_t)first->variable) / sizeof *variable;
    if (index < (size_t)l->child->variable_count && first[index].variable == variable)
        return l->child->first_variable + (int)index;
    if (!epi_table_get(&l->leaves, variable, "state"))
        for (int i = 0; i < l->child->variable_count; i++)
            epi_table_put(l->cx, &l->leaves, first[i].variable, "state", &first[i]);
    const epi_lowered_variable *found = epi_table_get(&l->leaves, variable, "state");
    return (int)(found - l->variables.items);
}

epi_symbolic epi_lower_state(epi_lowering *l, epi_variable *variable) {
    const int i = epi_lowered_index(l, variable);
    return (epi_symbolic){EPI_DOUBLE,
                          l->tracer ? epi_tracer_state(l->tracer, i) : l->variables.items[i].state};
}

void epi_lower_rate(epi_lowering *l, epi_variable *variable, epi_symbolic rate) {
    if (!l->second_pass) return;
    const epi_term term = epi_symbolic_is_absent(rate) ? 0 : while_active(l, real_term(l, rate), 0);
    if (l->tracer) {
        /* An actor that is fired refuses one that is not finite. */
        if (term && !epi_trace_holds(l, op(l, EPI_OP_ABS, term, 0), EPI_OP_LESS, INFINITY))
            l->declined = true;
        return;
    }
    epi_lowered_variable *lowered = &l->variables.items[epi_lowered_index(l, variable)];
    lowered->active = activity(l);
    if (term) lowered->rate = term;
    if (l->is_for_analysis && rate.kind == EPI_UNKNOWN) lowered->rate = 0;
}

/* Solvers bound and differentiate what they watch. */
static epi_term watched(epi_lowering *l, epi_symbolic w) {
    return epi_tape_unroll(l->tape, real_term(l, w));
}

void epi_lower_watch(epi_lowering *l, epi_watch *watch, epi_symbolic input, epi_symbolic level) {
    epi_lower_crossing(l, watch, input, level, EPI_EITHER_WAY, 0, NULL);
}

void epi_lower_crossing(epi_lowering *l, epi_watch *watch, epi_symbolic input, epi_symbolic level,
                        epi_direction direction, double tolerance, bool *overshot) {
    if (!l->second_pass || epi_symbolic_is_absent(input)) return;
    const epi_term seen = while_active(l, watched(l, input), NAN);
    EPI_APPEND(l->cx, l->child->watchers,
               (epi_watcher){watch, l->actor, seen, watched(l, level), direction, tolerance,
                             overshot, l->reflex});
}

void epi_lower_impact(epi_lowering *l, epi_symbolic gap, epi_symbolic active, bool is_constraint,
                      epi_variable *const *variables, const epi_symbolic *after, int count) {
    if (!l->second_pass) return;
    const epi_impact impact = {l->actor,
                               watched(l, gap),
                               op(l, EPI_OP_AND, activity(l), active.term),
                               is_constraint,
                               count,
                               EPI_NEW(l->cx, int, count),
                               EPI_NEW(l->cx, epi_term, count)};
    for (int i = 0; i < count; i++) {
        impact.states[i] = epi_lowered_index(l, variables[i]);
        impact.after[i] = watched(l, after[i]);
    }
    EPI_APPEND(l->cx, l->child->impacts, impact);
}

/* The states' leaves rise with their indices. */
static int state_of(const epi_lowering *l, epi_term leaf) {
    int low = 0, high = l->variables.count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (l->variables.items[middle].state == leaf) return middle;
        if (l->variables.items[middle].state < leaf)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

void epi_lower_contact(epi_lowering *l, epi_symbolic gap, double reach,
                       const epi_symbolic *velocities, const epi_symbolic *pushes, int count) {
    if (!l->second_pass) return;
    const epi_impact impact = {l->actor,
                               watched(l, gap),
                               activity(l),
                               true,
                               count,
                               EPI_NEW(l->cx, int, count),
                               EPI_NEW(l->cx, epi_term, count),
                               true,
                               reach};
    for (int i = 0; i < count; i++) {
        impact.states[i] = state_of(l, velocities[i].term);
        impact.after[i] = watched(l, pushes[i]);
        if (impact.states[i] < 0) return;
    }
    EPI_APPEND(l->cx, l->child->impacts, impact);
}

static void limit_steps(epi_lowering *l, epi_term longest) {
    const epi_term limit = while_active(l, longest, INFINITY), so_far = l->child->longest_step;
    l->child->longest_step = so_far ? op(l, EPI_OP_MIN, so_far, limit) : limit;
}

void epi_lower_longest_step(epi_lowering *l, epi_symbolic seconds) {
    if (l->second_pass) limit_steps(l, real_term(l, seconds));
}

void epi_lower_idle_suggestion(epi_lowering *l) {
    epi_actor *a = l->actor;
    if (l->second_pass && l->manner == EPI_LOWER_EXACTLY && a->def->stepping &&
        a->def->stepping->suggest)
        limit_steps(l, leaf_for(l, &l->child->holds, &a->status, (epi_hold){.suggester = a}));
}

void epi_lower_clock(epi_lowering *l, epi_symbolic longest_step) {
    const epi_clock *clock = l->actor->inside;
    if (clock->rate != 1) l->declined = true;
    if (!l->second_pass) return;
    epi_lower_assume(l, &clock->rate, sizeof clock->rate);
    EPI_APPEND(l->cx, l->child->clocks, (epi_inner_clock){l->actor, activity(l)});
    if (!epi_symbolic_is_absent(longest_step)) limit_steps(l, real_term(l, longest_step));
}
