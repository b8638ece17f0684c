/* Finding what a step of Ptolemy II's has passed over, in a file that it saved.
 *
 * The step is searched, as an accurate solver's would be, for the ticks at which a guard changes
 * side. One such tick shows at the end of the step. Between two, the model is looked at: there may
 * be a condition that has come and gone, a detector's input on the other side, or a pulse in a
 * rate.
 */
#include "directors/continuous/locating.h"
#include "directors/continuous/ptolemy/ptolemy.h"
#include "kernel/ode/integrator.h"
#include "kernel/tape/graph.h"

enum { MOST_MARKS = 100, MOST_BOUNDS = 200, STAGES = 4, NOTICEABLE = 10 /* tolerances */ };

struct epi_oversight {
    epi_integrator integrator;
    epi_engine *engine;
    epi_survey survey;
    epi_cubic cubic;
    epi_program *guards; /* the inputs and levels of the system's */
    /* By guard, if each is only a state that a detector compares with a constant; else empty. */
    EPI_VECTOR(struct plain_guard {
        int state;
        double level;
    })
    plain;
    double *x;
    /* The rates and then the guards: at one time, and their range where the step has looked. */
    double *values, *low, *high;
};

static void find_plain_guards(epi_oversight *o) {
    const epi_watch_list *watch = &o->integrator.watch;
    for (int k = 0; k < watch->guards.count; k++) {
        const epi_guard *g = &watch->guards.items[k];
        const epi_tape_node *node = epi_tape_at(watch->tape, g->term);
        double level = 0;
        const bool has_level = node->op == EPI_OP_SUBTRACT &&
                               epi_tape_is_constant(watch->tape, node->operands[1], &level);
        const epi_term input = has_level ? node->operands[0] : g->term;
        if (!g->from || epi_tape_at(watch->tape, input)->op != EPI_OP_STATE ||
            o->integrator.pulses.all) {
            o->plain.count = 0;
            return;
        }
        EPI_APPEND(o->engine->self->cx, o->plain,
                   (struct plain_guard){epi_tape_register(watch->tape, input) - 1, level});
    }
}

/* To cross twice, a state must turn, and bow out from its chord as far as the level. */
static bool may_cross_twice(const epi_oversight *o) {
    const epi_states *x = &o->engine->states;
    const double *f0 = o->cubic.f0, *registers = o->engine->registers.values,
                 h = o->engine->state->size;
    for (int k = 0, count = o->plain.count; k < count; k++) {
        const struct plain_guard *g = &o->plain.items[k];
        const int i = g->state;
        const double rise = x->trial[i] - x->committed[i];
        const double bow = fabs(h * f0[i] - rise) + fabs(h * registers[x->rates[i]] - rise);
        if (bow <= fabs(rise)) continue;
        if (!(fabs(x->committed[i] + rise / 2 - g->level) > (fabs(rise) + bow) / 2)) return true;
    }
    return !o->plain.count;
}

epi_oversight *epi_oversight_new(epi_engine *e, double *first_rates) {
    const epi_actor *self = e->self;
    if (self->unit->dialect != EPI_DIALECT_PTOLEMY || self->run->model->as_ptolemy ||
        self->run->settings.old_defaults)
        return NULL;
    epi_oversight *o = EPI_NEW(self->cx, epi_oversight, 1);
    epi_integrator *it = &o->integrator;
    o->engine = e;
    o->survey = epi_survey_of(e);
    epi_system *system = &o->survey.system;
    system->outputs.count = 0;
    epi_integrator_init(it, self->cx, system, &epi_solvers[EPI_DOPRI5], (epi_tolerances){0},
                        self->run->resolution);
    if (!it->watch.all && !it->pulses.all) return NULL;
    it->watch.most_bounds = MOST_BOUNDS;
    epi_ints terms = {0};
    for (int i = 0; i < system->guards.count; i++) {
        EPI_APPEND(self->cx, terms, it->copies[system->guards.items[i].input]);
        if (system->guards.items[i].level)
            EPI_APPEND(self->cx, terms, it->copies[system->guards.items[i].level]);
    }
    o->guards = epi_tape_moving_program(it->watch.tape, terms.items, terms.count);
    o->cubic = epi_cubic_new(e);
    o->cubic.x0 = e->states.committed;
    o->cubic.f0 = first_rates;
    if (!o->survey.unlowered_states.count) find_plain_guards(o);
    double **vectors[] = {&o->x, &o->values, &o->low, &o->high};
    for (int i = 0; i < EPI_COUNT(vectors); i++)
        *vectors[i] = EPI_NEW(self->cx, double, it->ode.n + system->guards.count);
    return o;
}

static void load(epi_oversight *o, epi_time t) {
    if (t != o->cubic.start) epi_cubic_at(&o->cubic, t, o->x);
    epi_integrator_load(&o->integrator, t, t == o->cubic.start ? o->cubic.x0 : o->x, false);
}

/* The first tick after t at which a guard changes side or a smooth pulse goes out of sight. */
static epi_time next_mark(epi_oversight *o, epi_time t) {
    epi_integrator *it = &o->integrator;
    epi_ode_step *step = &it->step;
    const epi_cubic *c = &o->cubic;
    load(o, t);
    step->t0 = epi_time_seconds(t, c->resolution);
    epi_ode_step_end_at(step, c->end);
    const double whole = epi_time_seconds(c->end - c->start, c->resolution), part = step->h / whole;
    const ptrdiff_t stride = it->ode.stride;
    for (int i = 0; i < c->count; i++) {
        const double cube =
            (whole * (c->f0[i] + c->f1[i]) - 2 * (c->x1[i] - c->x0[i])) * part * part * part;
        const double rise = c->x1[i] - step->x0[i], square = step->h * c->f1[i] - rise - 2 * cube;
        step->x1[i] = c->x1[i];
        step->dense[i] = step->x0[i];
        step->dense[stride + i] = rise - square - cube;
        step->dense[2 * stride + i] = square;
        step->dense[3 * stride + i] = cube;
    }
    step->degree = 3;
    /* A guard that stays at zero, as between bodies that move together, cannot be followed. */
    const epi_event_search found = epi_integrator_find_event(it);
    const bool is_lost = found.blind || found.has_given_up;
    const epi_time event = is_lost ? c->end : found.time;
    const epi_time sighted = it->pulses.all ? epi_pulses_check(it, c->end) : c->end;
    return event < sighted ? event : sighted;
}

static void look(epi_oversight *o, epi_time t) {
    const epi_integrator *it = &o->integrator;
    const epi_system *system = it->system;
    load(o, t);
    epi_program_run(o->guards, it->watch.registers);
    memcpy(o->values, it->step.f0, (size_t)it->ode.n * sizeof(double));
    for (int i = 0; i < system->guards.count; i++) {
        const epi_system_guard g = system->guards.items[i];
        o->values[it->ode.n + i] =
            epi_integrator_read(it, g.input) - (g.level ? epi_integrator_read(it, g.level) : 0);
    }
}

/* Only the ends of a step count for a guard, but every stage does for a rate. */
static void look_at_stages(epi_oversight *o) {
    static const double parts[STAGES] = {0, 1, 0.5, 0.75};
    const int n = o->integrator.ode.n;
    const epi_time span = o->cubic.end - o->cubic.start;
    for (int k = 0; k < STAGES; k++) {
        look(o, k == 1 ? o->cubic.end : o->cubic.start + (epi_time)(parts[k] * (double)span));
        for (int i = 0; i < (k < 2 ? n + o->survey.system.guards.count : n); i++) {
            o->low[i] = k ? fmin(o->low[i], o->values[i]) : o->values[i];
            o->high[i] = k ? fmax(o->high[i], o->values[i]) : o->values[i];
        }
    }
}

/* The rates at t, with the switches as they are at another time. */
static void rates_as_at(epi_oversight *o, epi_time t, epi_time other, double *f) {
    epi_ode *ode = &o->integrator.ode;
    load(o, other);
    epi_cubic_at(&o->cubic, t, ode->x);
    ode->tape_rates(ode, epi_time_seconds(t, ode->resolution), f);
}

static double excess(double x, double a, double b) { return fmax(x - fmax(a, b), fmin(a, b) - x); }

/* A pulse is beyond what the switches at either end would give, or far beyond what the stages saw.
 */
static bool has_pulse(epi_oversight *o, epi_time t, double least) {
    double *before = o->integrator.step.f1, *after = o->integrator.step.error;
    rates_as_at(o, t, o->cubic.start, before);
    rates_as_at(o, t, o->cubic.end, after);
    for (int i = 0; i < o->integrator.ode.n; i++)
        if (excess(o->values[i], before[i], after[i]) > least ||
            excess(o->values[i], o->low[i], o->high[i]) > least + o->high[i] - o->low[i])
            return true;
    return false;
}

static bool was_overlooked(epi_oversight *o, epi_time t, double seconds) {
    const double tolerance = o->engine->state->step.tolerance;
    const int n = o->integrator.ode.n;
    look(o, t);
    if (has_pulse(o, t, NOTICEABLE * tolerance / seconds)) return true;
    for (int k = 0, i = n; k < o->survey.system.guards.count; k++, i++) {
        if (k >= o->engine->watches.count && o->values[i] > o->high[i]) return true;
        /* A machine also watches each comparison, but only its whole guard is an event. */
        if (k >= o->engine->watches.count || !epi_watcher_at(o->engine, k)->overshot) continue;
        /* A step that starts within the tolerance of a level has just been there. */
        if ((o->low[i] > tolerance && o->values[i] < -tolerance) ||
            (o->high[i] < -tolerance && o->values[i] > tolerance))
            return true;
    }
    return false;
}

epi_time epi_oversight_find(epi_oversight *o) {
    if (!may_cross_twice(o)) return EPI_NEVER;
    o->cubic.start = o->engine->state->start.time;
    epi_cubic_end(&o->cubic, o->engine);
    const epi_time end = o->cubic.end;
    if (end - o->cubic.start < 2) return EPI_NEVER;
    epi_time mark = next_mark(o, o->cubic.start);
    for (int count = 0; mark < end && count < MOST_MARKS; count++) {
        const epi_time next = next_mark(o, mark), middle = mark + (next - mark) / 2;
        if (next == end) break;
        if (!count) look_at_stages(o);
        if (was_overlooked(o, middle, epi_seconds(o->engine->self, next - mark))) return middle;
        mark = next;
    }
    return EPI_NEVER;
}
