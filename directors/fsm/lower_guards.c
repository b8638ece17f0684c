/* A machine sleeps while none of its guards can be true: they become alarms on the tape. */
#include "directors/fsm/hybrid.h"
#include "kernel/lower/lowering.h"

typedef struct {
    epi_symbolic_source source;
    epi_lowering *l;
    epi_tape *tape;
    epi_actor *m;
    epi_symbolic active; /* whether the state at hand is current */
    bool accurate;
    bool has_timers;     /* a timeout is an alarm; else it is not on the tape */
    bool short_circuits; /* the guard at hand may skip a part, depending on a continuous signal */
} lowering;

static epi_symbolic truth(const lowering *g, bool b) {
    return epi_symbolic_constant(g->tape, epi_bool(b));
}

static epi_symbolic both(const lowering *g, epi_symbolic a, epi_symbolic b) {
    return epi_symbolic_binary(g->tape, EPI_LOGICAL_AND, a, b);
}

static epi_symbolic either(const lowering *g, epi_symbolic a, epi_symbolic b) {
    return epi_symbolic_binary(g->tape, EPI_LOGICAL_OR, a, b);
}

static bool is_never(const lowering *g, epi_symbolic w) {
    double value;
    return w.kind == EPI_BOOL && epi_tape_is_constant(g->tape, w.term, &value) && value == 0;
}

/* Names */

static epi_symbolic input_symbolic(const lowering *g, int index) {
    const epi_machine_input *input = &epi_machine_of(g->m)->inputs.items[index];
    return epi_lower_in(g->l, input->port, input->channel);
}

static epi_symbolic local_symbolic(const lowering *g, int local) {
    const epi_machine *p = g->m->plan;
    if (local >= p->inputs.count * EPI_LOCALS_PER_INPUT) return (epi_symbolic){EPI_UNKNOWN};
    const epi_symbolic w = input_symbolic(g, local / EPI_LOCALS_PER_INPUT);
    if (w.kind == EPI_UNKNOWN) return w;
    if (local % EPI_LOCALS_PER_INPUT == EPI_LOCAL_IS_PRESENT)
        return truth(g, !epi_symbolic_is_absent(w));
    for (int i = 0; epi_symbolic_is_absent(w) && i < p->fallbacks.count; i++) {
        const epi_fallback *fallback = &p->fallbacks.items[i];
        if (fallback->local != local) continue;
        return fallback->param < 0 ? epi_symbolic_constant(g->tape, fallback->constant)
                                   : epi_lower_variable(g->l, fallback->param);
    }
    return w;
}

/* A timeout is false until the firing that it has requested, and keeps the machine awake after. */
static epi_symbolic timeout_symbolic(const lowering *g, epi_symbolic delay) {
    double seconds;
    if (delay.kind <= EPI_BOOL || !epi_tape_is_constant(g->tape, delay.term, &seconds) ||
        (g->short_circuits && !g->accurate))
        return (epi_symbolic){EPI_UNKNOWN};
    const double tick = g->m->run->resolution;
    const double late = epi_seconds(g->m, epi_time_nearest(seconds, tick)) + tick / 2;
    const epi_symbolic entered = epi_lower_held(g->l, &epi_memory_of(g->m)->entered);
    const epi_symbolic due =
        epi_symbolic_binary(g->tape, EPI_ADD, entered, epi_symbolic_real(g->tape, late));
    const epi_symbolic expired =
        epi_symbolic_binary(g->tape, EPI_GREATER, epi_lower_time(g->l), due);
    const epi_symbolic timed_out = epi_lower_held(g->l, &epi_memory_of(g->m)->timed_out);
    epi_lower_alarm(g->l, both(g, g->active, either(g, expired, timed_out)));
    return truth(g, false);
}

static epi_symbolic find(const epi_symbolic_source *source, const epi_binding *binding,
                         const epi_symbolic *arguments, int count) {
    const lowering *g = (const lowering *)source;
    if (binding->where == EPI_BOUND_PARAM) return epi_lower_variable(g->l, binding->index);
    if (binding->where == EPI_BOUND_LOCAL) return local_symbolic(g, binding->index);
    if (binding->index != EPI_TIMEOUT || count != 1 || !g->has_timers)
        return (epi_symbolic){EPI_UNKNOWN};
    return timeout_symbolic(g, arguments[0]);
}

static epi_symbolic symbolic_of(const lowering *g, const epi_expr *expr) {
    return epi_symbolic_of_expr(g->m->cx, g->tape, expr, &epi_machine_of(g->m)->scope, &g->source);
}

/* Guards */

static bool can_skip(const epi_expr *expr, int depth) {
    enum { DEEPEST = 64 };
    if (depth == DEEPEST || expr->form == EPI_EXPR_IF || expr->form == EPI_EXPR_FUNCTION)
        return true;
    if (expr->form == EPI_EXPR_BINARY && expr->op >= EPI_LOGICAL_AND) return true;
    for (int i = 0; i < expr->count; i++)
        if (can_skip(expr->operands[i], depth + 1)) return true;
    return false;
}

static bool is_eager(const epi_actor *m) {
    return epi_machine_of(m)->hybrid && epi_has_quirk(m, EPI_QUIRK_EAGER_GUARDS);
}

static bool is_shielded(const lowering *g, const epi_guard_part *part) {
    for (int i = 0; is_eager(g->m) && i < part->shields.count; i++)
        if (epi_symbolic_is_absent(input_symbolic(g, part->shields.items[i]))) return true;
    return false;
}

static bool aborts(const lowering *g, const epi_guard_part *part) {
    for (int i = 0; i < part->reads.count; i++)
        if (epi_symbolic_is_absent(local_symbolic(g, part->reads.items[i])))
            return !can_skip(part->expr, 0);
    return false;
}

static bool is_real(epi_symbolic w) { return w.kind == EPI_DOUBLE || w.kind == EPI_INT; }

static epi_symbolic are_close(const lowering *g, epi_symbolic a, epi_symbolic b) {
    const epi_symbolic tolerance = epi_lower_variable(g->l, epi_machine_of(g->m)->tolerance);
    const epi_symbolic high = epi_symbolic_binary(g->tape, EPI_ADD, a, tolerance);
    const epi_symbolic low = epi_symbolic_binary(g->tape, EPI_SUBTRACT, a, tolerance);
    return epi_symbolic_unary(g->tape, EPI_LOGICAL_NOT,
                              either(g, epi_symbolic_binary(g->tape, EPI_GREATER, b, high),
                                     epi_symbolic_binary(g->tape, EPI_LESS, b, low)));
}

/* Ptolemy II's solvers need the record of every comparison, and the others those of equalities. */
static epi_symbolic comparison_symbolic(const lowering *g, const epi_guard_part *part) {
    const epi_operator op = part->expr->op;
    epi_symbolic a = symbolic_of(g, part->expr->operands[0]),
                 b = symbolic_of(g, part->expr->operands[1]);
    if (!epi_machine_of(g->m)->hybrid || !is_real(a) || !is_real(b))
        return epi_symbolic_binary(g->tape, op, a, b);
    a.kind = b.kind = EPI_DOUBLE;
    if (!g->accurate || (epi_is_equality(part) && part->continuous)) {
        const epi_symbolic difference = epi_symbolic_binary(g->tape, EPI_SUBTRACT, a, b);
        epi_lower_watch(
            g->l, &epi_record_of(g->m, part)->difference,
            epi_symbolic_select(g->tape, g->active, difference, epi_symbolic_real(g->tape, NAN)),
            epi_symbolic_real(g->tape, 0));
    }
    if (g->accurate || !epi_is_equality(part)) return epi_symbolic_binary(g->tape, op, a, b);
    const epi_symbolic close = are_close(g, a, b);
    return op == EPI_EQUAL ? close : epi_symbolic_unary(g->tape, EPI_LOGICAL_NOT, close);
}

static epi_outcomes outcomes_of(const lowering *g, const epi_guard_part *part);

static epi_outcomes combine(const lowering *g, const epi_guard_part *part) {
    const epi_expr *expr = part->expr;
    const epi_outcomes a = outcomes_of(g, part->operands[0]);
    if (expr->form == EPI_EXPR_UNARY) return (epi_outcomes){a.no, a.yes};
    if (is_never(g, a.yes) && is_never(g, a.no)) return a;
    const epi_outcomes b = outcomes_of(g, part->operands[1]);
    if (expr->form == EPI_EXPR_BINARY) {
        if (expr->op == EPI_LOGICAL_OR || expr->op == EPI_BIT_OR)
            return (epi_outcomes){either(g, a.yes, b.yes), both(g, a.no, b.no)};
        return (epi_outcomes){both(g, a.yes, b.yes), either(g, a.no, b.no)};
    }
    /* Only the branch taken has its records kept. */
    if (epi_machine_of(g->m)->hybrid && !g->accurate)
        return (epi_outcomes){{EPI_UNKNOWN}, {EPI_UNKNOWN}};
    const epi_outcomes c = outcomes_of(g, part->operands[2]);
    return (epi_outcomes){either(g, both(g, a.yes, b.yes), both(g, a.no, c.yes)),
                          either(g, both(g, a.yes, b.no), both(g, a.no, c.no))};
}

static epi_outcomes outcomes_of(const lowering *g, const epi_guard_part *part) {
    if (part->kind == EPI_PART_LOGIC) return combine(g, part);
    if (is_shielded(g, part)) return (epi_outcomes){truth(g, false), truth(g, true)};
    if (aborts(g, part)) return (epi_outcomes){truth(g, false), truth(g, false)};
    const epi_symbolic w = part->kind == EPI_PART_COMPARISON ? comparison_symbolic(g, part)
                                                             : symbolic_of(g, part->expr);
    return (epi_outcomes){w, epi_symbolic_unary(g->tape, EPI_LOGICAL_NOT, w)};
}

static bool reads_continuously(const lowering *g, const epi_transition *t) {
    for (int i = 0; i < t->mentions.count; i++)
        if (!epi_symbolic_is_absent(input_symbolic(g, t->mentions.items[i]))) return true;
    return false;
}

static bool lower_transition(lowering *g, const epi_transition *t) {
    if (t->flags & EPI_ON_ERROR) return false;
    /* A refinement ends only while the machine is awake. */
    if (t->flags & EPI_ON_TERMINATION && (!t->guard || t->guard->form == EPI_EXPR_LITERAL))
        return true;
    const bool hybrid = epi_machine_of(g->m)->hybrid;
    /* What a preempted refinement and its outputs are left with depends on the stages before. */
    if (t->flags & EPI_PREEMPTIVE && hybrid && !g->accurate &&
        epi_machine_of(g->m)->modes.items[t->from].refinements.count)
        return false;
    g->short_circuits = !is_eager(g->m) && reads_continuously(g, t);
    const epi_symbolic enabled = t->part ? outcomes_of(g, t->part).yes : truth(g, true);
    if (enabled.kind != EPI_BOOL) return false;
    epi_lower_alarm(g->l, both(g, g->active, enabled));
    return true;
}

bool epi_machine_lower(epi_lowering *l, epi_actor *m) {
    const epi_machine *p = m->plan;
    if (!p->stepped || p->uses[EPI_PROBABILITY]) return false;
    if (!epi_lower_is_second_pass(l)) return true;
    lowering g = {{find, m->run->model}, l, epi_lower_tape(l), m, .accurate = epi_is_accurate(m),
                  .has_timers = true};
    bool sleeps = true;
    for (int i = 0; i < p->modes.count; i++) {
        const epi_mode *mode = &p->modes.items[i];
        bool covered = !mode->flaw;
        g.active = epi_lower_is_current(l, m, i);
        for (int j = 0; covered && j < mode->out.count; j++)
            covered = lower_transition(&g, mode->out.items[j]);
        if (!covered) sleeps &= epi_lower_without(l, m, i);
    }
    return sleeps;
}

epi_outcomes epi_lower_part(epi_lowering *l, epi_actor *m, const epi_guard_part *part) {
    epi_actor *outer = epi_lower_as(l, m);
    const epi_outcomes may_be = outcomes_of(
        &(lowering){{find, m->run->model}, l, epi_lower_tape(l), m, .accurate = true}, part);
    epi_lower_as(l, outer);
    return may_be;
}

epi_symbolic epi_lower_in_machine(epi_lowering *l, epi_actor *m, const epi_expr *expr,
                                  const epi_scope *scope) {
    const lowering g = {{find, m->run->model}, l, epi_lower_tape(l), m};
    epi_actor *outer = epi_lower_as(l, m);
    const epi_symbolic w = epi_symbolic_of_expr(
        m->cx, g.tape, expr, scope ? scope : &epi_machine_of(m)->scope, &g.source);
    epi_lower_as(l, outer);
    return w;
}
