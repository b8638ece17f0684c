/* The director of a modal model in continuous time: it takes part in the steps of the solver, so
 * that a transition is taken when its guard becomes true. */
#include "directors/fsm/hybrid.h"

typedef struct {
    bool overrun; /* a refinement has been fired past its stop time */
} hybrid;

/* In Ptolemy II a Continuous refinement that has reached its stop time still fires in the early
 * stages of one more step, after which the modal model is never ready again. */
static void overrun_ended(epi_actor *m, hybrid *s) {
    const epi_ints refinements = epi_current_mode(m)->refinements;
    for (int i = 0; i < refinements.count; i++) {
        epi_actor *refinement = epi_refinement(m, refinements, i);
        if (!refinement->status.ended || !refinement->inside ||
            refinement->def->directing->domain != EPI_DOMAIN_CONTINUOUS ||
            refinement->inside->now.time < refinement->inside->stop)
            continue;
        s->overrun = true;
        if (epi_prefire(refinement)) epi_fire(refinement);
    }
}

static void fire(epi_actor *self, void *state) {
    const epi_step *step = epi_step_of(self);
    if (step && (step->locates || !epi_has_quirk(self, EPI_QUIRK_STALE_OUTPUTS)))
        epi_modal_empty_cells(self);
    if (!step || !step->early) {
        epi_modal_fire(self, state);
        return;
    }
    epi_modal_begin_firing(self);
    epi_machine_fire_refinements(epi_controller(self));
    if (epi_has_quirk(self, EPI_QUIRK_STOP_SILENCES)) overrun_ended(epi_controller(self), state);
    epi_modal_pass_outputs(self, EPI_REFINEMENTS_ONLY);
}

/* The refinements of the latest firing, as far as they take part in steps; then the equations. */
static epi_actor *next_stepper(const epi_actor *self, int *position) {
    const epi_list *fired = &epi_state_of(epi_controller(self))->fired;
    while (*position < epi_list_count(fired)) {
        epi_actor *refinement = &self->run->actors[epi_int_at(fired, (*position)++)];
        if (refinement->def->stepping) return refinement;
    }
    return (*position)++ == epi_list_count(fired) ? epi_modal_equations(self) : NULL;
}

/* Guard functions, for accurate solvers */

static double measure(epi_actor *m, const epi_guard_part *part) {
    double *difference = &epi_record_of(m, part)->difference.latest;
    *difference = NAN;
    epi_part_observe(m, part);
    return isnan(*difference) ? 1 : *difference;
}

static int guards(epi_actor *self, double *values) {
    epi_actor *m = epi_controller(self);
    const epi_mode *mode = epi_current_mode(m);
    int count = 0;
    if (values) epi_machine_read(m);
    for (int i = 0; i < mode->out.count; i++)
        for (int j = 0; j < mode->out.items[i]->comparisons.count; j++) {
            const epi_guard_part *part = mode->out.items[i]->comparisons.items[j];
            if (part->continuous && values) values[count] = measure(m, part);
            count += part->continuous;
        }
    return count;
}

static void commit(epi_actor *self, void *state) {
    epi_actor *m = epi_controller(self);
    const epi_mode *mode = epi_current_mode(m);
    const bool accurate = epi_is_accurate(self);
    for (int i = 0; i < mode->out.count; i++)
        for (int j = 0; j < mode->out.items[i]->comparisons.count; j++) {
            const epi_guard_part *part = mode->out.items[i]->comparisons.items[j];
            if (accurate && part->continuous) measure(m, part);
            epi_comparison_commit(m, part);
        }
    hybrid *s = state;
    if (s->overrun && !epi_list_count(&epi_state_of(m)->chain)) epi_end(self);
    s->overrun = false;
    epi_modal_commit(self, state);
}

/* Refining a step, as Ptolemy II does */

/* An equality that does not hold is below or above; an inequality holds or fails. */
typedef enum { UNSEEN, HOLDS, FAILS, BELOW, ABOVE } side;

static side side_of(const epi_actor *m, const epi_guard_part *comparison, double difference) {
    const epi_operator op = comparison->expr->op;
    if (isnan(difference)) return UNSEEN;
    if (!epi_is_equality(comparison)) return epi_is_ordered(op, difference, 0) ? HOLDS : FAILS;
    if ((fabs(difference) <= epi_guard_tolerance(m)) == (op == EPI_EQUAL)) return HOLDS;
    return difference < 0 ? BELOW : ABOVE;
}

/* Whether the comparison has changed, between two sides that are both at least `least`. */
static bool has_changed(epi_actor *m, const epi_guard_part *comparison, side least) {
    const epi_watch d = epi_record_of(m, comparison)->difference;
    const side before = side_of(m, comparison, d.previous), now = side_of(m, comparison, d.latest);
    return before != now && before >= least && now >= least;
}

static bool has_jumped(epi_actor *m, const epi_transition *t) {
    for (int i = 0; i < t->comparisons.count; i++)
        if (has_changed(m, t->comparisons.items[i], BELOW)) return true;
    return false;
}

/* How far past its threshold a comparison has gone, and how far from it it was. */
typedef struct {
    double now, before;
} overshoot;

static void examine(epi_actor *m, const epi_transition *t, overshoot *worst) {
    for (int i = 0; i < t->comparisons.count; i++) {
        const epi_watch d = epi_record_of(m, t->comparisons.items[i])->difference;
        if (has_changed(m, t->comparisons.items[i], HOLDS) && fabs(d.latest) > worst->now)
            *worst = (overshoot){fabs(d.latest), fabs(d.previous)};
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
    .state = EPI_SHAPE(hybrid, 0, 0),
    .start = epi_modal_start,
    .fire = fire,
    .commit = commit,
    .rates = epi_modal_rates,
    .lower = epi_hybrid_lower,
    .tracing = &epi_machine_tracing,
    .stepping = &stepping,
    .directing = &epi_modal_directing,
};
