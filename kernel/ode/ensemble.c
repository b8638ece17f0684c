/* Stepping one part of an ensemble, and reading its states. */
#include "kernel/ode/ensemble.h"

#include "kernel/tape/graph.h"

/* A guard that is turned back has cleared its level after so many ticks, and so many events that
 * are no further apart are chatter. */
enum { SOON = 10000, MOST_QUICK_EVENTS = 8 };

void epi_ensemble_init(epi_ensemble *e) {
    const int count = e->partition.parts.count;
    e->shared = EPI_NEW(e->cx, epi_integrator *, e->partition.forms.count);
    e->own = EPI_NEW(e->cx, epi_integrator *, count);
    e->agenda = epi_agenda_new(e->cx, count);
    e->waiting = epi_bitset_new(e->cx, count);
}

EPI_INLINE void reserve(const epi_ensemble *e, int part, int degree) {
    const epi_part *p = &e->partition.parts.items[part];
    epi_list *numbers = &e->memories[part].numbers;
    const int count = p->inputs.count + (degree + 4) * p->states.count + 1;
    if (epi_list_count(numbers) < count)
        epi_list_resize(e->cx, numbers, (epi_shape)EPI_SHAPE(double, 0, 0), count);
}

void epi_ensemble_begin(epi_ensemble *e, epi_list *memories, epi_time t) {
    epi_list_clear(memories);
    epi_list_resize(e->cx, memories, (epi_shape)EPI_SHAPE(epi_part_memory, 0, 4),
                    e->partition.parts.count);
    e->memories = (epi_part_memory *)memories->items;
    for (int part = 0; part < e->partition.parts.count; part++) {
        epi_part_memory *m = &e->memories[part];
        *m = (epi_part_memory){.start = t, .until = t, .event = -EPI_NEVER / 2, .is_fresh = true};
        reserve(e, part, EPI_USUAL_DEGREE);
        for (int i = 0; i < epi_list_count(&m->numbers); i++) epi_part_inputs(e, part)[i] = NAN;
    }
}

void epi_ensemble_attach(epi_ensemble *e, epi_list *memories) {
    e->memories = (epi_part_memory *)memories->items;
    for (int part = 0; part < e->partition.parts.count; part++) {
        const epi_part_memory *m = &e->memories[part];
        e->agenda.due[part] = m->until;
        if (m->status == EPI_PART_WAITS) epi_bitset_add(&e->waiting, part);
    }
    epi_agenda_replay(&e->agenda);
}

/* Reading */

EPI_INLINE double state_of(const epi_ensemble *e, int part, int i, epi_time t) {
    const epi_part_memory *m = &e->memories[part];
    const ptrdiff_t n = e->partition.parts.items[part].states.count;
    const double *x = epi_part_states(e, part) + i, *c = x + 3 * n;
    if (t <= m->start || !m->span) return x[0];
    if (t >= m->until) return x[n];
    const double s = (double)(t - m->start) / (double)m->span;
    double sum = c[m->degree * n];
    for (int k = m->degree - 1; k >= 0; k--) sum = sum * s + c[k * n];
    return sum;
}

double epi_ensemble_state(const epi_ensemble *e, int state, epi_time t) {
    const struct epi_place place = e->partition.places[state];
    return state_of(e, place.part, place.index, t);
}

static const epi_form *form_of(const epi_ensemble *e, int part) {
    return e->partition.forms.items[e->partition.parts.items[part].form];
}

static epi_integrator *integrator_of(epi_ensemble *e, int part, bool has_history) {
    epi_integrator **it =
        has_history ? &e->own[part] : &e->shared[e->partition.parts.items[part].form];
    if (*it) return *it;
    epi_arena *heap = epi_use_arena(e->cx, e->arena);
    *it = EPI_NEW(e->cx, epi_integrator, 1);
    epi_integrator_init(*it, e->cx, &form_of(e, part)->system, e->solver, e->tolerances,
                        e->resolution);
    (*it)->evaluations = e->evaluations;
    epi_use_arena(e->cx, heap);
    return *it;
}

EPI_INLINE void load(epi_ensemble *e, int part, epi_integrator *it, epi_time t) {
    const epi_form *form = form_of(e, part);
    const double *inputs = epi_part_inputs(e, part);
    for (int i = 0; i < form->input_places.count; i++)
        form->registers[form->input_places.items[i]] = inputs[i];
    const bool is_at_start = t == e->memories[part].start;
    for (int i = 0; !is_at_start && i < it->ode.n; i++) it->step.spare[i] = state_of(e, part, i, t);
    it->step.memory = &e->memories[part].ode;
    epi_integrator_load(it, t, is_at_start ? epi_part_states(e, part) : it->step.spare,
                        e->memories[part].is_fresh);
}

const epi_integrator *epi_part_visit(epi_ensemble *e, int part, epi_time t) {
    epi_integrator *it = integrator_of(e, part, false);
    load(e, part, it, t);
    return it;
}

const epi_guard *epi_part_guard(epi_ensemble *e, int part) {
    return &integrator_of(e, part, false)->watch.guards.items[e->memories[part].guard];
}

/* Stepping */

void epi_part_halt(epi_ensemble *e, int part, epi_time t) {
    epi_part_memory *m = &e->memories[part];
    const int n = e->partition.parts.items[part].states.count;
    double *x = epi_part_states(e, part);
    for (int i = 0; i < n; i++) x[i] = state_of(e, part, i, t);
    if (m->status == EPI_PART_HAS_EVENT && t == m->until) {
        m->quick = t - m->event <= SOON ? m->quick + 1 : 0;
        m->event = t;
        memcpy(x + 2 * (ptrdiff_t)n, x, (size_t)n * sizeof *x);
    }
    m->is_fresh = m->status != EPI_PART_GOES_ON || t != m->until;
    m->status = EPI_PART_WAITS;
    m->start = m->until = t;
    m->span = 0;
    epi_bitset_add(&e->waiting, part);
}

static bool is_still(const epi_integrator *it, const epi_form *form) {
    for (int i = 0; i < it->ode.n; i++)
        if (it->step.f0[i] != 0) return false;
    return !form->has_time;
}

/* Whether the states have jumped at an event, and its guard is not back soon on the side it left.
 */
static bool may_rest(const epi_ensemble *e, int part, epi_integrator *it) {
    const epi_part_memory *m = &e->memories[part];
    const epi_ode_step *step = &it->step;
    epi_watch_list *watch = &it->watch;
    if (m->event != m->start ||
        !memcmp(step->x0, epi_part_states_before(e, part), (size_t)it->ode.n * sizeof(double)))
        return false;
    if (epi_guard_is_idle(&watch->guards.items[m->guard])) return false;
    const epi_time t = step->end - step->start > SOON ? step->start + SOON : step->end;
    epi_ode_copy(&it->ode, it->ode.x, epi_integrator_states_at(it, t, 0));
    watch->registers[watch->time_place] = epi_time_seconds(t, e->resolution);
    epi_program_run(watch->all, watch->registers);
    return epi_side_of(watch->registers[watch->places[m->guard]]) != m->from;
}

static void keep_step(epi_ensemble *e, int part, epi_integrator *it, epi_event_search found) {
    epi_part_memory *m = &e->memories[part];
    const epi_ode_step *step = &it->step;
    const ptrdiff_t n = it->ode.n;
    if (found.guard) epi_integrator_stop_short(it, &found);
    m->span = step->end - step->start;
    m->until = found.time;
    m->status = found.is_early ? EPI_PART_NEARS_JUMP
                : found.guard  ? EPI_PART_HAS_EVENT
                               : EPI_PART_GOES_ON;
    if (m->span > 1) epi_integrator_interpolate(it);
    m->degree = m->span > 1 ? step->degree : 0;
    reserve(e, part, m->degree);
    double *x = epi_part_states(e, part), lean = 0;
    const double *c = m->degree ? step->dense : x;
    const ptrdiff_t degree = m->degree, stride = it->ode.stride;
    for (int i = 0; i < n; i++)
        for (ptrdiff_t k = 0; k <= degree; k++) x[(3 + k) * n + i] = c[k * stride + i];
    if (m->status == EPI_PART_HAS_EVENT) {
        int count;
        m->guard = (int32_t)(found.guard - it->watch.guards.items);
        m->from = epi_side_left(&it->watch, m->guard);
        lean = epi_integrator_lean(it, found.time, found.guard, &count);
    }
    memcpy(x + n, epi_integrator_states_at(it, m->until, lean), (size_t)n * sizeof *x);
}

static epi_part_outcome take_step(epi_ensemble *e, int part, double room) {
    epi_part_memory *m = &e->memories[part];
    if (m->quick >= MOST_QUICK_EVENTS) return EPI_PART_CHATTERS;
    const epi_form *form = form_of(e, part);
    epi_integrator *it = form->varies ? integrator_of(e, part, m->ode.stiffness.is_stiff) : NULL;
    if (it) load(e, part, it, m->start);
    e->latest = it;
    if (!it || is_still(it, form)) {
        m->status = EPI_PART_GOES_ON;
        m->until = EPI_NEVER;
        return EPI_PART_STEPPED;
    }
    if (m->ode.size == 0) m->ode.size = room;
    const epi_time ticks = epi_time_nearest(room, e->resolution), most = EPI_NEVER / 2 - m->start;
    if (most <= 0 || epi_integrator_step(it, m->start + (ticks < 1      ? 1
                                                         : ticks < most ? ticks
                                                                        : most))
                             .verdict != EPI_STEP_TAKEN)
        return EPI_PART_FAILED;
    if (epi_integrator_review(it, room) >= 0) return EPI_PART_FAILED;
    if (may_rest(e, part, it)) return EPI_PART_CHATTERS;
    const epi_event_search found = epi_integrator_find_event(it);
    if (found.blind) return EPI_PART_FAILED;
    keep_step(e, part, it, found);
    return EPI_PART_STEPPED;
}

epi_part_outcome epi_part_step(epi_ensemble *e, int part, double room) {
    e->latest = NULL;
    const epi_part_outcome outcome = take_step(e, part, room);
    if (outcome == EPI_PART_STEPPED) epi_bitset_remove(&e->waiting, part);
    epi_agenda_set(&e->agenda, part,
                   outcome == EPI_PART_STEPPED ? e->memories[part].until : EPI_NEVER);
    return outcome;
}
