/* The results of a sweep as a study, from which its figures and summaries are made. */
#include "api/sweep/sweep.h"

#include "kernel/value/decimal.h"

epi_study epi_study_of_design(epicycle_sweep *s) {
    epi_study study = {&s->cx, &s->model->figure};
    for (int i = 0; i < s->design.factors.count; i++) {
        const epi_factor *f = &s->design.factors.items[i];
        EPI_APPEND(&s->cx, study.factors, (epi_study_factor){f->path, f->law != NULL});
    }
    return study;
}

static const char *label_of(epi_ctx *cx, const char *what, const char *measure, const char *unit) {
    return epi_format(cx, "%s%s%s%s%s%s", what, *measure ? ", " : "", measure, unit ? " (" : "",
                      unit ? unit : "", unit ? ")" : "");
}

epi_study_outcome epi_study_outcome_of(epi_ctx *cx, const epi_run_outcome *o, bool measured) {
    static const char *const by_rank[] = {"final", "mean", "max", "min"};
    const char *name = measured ? epi_format(cx, "%s.%s", o->subject, o->measure) : o->subject;
    if (!o->sink) return (epi_study_outcome){name, name, name, name};
    int rank = 0;
    while (!epi_same(by_rank[rank], o->measure)) rank++;
    return (epi_study_outcome){name, o->subject, label_of(cx, o->subject, o->measure, o->unit),
                               label_of(cx, o->sink, o->measure, o->unit), rank};
}

static double *no_numbers(epi_ctx *cx, int count) {
    double *numbers = EPI_NEW(cx, double, count);
    for (int i = 0; i < count; i++) numbers[i] = NAN;
    return numbers;
}

static double place_of(epi_ctx *cx, const epi_factor *f, const char *text) {
    const char *end;
    if (f->param->value.kind == EPI_STRING) return NAN;
    const double number = epi_strtod(text, &end);
    if (end > text && !*end) return number;
    const epi_value v = epi_closed_value(cx, text);
    return v.kind < EPI_BYTE || v.kind > EPI_DOUBLE ? NAN
           : v.kind >= EPI_FLOAT                    ? v.real
                                                    : (double)v.integer;
}

epi_study_point epi_study_point_of(epicycle_sweep *s, int64_t row, int outcomes) {
    epi_ctx *cx = &s->cx;
    const epi_study_point p = {epi_row_texts(cx, &s->design, row),
                               EPI_NEW(cx, double, s->design.factors.count),
                               no_numbers(cx, outcomes)};
    for (int i = 0; i < s->design.factors.count; i++) {
        p.places[i] = place_of(cx, &s->design.factors.items[i], p.texts[i]);
        const epi_value v = *p.texts[i] == '"' ? epi_closed_value(cx, p.texts[i]) : epi_absent();
        if (v.kind == EPI_STRING) p.texts[i] = epi_chars(cx, v);
    }
    return p;
}

/* Whether two runs of one case have differed. */
static bool is_random(const epicycle_sweep *s) {
    for (int c = 0; c < s->kept_cases; c++) {
        if (s->case_counts[c].ok && s->case_counts[c].ok < s->case_counts[c].done) return true;
        for (int i = 0; i < s->outcomes.count; i++)
            if (s->moments[(1 + c) * s->outcomes.count + i].squares > 0) return true;
    }
    return false;
}

/* Wilson's interval, which is sound even if all runs pass, or none. */
static void add_pass_rate(const epi_study_point *p, int index, epi_case_counts counts,
                          bool random) {
    const double z = 1.959963984540054, n = (double)counts.done, rate = (double)counts.ok / n;
    const double centre = rate + z * z / (2 * n), weight = 100 / (1 + z * z / n);
    const double half = z * sqrt(rate * (1 - rate) / n + z * z / (4 * n * n));
    p->values[index] = 100 * rate;
    if (!random) return;
    p->low[index] = counts.ok ? weight * (centre - half) : 0;
    p->high[index] = counts.ok < counts.done ? weight * (centre + half) : 100;
}

static void add_cases(epicycle_sweep *s, epi_study *study) {
    const int count = s->outcomes.count;
    const bool random = is_random(s);
    for (int c = 0; c < s->kept_cases && s->case_counts[c].done; c++) {
        epi_study_point p = epi_study_point_of(s, c * s->design.runs, count + 1);
        p.low = no_numbers(&s->cx, count + 1);
        p.high = no_numbers(&s->cx, count + 1);
        for (int i = 0; i < count; i++) {
            const epicycle_estimate e = epicycle_sweep_estimate(s, c, i);
            p.values[i] = e.mean;
            if (!(e.margin > 1e-12 * fabs(e.mean))) continue;
            p.low[i] = e.mean - e.margin;
            p.high[i] = e.mean + e.margin;
        }
        if (s->has_tests) add_pass_rate(&p, count, s->case_counts[c], random);
        EPI_APPEND(&s->cx, study->cases, p);
    }
}

epi_study epi_sweep_study(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    const int count = s->outcomes.count;
    epi_study study = epi_study_of_design(s);
    for (int i = 0; i < count; i++)
        EPI_APPEND(cx, study.outcomes, epi_study_outcome_of(cx, &s->outcomes.items[i], true));
    EPI_APPEND(cx, study.outcomes,
               (epi_study_outcome){"pass", "pass", "runs that pass (%)", "pass", -1});
    add_cases(s, &study);
    for (int i = 0; i < s->sample_size && i < s->counts[EPICYCLE_SWEEP_DONE]; i++) {
        const epi_study_point p = epi_study_point_of(s, s->sampled_rows[i], count + 1);
        memcpy(p.values, s->sample + (size_t)(i + 1) * epi_row_cells(s) - count,
               (size_t)count * sizeof(double));
        EPI_APPEND(cx, study.runs, p);
    }
    return study;
}
