/* One run of a sweep, and the row that it gives. */
#include "api/sweep/sweep.h"

#include "kernel/director.h"
#include "kernel/value/decimal.h"
#include "output/csv.h"

/* What is kept of one signal. */
typedef struct {
    epi_latest latest;
    int64_t count; /* of its numbers */
    double low, high, sum, previous;
    double area; /* in ticks */
    epi_time began, ended;
    bool is_continuous; /* under a director where microstep 0 has no events */
    bool flows;         /* it has a value at all times, and not only at its samples */
} tally;

typedef struct {
    const epicycle_sweep *s;
    epi_ctx *cx;
    epi_shelf *shelf;
    int64_t row;
    const char **texts;
    const epi_variant *variant;
    epi_run *run;
    tally *tallies;        /* by signal of the table */
    epi_value *statistics; /* by outcome */
    const char *message;
    epi_stays stays;
} trial;

static void record(void *user, int signal, epi_tag tag, epi_value token) {
    trial *t = user;
    if (t->variant->columns[signal] < 0) return;
    tally *y = &t->tallies[t->variant->columns[signal] / EPI_MEASURES];
    epi_latest_set(&y->latest, &t->run->cx, tag, token);
    const epi_value v = y->latest.token;
    if (v.kind < EPI_BOOL || v.kind > EPI_DOUBLE) return;
    const double x = v.kind >= EPI_FLOAT ? v.real : (double)v.integer;
    if (!y->count++) {
        y->low = y->high = x;
        y->began = tag.time;
    } else if (tag.time > y->ended) {
        y->area += (y->previous + x) / 2 * ((double)tag.time - (double)y->ended);
        y->flows |= y->is_continuous && !tag.microstep;
    }
    y->flows |= token.kind == EPI_SMOOTH;
    if (x < y->low || isnan(y->low)) y->low = x;
    if (x > y->high || isnan(y->high)) y->high = x;
    y->sum += x;
    y->previous = x;
    y->ended = tag.time;
}

static void add_area(void *user, int signal, double area) {
    const trial *t = user;
    if (signal < t->run->model->signals.count && t->variant->columns[signal] >= 0)
        t->tallies[t->variant->columns[signal] / EPI_MEASURES].area += area;
}

static void note_statistic(void *user, const epi_node *actor, const char *name, double value) {
    trial *t = user;
    const char *path = epi_site_path(&t->run->cx, &actor->site);
    for (int i = EPI_MEASURES * t->s->signal_count; i < t->s->outcomes.count; i++) {
        const epi_run_outcome *o = &t->s->outcomes.items[i];
        if (epi_same(o->measure, name) && epi_same(o->source, path))
            t->statistics[i] = epi_double(value);
    }
}

static void note_mode(void *user, const epi_mode_change *change) {
    trial *t = user;
    epi_stays_note(&t->stays, t->run, change);
}

/* Without its file, which depends on where the sweep was started. */
static const char *one_line(epi_ctx *cx, const epi_problem *p) {
    char *text = epi_format(cx, "%s%s%s%s", p->element, *p->element ? ": " : "", p->message,
                            p->has_tag ? epi_format(cx, " (at time %.15g)", p->time) : "");
    for (char *c = text; (c = strpbrk(c, "\r\n"));) *c = ' ';
    return text;
}

static void note_warning(void *user, const epi_problem *problem) {
    trial *t = user;
    if (t->message) return;
    epi_arena *heap = epi_use_arena(&t->run->cx, &t->run->fixed);
    t->message = one_line(&t->run->cx, problem);
    epi_use_arena(&t->run->cx, heap);
}

static void release(void *arg) {
    const trial *t = arg;
    epi_run_destroy(t->run);
    for (int i = 0; i < t->s->signal_count; i++) epi_arena_free(&t->tallies[i].latest.arena);
}

static void observe(trial *t) {
    epi_run *run = t->run;
    run->observer = (epi_observer){t, record, add_area, .statistic = note_statistic,
                                   .interrupt = t->cx->abandon};
    run->cx.listener = note_warning;
    run->cx.listener_user = t;
    for (int i = 0; i < run->model->signals.count; i++) {
        const epi_signal_def *signal = &run->model->signals.items[i];
        const int column = t->variant->columns[i];
        if (signal->at.port < 0) run->observer.mode = note_mode;
        if (column >= 0)
            t->tallies[column / EPI_MEASURES].is_continuous =
                epi_domain_of(&run->actors[signal->at.unit]) == EPI_DOMAIN_CONTINUOUS;
        else if (!t->message)
            t->message = epi_format(t->cx, "the table has no columns for %s", signal->name);
    }
}

static void simulate(void *arg) {
    trial *t = arg;
    epi_run *run = t->run = epi_shelf_run(t->cx, t->s, t->shelf, t->row, t->texts, &t->variant);
    if (!run) epi_reraise(t->cx);
    observe(t);
    const bool has_ended = epi_run_advance(run, INT64_MAX, EPI_NEVER);
    if (!has_ended) t->cx->problem = run->cx.problem;
    run->cx.abandon = t->cx->abandon = NULL;
    const bool has_finished = epi_run_finish(run);
    if (has_ended && !has_finished) t->cx->problem = run->cx.problem;
    if (!has_ended || !has_finished) epi_reraise(t->cx);
    epi_stays_tell(&t->stays, run);
}

static const char *status_of(epi_fault fault) {
    switch (fault) {
    case EPI_FAULT_MODEL: return "invalid";
    case EPI_FAULT_UNSUPPORTED: return "unsupported";
    case EPI_FAULT_TEST: return "test failed";
    default: return "failed";
    }
}

static void add_cell(epi_stream *line, epi_value v) {
    epi_csv_value(line, v);
    epi_stream_char(line, ',');
}

static void add_tally(epi_stream *line, const tally *y) {
    const bool is_timed = y->flows && y->ended > y->began && epi_time_is_finite(y->ended);
    const double mean = y->low == y->high && !isnan(y->sum) ? y->low
                        : is_timed ? y->area / ((double)y->ended - (double)y->began)
                                   : y->sum / (double)y->count;
    const double numbers[] = {y->low, y->high, mean};
    add_cell(line, y->latest.token);
    for (int i = 0; i < EPI_COUNT(numbers); i++)
        add_cell(line, y->count ? epi_double(numbers[i]) : epi_absent());
}

void epi_row_add_value(epi_stream *line, const epi_factor *f, const char *text) {
    const char *end;
    epi_strtod(text, &end);
    if (end > text && (!*end || (epi_same(end, "L") && f->param->value.kind != EPI_STRING))) {
        epi_stream_add(line, text, (size_t)(end - text));
        return;
    }
    const bool is_quoted = *text == '"' && f->param->node->role == EPI_ROLE_EXPRESSION;
    const epi_value v = is_quoted ? epi_closed_value(line->cx, text) : epi_absent();
    epi_csv_text(line, v.kind == EPI_STRING ? epi_chars(line->cx, v) : text);
}

void epi_row_begin(epi_stream *line, const epi_design *design, int64_t row, const char **texts) {
    for (int i = 0; i < design->factors.count; i++) {
        epi_row_add_value(line, &design->factors.items[i], texts[i]);
        epi_stream_char(line, ',');
    }
    add_cell(line, epi_long((int64_t)epi_row_seed(design, row)));
}

void epi_trial(epi_ctx *cx, const epicycle_sweep *s, epi_shelf *shelf, int64_t row,
               const atomic_bool *abandon, epi_stream *line) {
    trial *t = EPI_NEW(cx, trial, 1);
    *t = (trial){s,
                 cx,
                 shelf,
                 row,
                 epi_row_texts(cx, &s->design, row),
                 .tallies = EPI_NEW(cx, tally, s->signal_count),
                 .statistics = EPI_NEW(cx, epi_value, s->outcomes.count)};
    epi_defer(cx, release, t);
    epi_row_begin(line, &s->design, row, t->texts);
    cx->abandon = abandon;
    const bool is_ok = epi_try(cx, simulate, t);
    cx->abandon = NULL;

    const bool timed_out = !is_ok && *abandon;
    if (!is_ok)
        t->message = timed_out ? epi_format(cx, "it took more than %g s", s->timeout)
                               : one_line(cx, &cx->problem);
    epi_stream_text(line, is_ok ? "ok" : timed_out ? "timeout" : status_of(cx->problem.fault));
    epi_stream_char(line, ',');
    for (int i = 0; i < s->signal_count; i++) add_tally(line, is_ok ? &t->tallies[i] : &(tally){0});
    for (int i = EPI_MEASURES * s->signal_count; i < s->outcomes.count; i++)
        add_cell(line, is_ok ? t->statistics[i] : epi_absent());
    if (t->message) epi_csv_text(line, t->message);
    epi_stream_char(line, ',');
    epi_stream_text(line, s->id);
    epi_stream_char(line, '\n');
}
