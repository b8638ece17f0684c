/* The director of a modal model in continuous time: it takes part in the steps of the solver, so
 * that a transition is taken when its guard becomes true. */
#include "directors/fsm/hybrid.h"

static void fire(epi_actor *self, void *state) {
    const epi_step *step = epi_step_of(self);
    /* In Ptolemy II, what was written in a rejected attempt stays until the commit. */
    if (step && step->locates) epi_modal_empty_cells(self);
    if (!step || !step->early) {
        epi_modal_fire(self, state);
        return;
    }
    epi_modal_pass_inputs(self);
    epi_machine_fire_refinements(epi_controller(self));
    epi_modal_pass_outputs(self, EPI_REFINEMENTS_ONLY);
}

/* The refinements of the latest firing, in turn, as far as they take part in steps. */
static epi_actor *next_stepper(const epi_actor *self, int *position) {
    const epi_list *fired = &epi_state_of(epi_controller(self))->fired;
    while (*position < epi_list_count(fired)) {
        epi_actor *refinement = &self->run->actors[epi_int_at(fired, (*position)++)];
        if (refinement->def->stepping) return refinement;
    }
    return NULL;
}

/* Guard functions, for accurate solvers */

typedef struct {
    epi_actor *m;
    const epi_guard_part *clause;
} measurement;

static void measure_unprotected(void *arg) {
    const measurement *job = arg;
    epi_clause_value(job->m, job->clause);
}

/* The guard itself may never reach this comparison, so a failure in it is not the model's. */
static double measure(epi_actor *m, const epi_guard_part *clause) {
    epi_reading *reading = &epi_record_of(m, clause)->current;
    *reading = (epi_reading){1, EPI_SIDE_NONE};
    epi_try(m->cx, measure_unprotected, &(measurement){m, clause});
    return reading->difference;
}

static int own_guards(epi_actor *m, double *values) {
    const epi_mode *mode = epi_current_mode(m);
    int count = 0;
    if (values) epi_machine_read(m);
    for (int i = 0; i < mode->out.count; i++)
        for (int j = 0; j < mode->out.items[i]->comparisons.count; j++) {
            const epi_guard_part *clause = mode->out.items[i]->comparisons.items[j];
            if (clause->continuous && values) values[count] = measure(m, clause);
            count += clause->continuous;
        }
    return count;
}

static int guards(epi_actor *self, double *values) {
    return own_guards(epi_controller(self), values);
}

static void commit(epi_actor *self, void *state) {
    epi_actor *m = epi_controller(self);
    const epi_mode *mode = epi_current_mode(m);
    const bool accurate = epi_is_accurate(self);
    for (int i = 0; i < mode->out.count; i++)
        for (int j = 0; j < mode->out.items[i]->comparisons.count; j++) {
            const epi_guard_part *clause = mode->out.items[i]->comparisons.items[j];
            if (accurate && clause->continuous) measure(m, clause);
            epi_record_of(m, clause)->previous = epi_record_of(m, clause)->current;
        }
    epi_modal_commit(self, state);
}

/* Refining a step, as Ptolemy II does */

static bool has_jumped(const epi_actor *m, const epi_transition *t) {
    for (int i = 0; i < t->comparisons.count; i++) {
        const epi_comparison_record *record = epi_record_of(m, t->comparisons.items[i]);
        if (record->previous.side >= EPI_SIDE_BELOW && record->current.side >= EPI_SIDE_BELOW &&
            record->previous.side != record->current.side)
            return true;
    }
    return false;
}

/* How far past its threshold a comparison has gone, and how far from it it was. */
typedef struct {
    double now, before;
} overshoot;

static void examine(const epi_actor *m, const epi_transition *t, overshoot *worst) {
    for (int i = 0; i < t->comparisons.count; i++) {
        const epi_comparison_record *record = epi_record_of(m, t->comparisons.items[i]);
        const bool changed = record->previous.side && record->previous.side != record->current.side;
        if (changed && fabs(record->current.difference) > worst->now)
            *worst =
                (overshoot){fabs(record->current.difference), fabs(record->previous.difference)};
    }
}

static overshoot find_overshoot(epi_actor *m) {
    static const unsigned kinds[] = {EPI_PREEMPTIVE, 0};
    const epi_mode *mode = epi_current_mode(m);
    const epi_transition *jumped[EPI_COUNT(kinds)] = {0};
    overshoot worst = {0};
    epi_state_of(m)->share = 0;
    for (int kind = 0; kind < EPI_COUNT(kinds); kind++)
        for (int i = 0; i < mode->out.count; i++) {
            const epi_transition *t = mode->out.items[i];
            if ((t->flags & EPI_PREEMPTIVE) != kinds[kind]) continue;
            if (epi_is_true(epi_guard_peek(m, t))) examine(m, t, &worst);
            if (!jumped[kind] && has_jumped(m, t)) jumped[kind] = t;
        }
    for (int kind = 0; kind < EPI_COUNT(kinds); kind++)
        if (jumped[kind]) examine(m, jumped[kind], &worst);
    return worst;
}

static bool objects(epi_actor *self, double *size) {
    const epi_step *step = epi_step_of(self);
    if (!step || step->locates) return false;
    bool objected = false;
    epi_actor *refinement;
    for (int i = 0; (refinement = next_stepper(self, &i));) {
        double proposal = step->size;
        const epi_stepping *stepping = refinement->def->stepping;
        if (!stepping->objects || !stepping->objects(refinement, &proposal)) continue;
        objected = true;
        *size = fmin(*size, proposal);
    }
    if (objected) return true;
    const overshoot d = find_overshoot(epi_controller(self));
    if (d.now == 0 || d.now < step->tolerance) return false;
    *size = fmin(*size, (step->size * (d.before + step->tolerance / 2)) / (d.before + d.now));
    return true;
}

static double suggest(epi_actor *self) {
    double size = INFINITY;
    epi_actor *refinement;
    for (int i = 0; (refinement = next_stepper(self, &i));)
        if (refinement->def->stepping->suggest)
            size = fmin(size, refinement->def->stepping->suggest(refinement));
    return size;
}

static void roll_back(epi_actor *self) {
    epi_actor *refinement, *m = epi_controller(self);
    for (int i = 0; (refinement = next_stepper(self, &i));)
        if (refinement->def->stepping->roll_back) refinement->def->stepping->roll_back(refinement);
    epi_machine_forget_choices(m);
    epi_list_clear(&epi_state_of(m)->picked);
}

static const epi_stepping stepping = {
    .guards = guards, .objects = objects, .suggest = suggest, .roll_back = roll_back};

const epi_class epi_hybrid_modal_director_class = {
    .name = "ptolemy.domains.continuous.kernel.HybridModalDirector",
    .doc = "Runs a modal model under a Continuous director, ending steps where a guard becomes "
           "true.",
    EPI_MODAL_HOOKS,
    .start = epi_modal_start,
    .fire = fire,
    .commit = commit,
    .rates = epi_modal_rates,
    .stepping = &stepping,
    .directing = &epi_modal_directing,
};
