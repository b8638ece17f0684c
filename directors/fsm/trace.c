/* A hybrid modal model, or a bare state machine, in a compiled instant. It is for a machine whose
 * transitions are ordinary ones, between refinements that a reset leaves with nothing but new
 * continuous states. */
#include "kernel/trace.h"
#include "directors/fsm/hybrid.h"
#include "kernel/expr/names.h"
#include "kernel/lower/lowering.h"

static epi_actor *machine_of(epi_actor *self) { return self->inside ? epi_controller(self) : self; }

static bool keeps_records(const epi_transition *t) {
    for (int i = 0; i < t->comparisons.count; i++)
        if (t->comparisons.items[i]->continuous && epi_is_equality(t->comparisons.items[i]))
            return true;
    return false;
}

static bool has_own_time(const epi_actor *self) {
    const epi_param *params = self->run->model->params.items;
    const int start = self->unit->start_param, rate = self->unit->rate_param;
    return self->inside->outer_anchor != self->inside->local_anchor || self->inside->rate != 1 ||
           (start >= 0 && params[start].varies) || (rate >= 0 && params[rate].varies);
}

static bool is_traceable(const epi_actor *self, const epi_machine *p) {
    for (const epi_transition *t = p->transitions.items;
         t < p->transitions.items + p->transitions.count; t++)
        if ((p->hybrid && keeps_records(t)) ||
            (t->flags & EPI_HISTORY && p->modes.items[t->to].refinements.count))
            return false;
    return !p->state_dependent && !p->multirate && !(self->inside && has_own_time(self));
}

static bool is_ordinary(const epi_mode *mode) {
    return !mode->final && !mode->flaw &&
           !(mode->flags & ~(unsigned)(EPI_BY_DEFAULT | EPI_NONDETERMINISTIC | EPI_HISTORY));
}

static bool has_plain_refinements(const epi_actor *m, const epi_mode *mode) {
    for (int i = 0; i < mode->refinements.count; i++)
        if (!epi_can_trace_start(epi_refinement(m, mode->refinements, i))) return false;
    return true;
}

static void hold_truth(epi_lowering *l, epi_value *token, bool b) {
    epi_trace_hold(l, token, (epi_symbolic){EPI_BOOL, epi_trace_number(l, b)});
}

/* Choosing */

typedef struct {
    epi_lowering *l;
    epi_actor *m;
    bool is_first; /* no part of the guard at hand has been evaluated */
} choice;

static bool is_timeout(const epi_actor *m, const epi_expr *expr) {
    epi_binding binding;
    return expr->form == EPI_EXPR_CALL && expr->count == 2 &&
           expr->operands[0]->form == EPI_EXPR_NAME &&
           epi_scope_find(&epi_machine_of(m)->scope, expr->operands[0]->name, &binding) &&
           binding.where == EPI_BOUND_HOST && binding.index == EPI_TIMEOUT;
}

static bool has_timed_out(const choice *c, epi_term delay) {
    epi_lowering *l = c->l;
    epi_machine_state *s = c->m->state;
    const epi_term due = epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_TIME, &s->entered),
                                      epi_trace_ticks(l, delay));
    if (epi_trace_holds(l, due, EPI_OP_LESS_EQUAL, 0)) {
        if (!epi_trace_microstep(l))
            epi_trace_request_now(l);
        else if (epi_lower_is_second_pass(l))
            hold_truth(l, &epi_memory_of(c->m)->timed_out, true);
        return epi_trace_microstep(l) > 0;
    }
    const epi_term alarm = epi_trace_get(l, EPI_FIELD_TIME, &s->alarm);
    if (epi_lower_is_second_pass(l) && (epi_trace_if(l, epi_trace_op(l, EPI_OP_LESS, due, alarm)) ||
                                        epi_trace_holds(l, alarm, EPI_OP_LESS_EQUAL, 0))) {
        epi_trace_set(l, EPI_FIELD_TIME, &s->alarm, due);
        epi_trace_request(l, due, 1);
    }
    return false;
}

/* As epi_part_value. Whether a timer that a guard may skip is set depends on who is awake. */
static epi_value value_of(choice *c, const epi_guard_part *part) {
    const epi_expr *expr = part->expr;
    if (part->kind != EPI_PART_LOGIC) {
        const bool is_timer = c->is_first && is_timeout(c->m, expr);
        c->is_first = false;
        if (is_timer)
            return epi_bool(
                has_timed_out(c, epi_lower_in_machine(c->l, c->m, expr->operands[1], NULL).term));
        const epi_outcomes may_be = epi_lower_part(c->l, c->m, part);
        if (epi_trace_if(c->l, may_be.yes.kind == EPI_BOOL ? may_be.yes.term : 0))
            return epi_bool(true);
        return epi_trace_if(c->l, may_be.no.term) ? epi_bool(false) : epi_absent();
    }
    const epi_value first = value_of(c, part->operands[0]);
    if (!epi_is_present(first)) return first;
    const bool a = first.integer;
    if (expr->form == EPI_EXPR_UNARY) return epi_bool(!a);
    if (expr->form == EPI_EXPR_IF) return value_of(c, part->operands[a ? 1 : 2]);
    const bool is_decided = a == (expr->op == EPI_LOGICAL_OR || expr->op == EPI_BIT_OR);
    if (is_decided && expr->op >= EPI_LOGICAL_AND &&
        !(epi_machine_of(c->m)->hybrid && epi_has_quirk(c->m, EPI_QUIRK_EAGER_GUARDS)))
        return first;
    const epi_value second = value_of(c, part->operands[1]);
    return is_decided && epi_is_present(second) ? first : second;
}

/* Returns false if there is more than one to choose from. */
static bool select_transition(epi_lowering *l, epi_actor *m, const epi_mode *mode,
                              const epi_transition **chosen) {
    const epi_transition *enabled[2] = {0}; /* ordinary, and by default */
    int counts[2] = {0};
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        if (t->mistake) return false;
        if (t->part && !epi_is_true(value_of(&(choice){l, m, true}, t->part))) continue;
        const bool is_default = t->flags & EPI_BY_DEFAULT;
        enabled[is_default] = t;
        counts[is_default]++;
    }
    *chosen = enabled[!counts[0]];
    return counts[!counts[0]] <= 1;
}

/* Acting */

static epi_symbolic action_value(epi_lowering *l, epi_actor *m, const epi_action *action) {
    if (action->local || action->channel) return (epi_symbolic){EPI_UNKNOWN};
    const epi_symbolic w = epi_lower_in_machine(l, m, action->source.value, action->scope);
    return epi_symbolic_is_absent(w) ? (epi_symbolic){EPI_UNKNOWN} : w;
}

static bool write_outputs(epi_lowering *l, epi_actor *self, const epi_transition *t) {
    epi_actor *m = machine_of(self);
    for (int k = 0; k < t->output_actions.count; k++) {
        const epi_action *action = &t->output_actions.items[k];
        epi_symbolic w = action_value(l, m, action);
        if (w.kind == EPI_UNKNOWN) return false;
        w = epi_symbolic_convert(w, epi_port_type(m, action->port));
        for (int i = 0; self == m && i < epi_fanout(m, action->port); i++)
            epi_lower_out(l, action->port, i, w);
        for (int port = 0; self != m && port < self->port_count; port++)
            for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++)
                if (epi_modal_inner_port(self, port, i, m) == action->port)
                    epi_lower_out(l, port, i, epi_symbolic_convert(w, epi_port_type(self, port)));
    }
    return true;
}

/* Later actions read the new value. */
static bool set_variable(epi_lowering *l, epi_actor *self, const epi_action *action,
                         epi_symbolic w) {
    epi_actor *m = machine_of(self);
    const epi_machine *p = m->plan;
    w = epi_equations_trace_set(l, epi_modal_equations(self), action->variable, w);
    epi_binding local;
    if (p->scope.find(&p->scope, action->source.destination, &local) &&
        local.where == EPI_BOUND_LOCAL) {
        const epi_machine_input *input = &p->inputs.items[local.index / EPI_LOCALS_PER_INPUT];
        if (input->channel >= epi_width(m, input->port)) return false;
        epi_lower_put(l, &m->ports[input->port].in[input->channel], w);
    }
    return w.term;
}

static bool run_set_actions(epi_lowering *l, epi_actor *self, const epi_transition *t) {
    for (int k = 0; k < t->set_actions.count; k++) {
        const epi_action *action = &t->set_actions.items[k];
        if (action->variable < 0 && action->port >= 0) continue;
        const epi_symbolic w = action_value(l, machine_of(self), action);
        if (!w.term || (action->variable >= 0 && !set_variable(l, self, action, w))) return false;
        if (action->variable < 0) epi_trace_assign(l, action->param, w);
    }
    return true;
}

static void suspend(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < a->child_count; i++) suspend(l, a->children[i]);
    epi_variable *variables;
    const epi_stepping *stepping = a->def->stepping;
    const int count = stepping && stepping->variables ? stepping->variables(a, &variables) : 0;
    for (int i = 0; i < count; i++)
        epi_trace_set_state(l, &variables[i], epi_lower_state(l, &variables[i]).term);
}

typedef struct {
    const epi_observer *observer;
    epi_mode_change change;
} news;

static void tell(const epi_effect *effect, double value, epi_time now) {
    news *n = effect->target;
    n->change.tag.time = now;
    if (n->observer->mode) n->observer->mode(n->observer->user, &n->change);
}

static void enter(epi_lowering *l, epi_actor *m, const epi_transition *t) {
    epi_machine_state *s = m->state;
    epi_machine_memory *memory = epi_memory_of(m);
    epi_trace_set(l, EPI_FIELD_INT32, &s->current, epi_trace_number(l, t->to));
    hold_truth(l, &memory->is_current[t->from], false);
    hold_truth(l, &memory->is_current[t->to], true);
    if (epi_machine_of(m)->uses[EPI_TIMEOUT]) {
        epi_trace_set(l, EPI_FIELD_TIME, &s->entered, epi_trace_number(l, 0));
        epi_trace_set(l, EPI_FIELD_TIME, &s->alarm, epi_trace_number(l, INFINITY));
        epi_trace_hold(l, &memory->entered, epi_lower_time(l));
        hold_truth(l, &memory->timed_out, false);
    }
    /* Its refinements hold no machines to speak for. */
    const news n = {&m->run->observer,
                    {l->actor->unit->node,
                     epi_machine_of(m)->modes.items[t->to].node,
                     t->node,
                     {0, epi_trace_microstep(l)},
                     .follows = true}};
    epi_trace_effect(l, (epi_effect){tell, epi_trace_keep(l, &n, sizeof n)}, 0);
    epi_trace_request_now(l);
}

static bool take(epi_lowering *l, epi_actor *self, const epi_transition *t) {
    epi_actor *m = machine_of(self);
    const epi_mode *from = &epi_machine_of(m)->modes.items[t->from],
                   *to = &epi_machine_of(m)->modes.items[t->to];
    if (t->refinements.count || !is_ordinary(to) || !has_plain_refinements(m, from) ||
        !has_plain_refinements(m, to))
        return false;
    for (int i = 0; i < from->refinements.count; i++)
        suspend(l, epi_refinement(m, from->refinements, i));
    if (!run_set_actions(l, self, t)) return false;
    for (int i = 0; i < to->refinements.count; i++)
        if (!epi_trace_start(l, epi_refinement(m, to->refinements, i))) return false;
    enter(l, m, t);
    return true;
}

static bool react(epi_lowering *l, epi_actor *self) {
    epi_actor *m = machine_of(self);
    const epi_machine *p = m->plan;
    if (!is_traceable(self, p)) return epi_trace_as_lowered(l, self);
    const int current = (int)epi_trace_fixed(l, EPI_FIELD_INT32, &epi_state_of(m)->current);
    const epi_mode *mode = &p->modes.items[current];
    if (!is_ordinary(mode)) return epi_trace_as_lowered(l, self);
    const epi_transition *t;
    if ((epi_trace_is_due(l) && !has_plain_refinements(m, mode)) ||
        (self->inside && !epi_trace_mode(l, self, current)) || !select_transition(l, m, mode, &t))
        return false;
    return !t || (write_outputs(l, self, t) && (!epi_lower_is_second_pass(l) || take(l, self, t)));
}

const epi_tracing epi_machine_tracing = {react};
