/* The outcomes of an exploration: telling them apart, ordering them, and reading them. */
#include "api/explore.h"

#include "api/value.h"

#include <stdlib.h>

/* Numbers this close are the same; above 1 it is relative. */
#define AGREEMENT 1e-9

static bool is_real(epi_value v) { return v.kind == EPI_DOUBLE || v.kind == EPI_FLOAT; }

static bool numbers_agree(double a, double b) {
    if (!isfinite(a) || !isfinite(b)) return a == b || (isnan(a) && isnan(b));
    return fabs(a - b) <= AGREEMENT * fmax(1, fmin(fabs(a), fabs(b)));
}

static bool agree(epi_value a, epi_value b) {
    if (is_real(a) && is_real(b)) return numbers_agree(a.real, b.real);
    if (a.kind != b.kind) return false;
    if (!epi_is_boxed(a)) return !epi_is_present(a) || a.integer == b.integer;
    if (a.box->count != b.box->count || a.box->size != b.box->size) return false;
    for (uint32_t i = 0; i < a.box->count; i++)
        if (!agree(a.box->items[i], b.box->items[i])) return false;
    const double *x = epi_box_bytes(a.box), *y = epi_box_bytes(b.box);
    if (a.kind == EPI_COMPLEX) return numbers_agree(x[0], y[0]) && numbers_agree(x[1], y[1]);
    return memcmp(x, y, a.box->size) == 0;
}

/* Outcomes are indexed by a weighted mean of their numbers, on a scale on which those that agree
 * are within AGREEMENT. So an outcome's like is in the same cell of that scale, or the next. */
typedef struct {
    double sum, weight;
    int count;
} blend;

static void blend_in(blend *b, epi_value v) {
    if (!epi_is_present(v)) return;
    if (epi_is_boxed(v) && v.kind != EPI_STRING) {
        for (uint32_t i = 0; i < v.box->count; i++) blend_in(b, v.box->items[i]);
        return;
    }
    const double x = v.kind == EPI_STRING
                         ? (double)epi_hash(EPI_HASH_START, epi_box_bytes(v.box), v.box->size)
                     : is_real(v) ? v.real
                                  : (double)v.integer;
    const double weight = 2 + sin(++b->count);
    b->sum += isfinite(x) ? weight * asinh(x) : 0;
    b->weight += weight;
}

static long long cell_of(const epicycle_run *run, int signals) {
    blend b = {0};
    for (int i = 0; i < signals; i++) blend_in(&b, run->latest[i].token);
    return b.count ? llround(b.sum / b.weight / (4 * AGREEMENT)) : 0;
}

static bool ends_as(const epi_outcome *outcome, const epicycle_run *run) {
    const char *error = run->status ? run->reporter.error.text : "";
    for (int i = 0; i < outcome->signals; i++)
        if (!agree(outcome->values[i], run->latest[i].token)) return false;
    return epi_same(outcome->error ? outcome->error->text : "", error);
}

epi_outcome *epi_outcome_of(epicycle_exploration *x, const epicycle_run *run) {
    epi_ctx *cx = &x->cx, *scratch = &run->core->cx;
    const int signals = run->model->core.signals.count;
    const long long cell = cell_of(run, signals);
    for (long long near = cell - 1; near <= cell + 1; near++)
        for (epi_outcome *o = epi_table_get(&x->index, NULL, epi_format(scratch, "%lld", near)); o;
             o = o->neighbour)
            if (ends_as(o, run)) return o;

    const char *key = epi_format(cx, "%lld", cell);
    epi_outcome *o = EPI_NEW(cx, epi_outcome, 1);
    *o = (epi_outcome){.values = EPI_NEW(cx, epi_value, signals),
                       .signals = signals,
                       .neighbour = epi_table_get(&x->index, NULL, key)};
    for (int i = 0; i < signals; i++) o->values[i] = epi_import(cx, run->latest[i].token);
    if (run->status)
        o->error = memcpy(EPI_NEW(cx, epicycle_problem, 1), &run->reporter.error, sizeof *o->error);
    epi_table_put(cx, &x->index, NULL, key, o);
    EPI_APPEND(cx, x->outcomes, o);
    return o;
}

/* Rounded, so that the order does not hang on digits in which two paths differ by chance. */
static double rank_of(epi_value v) {
    const double x = epicycle_value_real(epi_public_value(v));
    return isnan(x) ? -INFINITY : rint(asinh(x) / AGREEMENT);
}

static int compare_outcomes(const void *first, const void *second) {
    const epi_outcome *a = *(epi_outcome *const *)first, *b = *(epi_outcome *const *)second;
    for (int i = 0; i < a->signals; i++) {
        const double x = rank_of(a->values[i]), y = rank_of(b->values[i]);
        if (x != y) return x < y ? -1 : 1;
    }
    for (int i = 0; a->choices[i] && b->choices[i]; i++)
        if (a->choices[i] != b->choices[i]) return strcmp(a->choices[i], b->choices[i]);
    return 0;
}

void epi_outcomes_complete(epicycle_exploration *x) {
    x->varies = EPI_NEW(&x->cx, bool, x->origin->model->core.signals.count);
    for (int i = 0; i < x->outcomes.count; i++) {
        epi_outcome *o = x->outcomes.items[i];
        const epi_trail *trail = o->vertex.trail;
        o->choices = EPI_NEW(&x->cx, const char *, trail ? trail->length + 1 : 1);
        for (; trail; trail = trail->before) o->choices[trail->length - 1] = trail->choice;
        for (int j = 0; j < o->signals; j++)
            x->varies[j] |= !agree(o->values[j], x->outcomes.items[0]->values[j]);
    }
    if (x->outcomes.count)
        qsort(x->outcomes.items, (size_t)x->outcomes.count, sizeof(epi_outcome *),
              compare_outcomes);
}

/* Reading */

epicycle_coverage epicycle_exploration_coverage(const epicycle_exploration *x) {
    return x->coverage;
}
int64_t epicycle_exploration_branches(const epicycle_exploration *x) { return x->branches; }
bool epicycle_exploration_used_seed(const epicycle_exploration *x) { return x->used_seed; }
const char *epicycle_exploration_paths(const epicycle_exploration *x) { return x->paths; }
int epicycle_exploration_outcome_count(const epicycle_exploration *x) { return x->outcomes.count; }

static const epi_outcome *outcome_at(const epicycle_exploration *x, int outcome) {
    static const epi_outcome none = {0};
    return outcome >= 0 && outcome < x->outcomes.count ? x->outcomes.items[outcome] : &none;
}

bool epicycle_exploration_signal_varies(const epicycle_exploration *x, int signal) {
    return signal >= 0 && signal < outcome_at(x, 0)->signals && x->varies[signal];
}

const char *epicycle_outcome_paths(const epicycle_exploration *x, int outcome) {
    return outcome_at(x, outcome)->paths;
}

const char *epicycle_outcome_choice(const epicycle_exploration *x, int outcome, int index) {
    const epi_outcome *o = outcome_at(x, outcome);
    const epi_trail *trail = o->vertex.trail;
    return trail && index >= 0 && index < trail->length ? o->choices[index] : NULL;
}

epicycle_value epicycle_outcome_value(const epicycle_exploration *x, int outcome, int signal) {
    const epi_outcome *o = outcome_at(x, outcome);
    return epi_public_value(signal >= 0 && signal < o->signals ? o->values[signal] : epi_absent());
}

const epicycle_problem *epicycle_outcome_error(const epicycle_exploration *x, int outcome) {
    return outcome_at(x, outcome)->error;
}
