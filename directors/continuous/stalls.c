/* Telling the user when time stops advancing: what this director knows of Zeno points, chattering
 * and endless microsteps. */
#include "directors/continuous/engine/engine.h"
#include "kernel/equations/equations.h"

enum { MAX_NAMES = 12, SLIDING_BAND = 1000 /* tolerances */ };
/* Quantized states take a million quick events over a transient, and then slow down. */
enum { LASTING_CRAWLS = 20, LASTING_QUANTIZED_CRAWLS = 500 };

static epi_actor *root_of(epi_actor *self) {
    while (epi_plan_of(self)->placement == EPI_NESTED) {
        do self = self->parent;
        while (epi_domain_of_director(self) != EPI_DOMAIN_CONTINUOUS);
    }
    return self;
}

/* An accurate solver sees a guard move by about its own tolerance. */
static double tolerance_of(const epi_actor *root) {
    const epi_continuous *s = root->state;
    return s->step.locates ? s->accuracy : s->step.tolerance;
}

/* Equations are one actor, however many things they describe. */
void epi_note_guard(epi_actor *root, const epi_system *system, int guard, epi_term origin) {
    const epi_actor *owner = guard < 0 ? system->owners[origin] : system->guards.items[guard].owner;
    if (owner && owner->def == &epi_equations_class && system->guards.count > 1)
        epi_zeno_tell_apart(&((epi_continuous *)root->state)->zeno, root, owner,
                            guard < 0 ? system->guards.count + origin : guard);
}

/* A modal model speaks for its controller. */
void epi_note_event(epi_actor *root, const epi_actor *actor, epi_time t) {
    const bool is_spoken_for = !actor->inside && epi_domain_of(actor) == EPI_DOMAIN_MODAL;
    epi_note_child_event(root, is_spoken_for ? actor->parent : actor, t);
}

void epi_note_child_event(epi_actor *root, const epi_actor *actor, epi_time t) {
    epi_continuous *s = root->state;
    /* After an event a compatible solver steps over whatever is shorter than its first step. */
    const double blind = s->step.locates ? 0 : epi_param_real(root, EPI_INITIAL_STEP);
    epi_zeno_note(&s->zeno, root,
                  (epi_zeno_event){actor, t, t == s->scheduled, tolerance_of(root), blind,
                                   epi_stepper_of(root)->review});
}

void epi_note_request(epi_actor *self, epi_actor *child, epi_time t) {
    /* A nested director only passes requests on, and an eager actor makes them for every stage. */
    if (epi_domain_of_director(child) == EPI_DOMAIN_CONTINUOUS || child->unit->traits & EPI_EAGER)
        return;
    epi_actor *root = root_of(self);
    const bool watches = epi_makes_events(child);
    if (t == self->inside->now.time && watches) {
        epi_note_event(root, child, root->inside->now.time);
    } else if (t != self->inside->now.time && t != EPI_NEVER && !watches) {
        const epi_time due = epi_time_add(root->inside->now.time, t - self->inside->now.time);
        epi_zeno_note_scheduled(&((epi_continuous *)root->state)->zeno, root, child, due);
    }
}

static _Noreturn void fail_sliding(const epi_actor *integrator, double seconds) {
    const epi_actor *director = integrator->parent, *cause = integrator;
    for (int i = 0; i < integrator->input_count; i++) {
        const int place = integrator->inputs[i].index - director->unit->first_receiver;
        const int source = epi_plan_of(director)->schedule.sources[place];
        if (source >= 0) cause = director->children[source];
    }
    epi_fail(
        integrator,
        "chattering: its derivative, from '%s', keeps it in one place with %lld steps in %.3g s, "
        "as in a sliding mode; use --solver auto, which follows one, or " EPI_CHATTER_ADVICE
        "; if this is meant, raise --max-chatter",
        epi_site_path(cause->cx, cause->site), (long long)epi_zeno_patience(cause->run), seconds);
}

/* A compatible solver has no events for a switch in an expression. It just takes tiny steps, each
 * of which moves a state by more than the tolerance, and all of which take it nowhere. */
static void check_for_sliding(epi_actor *root, double steps, double seconds, bool is_slow) {
    epi_continuous *s = root->state;
    const epi_engine *e = root->cache;
    for (int i = 0; is_slow && i < epi_list_count(&s->slow_states); i++) {
        const double moved = fabs(e->states.trial[i] - *(double *)epi_list_at(&s->slow_states, i));
        if (moved < SLIDING_BAND * s->step.tolerance &&
            fabs(epi_engine_rate(e, i)) * seconds / steps > s->step.tolerance)
            fail_sliding(e->lowering->variables.items[i].actor, seconds);
    }
    epi_list_clear(&s->slow_states);
    for (int i = 0; is_slow && i < e->states.count; i++)
        *(double *)epi_list_push(root->cx, &s->slow_states, (epi_shape)EPI_SHAPE(double, 0, 0)) =
            e->states.trial[i];
}

static double haste_of(const epi_engine *e, int state) {
    return fabs(epi_engine_rate(e, state)) / (fabs(e->states.trial[state]) + tolerance_of(e->self));
}

/* Blames the state that moves fastest for its size. */
static _Noreturn void fail_crawling(const epi_engine *e, double step) {
    int worst = 0;
    for (int i = 0; e->lazy && i < e->states.count; i++) {
        epi_lazy_fetch(e, i);
        epi_engine_read(e, e->states.rates[i]);
    }
    for (int i = 1; i < e->states.count; i++)
        if (haste_of(e, i) > haste_of(e, worst)) worst = i;
    const epi_lowered_variable *v = &e->lowering->variables.items[worst];
    epi_fail(v->actor,
             "%sthe steps have shrunk to %.3g s, too short ever to reach the stop time, where its "
             "state is %g and its derivative %g; the solution may escape to infinity or oscillate "
             "ever faster, or the model may be stiff and need --solver auto; if this is meant, "
             "raise --max-chatter",
             epi_variable_prefix(v->actor, v->variable), step, e->states.trial[worst],
             epi_engine_rate(e, worst));
}

static void check_pace(epi_actor *root) {
    epi_continuous *s = root->state;
    const epi_engine *e = root->cache;
    const epi_time now = root->inside->now.time;
    const double steps = (double)s->paced_steps, seconds = epi_seconds(root, now - s->paced_from);
    const double gap = (double)(now - s->paced_from) / steps;
    s->paced_steps = 0;
    s->paced_from = now;
    if (!s->step.locates)
        check_for_sliding(root, steps, seconds, epi_zeno_is_stalled(root, now, gap));
    const int64_t lengths = (int64_t)steps / epi_zeno_patience(root->run);
    s->crawls = e->states.count && epi_zeno_is_hopeless(root, now, gap) ? s->crawls + lengths : 0;
    if (s->crawls >= (e->lazy ? LASTING_QUANTIZED_CRAWLS : LASTING_CRAWLS))
        fail_crawling(e, seconds / steps);
}

/* Whether bounces have ceased because the body has gone through, and not because it was knocked
 * away. Only a detector can miss that; a condition stays true. */
static bool has_escaped(const epi_actor *root, const epi_actor *a) {
    const epi_engine *e = root->cache;
    const epi_actor *child = a;
    while (child->parent != root) child = child->parent;
    const epi_lowered_child *lowered = e->lowering->children[child->rank];
    bool escaped = !lowered->is_described;
    for (int i = 0, w = e->watches.first[child->rank]; i < lowered->watchers.count; i++, w++) {
        const epi_direction direction = lowered->watchers.items[i].direction;
        const double above =
            epi_engine_read(e, e->watches.input[w]) - epi_engine_read(e, e->watches.level[w]);
        escaped |=
            (above < 0 && direction != EPI_RISING) || (above > 0 && direction != EPI_FALLING);
    }
    for (int i = 0; i < lowered->impacts.count; i++)
        escaped &= !lowered->impacts.items[i].is_constraint;
    return escaped;
}

void epi_note_step(epi_actor *root) {
    epi_continuous *s = root->state;
    const epi_time now = root->inside->now.time;
    if (epi_first_breakpoint(s).time == now) s->scheduled = now;
    if (++s->paced_steps >= epi_zeno_patience(root->run)) check_pace(root);
    if (!s->zeno.is_due) return;
    const epi_engine *e = root->cache;
    int moving = e->lazy ? e->lazy->moving : 0;
    for (int i = 0; !e->lazy && i < e->states.count; i++) moving += epi_engine_rate(e, i) != 0;
    epi_zeno_review(&s->zeno, root, now, moving, has_escaped);
}

/* Endless microsteps */

static void note_rank(void *user, int rank) {
    int *first = user;
    if (*first < 0 || rank < *first) *first = rank;
}

/* Searches upstream, breadth first. By rank: the next child on a shortest way to `origin`, or -1.
 */
static int *ways_to(const epi_actor *self, int origin) {
    int *next = EPI_NEW(self->cx, int, self->child_count);
    for (int i = 0; i < self->child_count; i++) next[i] = -1;
    epi_ints queue = {0};
    EPI_APPEND(self->cx, queue, origin);
    for (int head = 0; head < queue.count; head++) {
        const epi_actor *child = self->children[queue.items[head]];
        for (int i = 0; i < child->input_count; i++) {
            const int place = child->inputs[i].index - self->unit->first_receiver;
            const int source = epi_plan_of(self)->schedule.sources[place];
            if (source < 0 || next[source] >= 0) continue;
            next[source] = child->rank;
            EPI_APPEND(self->cx, queue, source);
        }
    }
    return next;
}

static const char *cycle_through(const epi_actor *self, int origin, const int *next) {
    epi_text text = {.cx = self->cx};
    for (int rank = origin, count = 0; count == 0 || rank != origin; rank = next[rank])
        if (count++ <= MAX_NAMES)
            epi_text_printf(
                &text, "%s -> ",
                count > MAX_NAMES ? "..." : epi_site_path(self->cx, self->children[rank]->site));
    epi_text_printf(&text, "%s", epi_site_path(self->cx, self->children[origin]->site));
    return text.chars;
}

static _Noreturn void fail_standstill(epi_actor *self) {
    const epi_tag now = self->inside->now;
    int origin = -1;
    epi_visit_due(self->state, now.time, note_rank, &origin);
    const char *lead = epi_format(self->cx, "time stands still: %lld microsteps have passed",
                                  (long long)now.microstep);
    const char *otherwise = "if the chain of events is finite, raise --max-microsteps";
    if (origin < 0) epi_fail(self, "%s; %s", lead, otherwise);
    const epi_actor *actor = self->children[origin];
    const int *next = ways_to(self, origin);
    const char *cycle = next[origin] < 0 ? "" : cycle_through(self, origin, next);
    if (epi_domain_of_director(actor) == EPI_DOMAIN_MODAL)
        epi_fail(actor,
                 "%s, and this state machine takes a transition in each%s%s; make sure that each "
                 "transition makes its guard false, as with hysteresis or a timeout; %s",
                 lead, *cycle ? ", in the cycle " : "", cycle, otherwise);
    epi_fail(
        actor,
        "%s, and this actor asks for one more each time%s%s; put a delay in time on the way of "
        "its events, or a condition that stops them; %s",
        lead, *cycle ? ", in the cycle " : "", cycle, otherwise);
}

void epi_stop_at_zeno(epi_actor *root) {
    epi_clock *top = root->run->actors->inside;
    const epi_time stop = top->stop;
    epi_zeno_conclude(&((epi_continuous *)root->state)->zeno, root);
    top->stop_asked |= top->stop < stop;
}

void epi_note_standstill(epi_actor *self) {
    epi_stop_at_zeno(root_of(self));
    if (!self->run->actors->inside->stop_asked) fail_standstill(self);
}
