/* Counts, means and confidence intervals. They come from the lines of the table, so that rows that
 * were resumed, or done elsewhere, count like any other. */
#include "api/sweep/sweep.h"

#include "kernel/value/decimal.h"

#include <gsl/gsl_cdf.h>

/* Welford's update. */
void epi_moments_add(epi_moments *m, double x) {
    if (!isfinite(x)) return;
    const double before = x - m->mean;
    m->mean += before / (double)++m->count;
    m->squares += before * (x - m->mean);
}

epicycle_estimate epi_moments_estimate(const epi_moments *m) {
    const double n = (double)m->count;
    const double margin =
        n > 1 ? gsl_cdf_tdist_Pinv(0.975, n - 1) * sqrt(m->squares / (n - 1) / n) : NAN;
    return (epicycle_estimate){m->count, n > 0 ? m->mean : NAN, margin};
}

static int estimated_cases(const epicycle_sweep *s) {
    return s->design.cases < EPICYCLE_ESTIMATED_CASES ? (int)s->design.cases
                                                      : EPICYCLE_ESTIMATED_CASES;
}

/* Those before the message. */
static int cell_count(const epicycle_sweep *s) {
    return s->design.factors.count + EPI_OUTCOME_CELLS + s->outcomes.count;
}

void epi_estimates_begin(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    const epi_design *d = &s->design;
    s->counts[EPICYCLE_SWEEP_CASES] = d->cases;
    s->counts[EPICYCLE_SWEEP_ROWS] = d->rows;
    s->numbers = EPI_NEW(cx, double, cell_count(s));
    s->moments = EPI_NEW(cx, epi_moments, (size_t)(1 + estimated_cases(s)) * s->outcomes.count);
    for (int c = 0; c < estimated_cases(s); c++) {
        epi_text name = {.cx = cx};
        for (int i = 0; i < d->factors.count; i++) {
            const epi_factor *f = &d->factors.items[i];
            if (f->law) continue;
            epi_text_printf(&name, "%s%s=%s", name.length ? " " : "", f->path,
                            epi_row_text(cx, d, f, c * d->runs));
        }
        s->case_names[c] = epi_text_chars(&name);
    }
}

/* The comma after a cell, or NULL if it is the last. */
static const char *end_of_cell(const char *c) {
    for (bool quoted = false; *c; c++) {
        if (*c == ',' && !quoted) return c;
        quoted ^= *c == '"';
    }
    return NULL;
}

static double number_in(const char *cell) {
    const char *end;
    const double x = epi_strtod(cell, &end);
    if (end > cell && *end == ',') return x;
    return strncmp(cell, "true,", 5) == 0 ? 1 : strncmp(cell, "false,", 6) == 0 ? 0 : NAN;
}

static const char *unquoted(epi_ctx *cx, const char *cell, const char *end) {
    epi_text text = {.cx = cx};
    for (const char *c = cell + (*cell == '"'); c < end; c++)
        if (*c != '"' || ++c < end) epi_text_add(&text, c, 1);
    return epi_text_chars(&text);
}

bool epi_estimates_add(epicycle_sweep *s, const char *line) {
    const int first = s->design.factors.count, count = s->outcomes.count;
    bool is_ok = false;
    const char *end = end_of_cell(line);
    for (int i = 0; end && i < cell_count(s); i++, end = end_of_cell(line = end + 1)) {
        s->numbers[i] = i == first + EPI_SEED_CELL ? NAN : number_in(line);
        if (i == first + EPI_STATUS_CELL) is_ok = strncmp(line, "ok,", 3) == 0;
    }
    if (!end || end_of_cell(end + 1)) return false;

    const int64_t row = s->counts[EPICYCLE_SWEEP_DONE]++, its_case = row / s->design.runs;
    const epicycle_sweep_counter kind = is_ok ? EPICYCLE_SWEEP_WARNED : EPICYCLE_SWEEP_FAILED;
    if ((!is_ok || end > line) && !s->counts[kind]++)
        s->messages[kind] = unquoted(&s->cx, line, end);
    const double *outcomes = s->numbers + first + EPI_OUTCOME_CELLS;
    for (int i = 0; i < count; i++) epi_moments_add(&s->moments[i], outcomes[i]);
    for (int i = 0; its_case < estimated_cases(s) && i < count; i++)
        epi_moments_add(&s->moments[(1 + its_case) * count + i], outcomes[i]);
    if (s->plots) epi_plots_add(s, row);
    return true;
}

static bool is_counter(epicycle_sweep_counter counter) {
    return (unsigned)counter <= EPICYCLE_SWEEP_WARNED;
}

int64_t epicycle_sweep_count(const epicycle_sweep *sweep, epicycle_sweep_counter counter) {
    return is_counter(counter) ? sweep->counts[counter] : 0;
}

const char *epicycle_sweep_message(const epicycle_sweep *sweep, epicycle_sweep_counter counter) {
    return is_counter(counter) ? sweep->messages[counter] : NULL;
}

const char *epicycle_sweep_case_name(const epicycle_sweep *sweep, int case_index) {
    return case_index >= 0 && case_index < EPICYCLE_ESTIMATED_CASES ? sweep->case_names[case_index]
                                                                    : NULL;
}

epicycle_estimate epicycle_sweep_estimate(const epicycle_sweep *sweep, int case_index,
                                          int outcome) {
    const bool exists = sweep->moments && epicycle_sweep_outcome_subject(sweep, outcome) &&
                        case_index >= EPICYCLE_ALL_CASES && case_index < estimated_cases(sweep);
    return epi_moments_estimate(
        exists ? &sweep->moments[(1 + case_index) * sweep->outcomes.count + outcome]
               : &(epi_moments){0});
}
