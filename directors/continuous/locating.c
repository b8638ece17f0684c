/* What the steppers that locate events share. */
#include "directors/continuous/locating.h"

#include "kernel/tape/graph.h"

/* Where the model sets no maxStepSize, a step may be this fraction of the time so far. */
#define DEFAULT_STEP_PER_AGE 0.05

/* The survey */

static void add_root(epi_survey *s, epi_term term, const epi_actor *owner) {
    EPI_APPEND(s->l->cx, s->roots, term);
    if (owner && !s->owners[term]) s->owners[term] = (epi_actor *)owner;
}

static void find_unlowered(epi_survey *s, epi_actor *a) {
    const epi_stepping *stepping = a->def->stepping;
    if (stepping && stepping->guards) EPI_APPEND(s->l->cx, s->guarded, a);
    for (int i = 0; epi_shares_steps(a) && i < a->child_count; i++)
        find_unlowered(s, a->children[i]);
}

static void survey_child(epi_survey *s, epi_actor *actor) {
    const epi_lowered_child *child = &s->l->children[actor->rank];
    for (int i = 0; i < child->alarms.count; i++)
        add_root(s, child->alarms.items[i].condition, child->alarms.items[i].actor);
    for (int i = 0; i < child->watchers.count; i++) {
        add_root(s, child->watchers.items[i].input, child->watchers.items[i].actor);
        add_root(s, child->watchers.items[i].level, NULL);
    }
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        add_root(s, s->l->variables.items[i].rate, s->l->variables.items[i].actor);
        if (!child->is_described) EPI_APPEND(s->l->cx, s->unlowered_states, i);
    }
    if (child->is_described) return;
    find_unlowered(s, actor);
    if (actor->def->stepping && actor->def->stepping->suggest)
        EPI_APPEND(s->l->cx, s->suggesting, actor);
}

static bool is_unlowered(const epi_survey *s, const epi_actor *a) {
    while (a != s->l->director && a->parent && a->parent != s->l->director) a = a->parent;
    return a == s->l->director || (a->parent && s->l->children[a->rank].unlowered);
}

/* A signal's term belongs to the actor that computed it, and not to one that passed it on. */
static void survey_signal(epi_survey *s, int receiver) {
    epi_run *run = s->l->director->run;
    const epi_term term = epi_lower_channel(s->l, &run->channels[receiver]).term;
    const epi_ints *senders = &run->model->receivers.items[receiver].senders;
    if (!term || !senders->count) return;
    epi_actor *sender = &run->actors[run->model->senders.items[senders->items[0]].at.unit];
    bool passes_on = sender->inside;
    for (int i = 0; !s->owners[term] && !passes_on && i < sender->input_count; i++)
        passes_on = epi_lower_channel(s->l, &sender->inputs[i]).term == term;
    if (!passes_on && !s->owners[term]) s->owners[term] = sender;
    if (!is_unlowered(s, run->channels[receiver].reader)) return;
    add_root(s, term, NULL);
    EPI_APPEND(s->l->cx, s->seen, term);
}

/* A detector compares the ends of a step, so it too must see its input just before a jump. */
static bool *find_jumps(const epi_survey *s) {
    bool *jumps = EPI_NEW(s->l->cx, bool, epi_tape_size(s->l->tape));
    epi_ints watched = {0};
    for (int i = 0; i < s->seen.count; i++) EPI_APPEND(s->l->cx, watched, s->seen.items[i]);
    for (int rank = 0; rank < s->l->director->child_count; rank++) {
        const epi_lowered_child *child = &s->l->children[rank];
        for (int i = 0; i < child->watchers.count; i++)
            EPI_APPEND(s->l->cx, watched, child->watchers.items[i].input);
    }
    const epi_term *cone;
    for (int i = epi_tape_cone(s->l->tape, watched.items, watched.count, &cone); i-- > 0;) {
        const epi_opcode op = epi_tape_at(s->l->tape, cone[i])->op;
        jumps[cone[i]] = op != EPI_OP_ABS && op != EPI_OP_MIN && op != EPI_OP_MAX;
    }
    return jumps;
}

epi_survey epi_survey_of(epi_lowering *l) {
    epi_survey survey = {l}, *s = &survey;
    const int size = epi_tape_size(s->l->tape);
    s->owners = EPI_NEW(s->l->cx, epi_actor *, size + 1);
    for (int i = 0; i < s->l->receivers; i++) survey_signal(s, s->l->first_receiver + i);
    for (int i = 0; i < s->l->director->child_count; i++)
        survey_child(s, s->l->director->children[i]);
    /* An actor makes its inner terms just before those that it declares. */
    s->owners[size] = s->l->director;
    for (int term = size - 1; term > 0; term--)
        if (!s->owners[term]) s->owners[term] = s->owners[term + 1];
    s->jumps = find_jumps(s);
    return survey;
}

/* Settings */

/* The least errorTolerance that the model gives, here or in a nested director. */
static double least_tolerance(const epi_actor *a) {
    double least = INFINITY;
    if (a->def->directing->domain == EPI_DOMAIN_CONTINUOUS && epi_is_given(a, EPI_ERROR_TOLERANCE))
        least = epi_param_real(a, EPI_ERROR_TOLERANCE);
    for (int i = 0; i < a->child_count; i++)
        if (epi_shares_steps(a->children[i])) least = fmin(least, least_tolerance(a->children[i]));
    return least;
}

double epi_given_tolerance(const epi_actor *self) {
    return epi_is_given(self, EPI_ERROR_TOLERANCE) ? least_tolerance(self) : 0;
}

double epi_longest_step(const epi_actor *self, epi_time now) {
    const double longest = epi_param_real(self, EPI_LONGEST_STEP);
    const double by_age = DEFAULT_STEP_PER_AGE * epi_seconds(self, now - self->inside->start);
    if (by_age > longest && !epi_is_given(self, EPI_LONGEST_STEP)) return by_age;
    return longest > 0 ? longest : self->run->resolution;
}

/* Steps */

epi_time epi_within(const epi_actor *self, epi_time limit, epi_time start, double size) {
    if (!(size > 0 && size < epi_seconds(self, limit - start))) return limit;
    const epi_time ticks = epi_time_nearest(size, self->run->resolution);
    return ticks >= limit - start ? limit : start + (ticks ? ticks : 1);
}

epi_time epi_step_limit_of(epi_engine *e, const epi_survey *survey, epi_time start) {
    const epi_time breakpoint = epi_first_breakpoint(e->state).time;
    if (start >= EPI_NEVER / 2)
        epi_fail(e->self,
                 "time has run out of ticks; set a stop time, or a coarser timeResolution");
    epi_time limit = breakpoint > start && breakpoint != EPI_NEVER ? breakpoint : EPI_NEVER / 2;
    limit = epi_within(e->self, limit, start, e->state->size);
    if (e->state->redoing) return limit;
    for (int i = 0; i < survey->suggesting.count; i++) {
        epi_actor *a = survey->suggesting.items[i];
        limit = epi_within(e->self, limit, start, a->def->stepping->suggest(a));
    }
    return limit;
}

bool epi_yield_to_microstep(epi_actor *self) {
    epi_continuous *s = self->state;
    if (epi_first_breakpoint(s).time != s->start.time || s->redoing) return false;
    s->size = 0;
    epi_evaluate_discretely(self, EPI_INPUTS_ABSENT);
    return true;
}

void epi_engine_visit(epi_engine *e, epi_time t) {
    e->state->step.stage = 1;
    e->state->step.early = true;
    e->self->inside->now = (epi_tag){t, 0};
    epi_engine_moved(e);
    if (!e->awake_shapers) return;
    EPI_FOR_EACH_BIT (position, &e->awake) {
        const epi_lowered_child *child = &e->lowering->children[epi_engine_rank_at(e, position)];
        for (int i = child->first_variable; i < child->first_variable + child->variable_count;
             i++) {
            epi_variable *v = e->lowering->variables.items[i].variable;
            if (e->lazy) epi_lazy_fetch(e, i);
            v->trial = e->trial[i];
            v->has_rate = false;
        }
    }
}
