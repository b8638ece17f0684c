/* Model Exchange under a QSS or DE director, by quantized-state integration of order 1 to 3.
 *
 * Each state is a polynomial x, with a copy q of one degree less that is renewed when the two have
 * drifted a quantum apart. The derivatives are fitted by finite differences along q. Outputs are
 * quantized likewise, and sent as smooth tokens. The linearly implicit methods (Migoni, Kofman and
 * Cellier) put q a quantum ahead of x, or at the equilibrium if that is nearer. */
#include "actors/fmu/fmu.h"
#include "actors/fmu/polynomial.h"

#include <strings.h>

/* A fit is trusted for twice the latest step, and for less than this part of the run. */
#define FIRST_REACH 1e-6
#define LONGEST_REACH 0.01
#define REACH_DECAY 0.9
/* Finite differences are this part of the reach apart. */
#define SPACING (1.0 / 64)
/* At an event, whatever has drifted by this part of its quantum is renewed. */
#define NEARLY 0.99

typedef struct {
    epi_cubic x, q;
    double quantum, offset; /* of q from x when it was set */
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
        const epi_cubic input = {{d[0], d[1], d[2] / 2, d[3] / 6}};
        epi_fmu_give(p->a, i, epi_double(epi_cubic_at(&input, ahead)));
    }
}

typedef enum { ALONG_X, ALONG_Q } course;

/* Puts the FMU `ahead` seconds after now. */
static void place(const parts *p, course along, double ahead) {
    const double h = epi_seconds(p->a, epi_now(p->a) - p->z->anchor) + ahead;
    for (int i = 0; i < p->plan->states; i++)
        p->vector[i] = epi_cubic_at(along == ALONG_X ? &p->z->tracks[i].x : &p->z->tracks[i].q, h);
    epi_fmu_set_time(p->fmu, epi_fmu_seconds(p->a, epi_now(p->a)) + ahead);
    feed_smooth_inputs(p, ahead);
    if (!epi_fmu_set_states(p->fmu, p->vector, p->plan->states))
        epi_fmu_give_up(p->fmu, "the FMU refuses its states");
}

static void read_vector(const parts *p, epi_fmu_vector vector, double *values) {
    const int count = vector == EPI_FMU_INDICATORS ? p->plan->indicators : p->plan->states;
    if (!epi_fmu_read(p->fmu, vector, values, count))
        epi_fmu_give_up(p->fmu, "the FMU cannot be evaluated here");
}

static bool has_crossed(const parts *p, double ahead) {
    if (!p->plan->indicators) return false;
    place(p, ALONG_X, ahead);
    read_vector(p, EPI_FMU_INDICATORS, p->latest);
    return epi_fmu_has_crossed(p->previous, p->latest, p->plan->indicators);
}

/* States */

static void fit_states(const parts *p) {
    const double spacing = SPACING * p->z->reach;
    const int order = p->z->order;
    for (int k = 0; k < order && p->plan->states; k++) {
        place(p, ALONG_Q, k * spacing);
        read_vector(p, EPI_FMU_RATES, p->vector);
        for (int i = 0; i < p->plan->states; i++) samples_of(p, i)[k] = p->vector[i];
    }
    for (int i = 0; i < p->plan->states; i++) {
        const epi_cubic rate = epi_cubic_through(samples_of(p, i), order, spacing);
        for (int k = 1; k <= order; k++) p->z->tracks[i].x.c[k] = rate.c[k - 1] / k;
        if (!isfinite(epi_cubic_at(&p->z->tracks[i].x, spacing)))
            epi_fail(p->a, "its state number %d, or the derivative of that, is not finite", i + 1);
    }
}

static void quantize(const integrator *z, track *t) {
    t->q = t->x;
    t->q.c[z->order] = t->offset = 0;
    t->quantum = fmax(z->absolute, z->relative * fabs(t->x.c[0]));
}

static double rate_at(const parts *p, int i, double value) {
    double *q = &p->z->tracks[i].q.c[0];
    const double kept = *q;
    *q = value;
    place(p, ALONG_Q, 0);
    read_vector(p, EPI_FMU_RATES, p->vector);
    *q = kept;
    return p->vector[i];
}

/* Near q the state obeys x' = gain q + u(t). With that, q's derivatives follow from its value. */
static void quantize_implicitly(const parts *p, int i) {
    track *t = &p->z->tracks[i];
    const int order = p->z->order;
    const epi_cubic before = t->q;
    const double x = t->x.c[0], quantum = t->quantum;
    const double gain = (rate_at(p, i, x + quantum) - rate_at(p, i, x)) / quantum;
    quantize(p->z, t);
    if (!(gain < 0)) return;
    double u[3], top = x, top_by_offset = 1;
    for (int k = 0; k < order; k++) {
        u[k] = (k + 1) * t->x.c[k + 1] - gain * before.c[k];
        top = (gain * top + u[k]) / (k + 1);
        top_by_offset *= gain / (k + 1);
    }
    const double to_equilibrium = -top / top_by_offset;
    const bool is_near = fabs(to_equilibrium) <= 2 * t->quantum;
    /* With a gentle gain, the plain quantization is stable and twice as accurate. */
    if (!is_near && -gain * p->z->reach < 1) return;
    t->offset = is_near ? to_equilibrium : copysign(t->quantum, to_equilibrium);
    t->q.c[0] = x + t->offset;
    for (int k = 1; k < order; k++) t->q.c[k] = (gain * t->q.c[k - 1] + u[k - 1]) / k;
}

static bool has_drifted(const track *t) {
    return !(fabs(t->x.c[0] - t->q.c[0] + t->offset) < NEARLY * t->quantum);
}

static void move_anchor(const parts *p) {
    integrator *z = p->z;
    const double h = epi_seconds(p->a, epi_now(p->a) - z->anchor);
    if (h == 0) return;
    for (int i = 0; i < p->plan->states + p->plan->outputs.count; i++) {
        z->tracks[i].x = epi_cubic_shifted(&z->tracks[i].x, h);
        z->tracks[i].q = epi_cubic_shifted(&z->tracks[i].q, h);
    }
    z->anchor = epi_now(p->a);
    const epi_time stop = p->a->run->actors->inside->stop;
    const double span = stop == EPI_NEVER
                            ? epi_seconds(p->a, z->anchor - z->origin) + 1
                            : epi_seconds(p->a, stop - p->a->run->actors->inside->start);
    z->reach = fmax(FIRST_REACH, fmin(fmax(2 * h, REACH_DECAY * z->reach), LONGEST_REACH * span));
}

/* Each fit makes one more derivative of q right. */
static void restart(const parts *p) {
    read_vector(p, EPI_FMU_STATES, p->vector);
    read_vector(p, EPI_FMU_INDICATORS, p->previous);
    for (int i = 0; i < p->plan->states; i++) p->z->tracks[i].x = (epi_cubic){{p->vector[i]}};
    for (int k = 0; k < p->z->order; k++) {
        for (int i = 0; i < p->plan->states; i++) quantize(p->z, &p->z->tracks[i]);
        fit_states(p);
    }
}

static void renew(const parts *p) {
    for (int i = 0; i < p->plan->states; i++) {
        if (!has_drifted(&p->z->tracks[i])) continue;
        if (p->z->is_implicit)
            quantize_implicitly(p, i);
        else
            quantize(p->z, &p->z->tracks[i]);
    }
    fit_states(p);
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
    quantize(p->z, t);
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
        place(p, ALONG_X, k * spacing);
        for (int i = 0; i < p->plan->outputs.count; i++)
            if (is_smooth(p, i)) samples_of(p, first + i)[k] = output_now(p, i).real;
    }
    for (int i = 0; i < p->plan->outputs.count; i++) {
        track *t = &p->z->tracks[first + i];
        if (is_smooth(p, i)) {
            t->x = epi_cubic_through(samples_of(p, first + i), p->z->order + 1, spacing);
            if (p->z->shows_all || has_drifted(t)) send_smoothly(p, i, t);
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
    for (int i = 0; i < p->plan->states + p->plan->outputs.count; i++) {
        if (i >= p->plan->states && !is_smooth(p, i - p->plan->states)) continue;
        const track *t = &p->z->tracks[i];
        epi_cubic drift = {{t->offset}};
        for (int k = 0; k < 4; k++) drift.c[k] += t->x.c[k] - t->q.c[k];
        delay = epi_cubic_escape(&drift, t->quantum, delay);
    }
    const epi_time ticks = epi_time_nearest(delay, a->run->resolution);
    epi_time due = epi_time_add(now, ticks > 1 ? ticks : 1), clear = now;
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
    if (!p->plan->indicators) place(p, ALONG_X, 0);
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
    const parts p = parts_of(a);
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
        place(&p, ALONG_X, 0);
        show_all(&p);
    }
    p.z->shows_all = false;
    if (steps) p.z->due = next_step(&p);
    const epi_time sample = epi_fmu_sample_after(a, p.z->origin, now);
    request(&p, sample < p.z->due ? sample : p.z->due);
}

const epi_fmu_driver epi_fmu_quantized = {
    .workspace_size = workspace_size, .fire = fire, .start = start};
