/* Model Exchange under a QSS or DE director, where the actor runs kernel/quantized for itself.
 *
 * Outputs are fitted by finite differences along the states, are quantized as those are, and are
 * sent as smooth tokens. Event indicators are sampled at the end of each step. */
#include "actors/fmu/fmu.h"
#include "kernel/tape/graph.h"

#include <strings.h>

/* A fit is trusted for twice the latest step, and for less than this part of the run. */
#define FIRST_REACH 1e-6
#define LONGEST_REACH 0.01
#define REACH_DECAY 0.9
/* Finite differences are this part of the reach apart. */
#define SPACING (1.0 / 64)
/* At an event, an output that has drifted by this part of its quantum is renewed. */
#define NEARLY 0.99

/* Of a state, only x is used. */
typedef struct {
    epi_series x, q;
    double quantum, unused;
} track;

typedef struct {
    int32_t order;
    bool is_implicit, shows_all;
    double absolute, relative; /* quanta */
    double reach;
    epi_time origin, anchor; /* the start, and the time that the polynomials count from */
    epi_time due, requested;
    track tracks[]; /* states, then outputs; and then the arrays of `parts` */
} integrator;

typedef struct {
    epi_actor *a;
    integrator *z;
    epi_fmu *fmu;
    const epi_fmu_plan *plan;
    double *vector, *samples;  /* one a state; four a track */
    double *previous, *latest; /* indicators */
    epi_qss *system;
} parts;

static size_t workspace_size(const epi_fmu_plan *plan) {
    const size_t tracks = (size_t)plan->states + (size_t)plan->outputs.count;
    return sizeof(integrator) + tracks * sizeof(track) +
           ((size_t)plan->states + 4 * tracks + 2 * (size_t)plan->indicators) * sizeof(double);
}

static parts parts_of(epi_actor *a) {
    parts p = {a, epi_fmu_workspace(a), epi_fmu_of(a), a->plan};
    const size_t tracks = (size_t)p.plan->states + (size_t)p.plan->outputs.count;
    p.vector = (double *)(p.z->tracks + tracks);
    p.samples = p.vector + p.plan->states;
    p.previous = p.samples + 4 * tracks;
    p.latest = p.previous + p.plan->indicators;
    return p;
}

static double *samples_of(const parts *p, int i) { return p->samples + 4 * (size_t)i; }

/* Settings */

int epi_fmu_quantized_order(const char *solver) {
    if (strncasecmp(solver, "li", 2) == 0) solver += 2;
    const bool is_known =
        strncasecmp(solver, "qss", 3) == 0 && solver[3] >= '1' && solver[3] <= '3';
    return is_known ? solver[3] - '0' : 0;
}

static epi_value setting(const epi_actor *a, const char *name, epi_value otherwise) {
    const epi_node *node = epi_node_member(a->parent->unit->director_node, EPI_PROPERTY, name);
    return node && node->slot >= 0 ? a->run->params[node->slot] : otherwise;
}

static void start(epi_actor *a) {
    integrator *z = epi_fmu_workspace(a);
    const epi_settings *settings = &a->run->settings;
    const char *solver = a->run->model->solver;
    if (!solver || (!epi_fmu_quantized_order(solver) && !epi_fmu_plan_of(a)->is_alone))
        solver =
            epi_trim(a->cx, epi_chars(a->cx, setting(a, "QSSSolver", epi_string(a->cx, "qss2"))));
    z->order = epi_fmu_quantized_order(solver);
    if (!z->order)
        epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site,
                     "there is no solver '%s'; use qss1, qss2, qss3, liqss1, liqss2 or liqss3",
                     solver);
    z->is_implicit = strncasecmp(solver, "li", 2) == 0;
    z->absolute = epi_real(a->cx, setting(a, "absoluteQuantum", epi_double(1e-4)));
    z->relative = epi_real(a->cx, setting(a, "relativeQuantum", epi_double(0)));
    if (settings->atol > 0) z->absolute = settings->atol;
    if (settings->rtol > 0) z->relative = settings->rtol;
    z->origin = z->anchor = z->due = z->requested = epi_now(a);
    z->reach = FIRST_REACH;
    epi_request(a, epi_now(a));
}

/* Evaluating the FMU */

static void feed_smooth_inputs(const parts *p, double ahead) {
    for (int i = 0; i < p->plan->feeds.count; i++) {
        const epi_fmu_link *link = &p->plan->feeds.items[i];
        const epi_value v = link->port < 0 ? epi_absent() : epi_in(p->a, link->port);
        if (v.kind != EPI_SMOOTH || !link->sized.variable->is_continuous) continue;
        const double *d = epi_smooth_of(v)->d;
        const epi_series input = {{d[0], d[1], d[2] / 2, d[3] / 6}};
        epi_fmu_give(p->a, i, epi_double(epi_series_at(&input, ahead)));
    }
}

/* Puts the FMU `ahead` seconds after now. Returns false if it refuses. */
static bool put(const parts *p, double ahead, const double *states) {
    epi_fmu_set_time(p->fmu, epi_fmu_seconds(p->a, epi_now(p->a)) + ahead);
    feed_smooth_inputs(p, ahead);
    return epi_fmu_set_states(p->fmu, states, p->plan->states);
}

static void place(const parts *p, double ahead) {
    const double h = epi_seconds(p->a, epi_now(p->a) - p->z->anchor) + ahead;
    for (int i = 0; i < p->plan->states; i++) p->vector[i] = epi_series_at(&p->z->tracks[i].x, h);
    if (!put(p, ahead, p->vector)) epi_fmu_give_up(p->fmu, "the FMU refuses its states");
}

static void read_vector(const parts *p, epi_fmu_vector vector, double *values) {
    const int count = vector == EPI_FMU_INDICATORS ? p->plan->indicators : p->plan->states;
    if (!epi_fmu_read(p->fmu, vector, values, count))
        epi_fmu_give_up(p->fmu, "the FMU cannot be evaluated here");
}

static bool has_crossed(const parts *p, double ahead) {
    if (!p->plan->indicators) return false;
    place(p, ahead);
    read_vector(p, EPI_FMU_INDICATORS, p->latest);
    return epi_fmu_has_crossed(p->previous, p->latest, p->plan->indicators);
}

/* States */

static void rates(void *user, epi_time t, double ahead, const double *x, double *values) {
    const parts p = parts_of(user);
    if (t > epi_now(p.a)) ahead += epi_seconds(p.a, t - epi_now(p.a));
    if (put(&p, ahead, x) && epi_fmu_read(p.fmu, EPI_FMU_RATES, values, p.plan->states)) return;
    for (int i = 0; i < p.plan->states; i++) values[i] = NAN;
}

static epi_qss *new_system(const parts *p) {
    epi_ctx *cx = p->a->cx;
    epi_arena *heap = epi_use_arena(cx, &p->a->run->fixed);
    epi_system *system = EPI_NEW(cx, epi_system, 1);
    epi_qss_problem *problem = EPI_NEW(cx, epi_qss_problem, 1);
    const int first = p->z->is_implicit ? EPI_LIQSS1 : EPI_QSS1;
    *problem = (epi_qss_problem){p->a->parent, &epi_solvers[first + p->z->order - 1], system,
                                 .rates = rates, .user = p->a};
    system->tape = epi_tape_new(cx);
    for (int i = 0; i < p->plan->states; i++) {
        epi_system_add_state(cx, system, p->a)->is_external = true;
        EPI_APPEND(cx, problem->quanta, (epi_quanta){p->z->absolute, p->z->relative});
    }
    epi_qss *made = epi_qss_new(problem);
    epi_use_arena(cx, heap);
    return made;
}

static epi_qss_memory *memory_of(const parts *p) {
    return &((epi_fmu_state *)p->a->state)->quantized;
}

static void connect(parts *p) {
    void **system = epi_fmu_tools(p->a);
    const bool is_new = !*system;
    p->system = *system = is_new ? new_system(p) : *system;
    if (is_new && memory_of(p)->tracks.count) epi_qss_attach(p->system, memory_of(p));
    epi_qss_resume(p->system, memory_of(p));
}

/* Brings the states to now, or starts them from the tracks if there is no memory of them. */
static void renew(const parts *p) {
    epi_qss_memory *memory = memory_of(p);
    if (memory->tracks.count) {
        epi_qss_advance(p->system, epi_now(p->a), &(int64_t){INT64_MAX});
        if (((epi_fmu_state *)p->a->state)->has_news) epi_qss_refit(p->system);
    } else {
        memory->now = epi_now(p->a);
        epi_qss_attach(p->system, memory);
        for (int i = 0; i < p->plan->states; i++)
            epi_qss_set_state(p->system, i, p->z->tracks[i].x.c[0]);
    }
    epi_qss_settle(p->system);
    for (int i = 0; i < p->plan->states; i++)
        p->z->tracks[i].x = epi_qss_state_at(memory, i, memory->now, p->a->run->resolution);
}

static void move_anchor(const parts *p) {
    integrator *z = p->z;
    const double h = epi_seconds(p->a, epi_now(p->a) - z->anchor);
    if (h == 0) return;
    for (int i = 0; i < p->plan->states + p->plan->outputs.count; i++) {
        z->tracks[i].x = epi_series_shifted(z->tracks[i].x, h);
        z->tracks[i].q = epi_series_shifted(z->tracks[i].q, h);
    }
    z->anchor = epi_now(p->a);
    const epi_time stop = p->a->run->actors->inside->stop;
    const double span = stop == EPI_NEVER
                            ? epi_seconds(p->a, z->anchor - z->origin) + 1
                            : epi_seconds(p->a, stop - p->a->run->actors->inside->start);
    z->reach = fmax(FIRST_REACH, fmin(fmax(2 * h, REACH_DECAY * z->reach), LONGEST_REACH * span));
}

static void restart(const parts *p) {
    read_vector(p, EPI_FMU_STATES, p->vector);
    read_vector(p, EPI_FMU_INDICATORS, p->previous);
    for (int i = 0; i < p->plan->states; i++) p->z->tracks[i].x = (epi_series){{p->vector[i]}};
    epi_list_clear(&memory_of(p)->tracks);
    renew(p);
}

/* Outputs */

/* Run alone, the FMU is sampled on a grid instead. */
static bool is_smooth(const parts *p, int output) {
    const epi_fmu_variable *v = p->plan->outputs.items[output].sized.variable;
    return v->is_continuous && !v->dimensions.count && !p->plan->is_alone;
}

static epi_value output_now(const parts *p, int i) {
    return epi_fmu_get(p->fmu, p->plan->outputs.items[i].sized);
}

static void send_plainly(const parts *p, int i, epi_value v) {
    epi_send(p->a, p->plan->outputs.items[i].port, epi_fmu_output_at(p->a, i)->sent = v);
}

static void show_all(const parts *p) {
    for (int i = 0; i < p->plan->outputs.count; i++) send_plainly(p, i, output_now(p, i));
}

static void send_smoothly(const parts *p, int i, track *t) {
    t->q = t->x;
    t->q.c[p->z->order] = 0;
    t->quantum = fmax(p->z->absolute, p->z->relative * fabs(t->x.c[0]));
    const epi_smooth token = {epi_now(p->a),
                              p->z->order - 1,
                              {t->q.c[0], t->q.c[1], 2 * t->q.c[2]},
                              p->a->run->resolution};
    epi_send(p->a, p->plan->outputs.items[i].port, epi_smooth_token(p->a->cx, &token));
}

static void publish(const parts *p) {
    const double spacing = SPACING * p->z->reach;
    const int first = p->plan->states;
    for (int k = p->z->order; k >= 0; k--) {
        place(p, k * spacing);
        for (int i = 0; i < p->plan->outputs.count; i++)
            if (is_smooth(p, i)) samples_of(p, first + i)[k] = output_now(p, i).real;
    }
    for (int i = 0; i < p->plan->outputs.count; i++) {
        track *t = &p->z->tracks[first + i];
        if (is_smooth(p, i)) {
            t->x = epi_series_through(samples_of(p, first + i), p->z->order + 1, spacing);
            if (p->z->shows_all || !(fabs(t->x.c[0] - t->q.c[0]) < NEARLY * t->quantum))
                send_smoothly(p, i, t);
            continue;
        }
        const epi_value v = output_now(p, i);
        if (p->z->shows_all || !epi_fmu_same(p->a->cx, v, epi_fmu_output_at(p->a, i)->sent))
            send_plainly(p, i, v);
    }
}

/* Scheduling */

static epi_time next_step(const parts *p) {
    epi_actor *a = p->a;
    const epi_time now = epi_now(a);
    double delay = p->z->reach;
    for (int i = 0; i < p->plan->outputs.count; i++) {
        if (!is_smooth(p, i)) continue;
        const track *t = &p->z->tracks[p->plan->states + i];
        epi_series drift = t->x;
        for (int k = 0; k <= EPI_SERIES_ORDER; k++) drift.c[k] -= t->q.c[k];
        delay = fmin(delay, epi_series_exit(&drift, -t->quantum, t->quantum));
    }
    const epi_time ticks = epi_time_nearest(delay, a->run->resolution);
    epi_time due = epi_time_add(now, ticks > 1 ? ticks : 1), clear = now;
    if (epi_qss_next(p->system) < due) due = epi_qss_next(p->system);
    if (epi_fmu_event_tick(a, now) < due) due = epi_fmu_event_tick(a, now);
    if (a->clock->stop > now && a->clock->stop < due) due = a->clock->stop;
    if (!has_crossed(p, epi_seconds(a, due - now))) return due;
    while (due - clear > 1) {
        const epi_time middle = clear + (due - clear) / 2;
        *(has_crossed(p, epi_seconds(a, middle - now)) ? &due : &clear) = middle;
    }
    return due;
}

static void request(const parts *p, epi_time t) {
    if (p->z->requested > epi_now(p->a)) epi_withdraw(p->a, p->z->requested);
    epi_request(p->a, p->z->requested = t);
}

/* Whether an input has jumped: one that is smooth only ever moves. */
static bool inputs_jump(const parts *p) {
    feed_smooth_inputs(p, 0);
    return epi_fmu_is_behind(p->a, EPI_FMU_ALL);
}

/* Ends a step. Returns whether an event of the FMU's own follows, at the next microstep. */
static bool end_step(const parts *p) {
    epi_actor *a = p->a;
    epi_fmu_state *s = a->state;
    const bool has_moved = epi_now(a) > p->z->anchor;
    const bool is_timed = has_moved && epi_now(a) >= epi_fmu_event_tick(a, p->z->anchor);
    move_anchor(p);
    const bool crossed = has_crossed(p, 0);
    if (!p->plan->indicators) place(p, 0);
    s->now.time = epi_fmu_seconds(a, epi_now(a));
    const epi_fmu_outcome outcome =
        has_moved ? epi_fmu_complete_step(p->fmu) : (epi_fmu_outcome){0};
    s->now.terminates |= outcome.terminate;
    if (crossed) p->z->reach = FIRST_REACH;
    if (!crossed && !is_timed && !outcome.event && !outcome.terminate) return false;
    show_all(p);
    if (!outcome.terminate) epi_fmu_begin_event(p->fmu);
    return p->z->shows_all = true;
}

/* Does a round of the event. Returns whether it is over, and integration has been restarted. */
static bool take_round(const parts *p) {
    const epi_fmu_state *s = p->a->state;
    epi_fmu_feed(p->a, EPI_FMU_ALL);
    if (p->fmu->mode == EPI_FMU_INITIALIZING) {
        p->z->shows_all = true;
        epi_fmu_settle(p->a);
    } else if (!epi_fmu_iterate(p->a) && !s->now.terminates) {
        epi_fmu_end_event(p->fmu);
    }
    if (p->fmu->mode == EPI_FMU_ADVANCING)
        restart(p);
    else
        show_all(p);
    return p->fmu->mode == EPI_FMU_ADVANCING;
}

/* Returns false in the midst of an event. */
static bool advance(const parts *p) {
    if (p->fmu->mode != EPI_FMU_ADVANCING) return take_round(p);
    if (end_step(p)) return false;
    if (!inputs_jump(p)) {
        renew(p);
        return true;
    }
    epi_fmu_begin_event(p->fmu);
    return take_round(p);
}

static void fire(epi_actor *a) {
    parts p = parts_of(a);
    connect(&p);
    const epi_fmu_state *s = a->state;
    const epi_time now = epi_now(a);
    const bool steps = now >= p.z->due || s->has_news || p.fmu->mode != EPI_FMU_ADVANCING;
    if (steps && !advance(&p)) {
        if (s->now.terminates)
            epi_fmu_end_run(a);
        else
            request(&p, now);
        return;
    }
    p.z->shows_all |= now == a->clock->stop && now == p.z->due;
    if (!p.plan->is_alone) {
        if (steps) publish(&p);
    } else if (p.z->shows_all || epi_fmu_sample_after(a, p.z->origin, now - 1) == now) {
        place(&p, 0);
        show_all(&p);
    }
    p.z->shows_all = false;
    if (steps) p.z->due = next_step(&p);
    const epi_time sample = epi_fmu_sample_after(a, p.z->origin, now);
    request(&p, sample < p.z->due ? sample : p.z->due);
}

const epi_fmu_driver epi_fmu_quantized = {
    .workspace_size = workspace_size, .fire = fire, .start = start};
