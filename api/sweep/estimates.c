/* Counts, means and confidence intervals. They come from the lines of the table, so that rows that
 * were resumed, or done elsewhere, count like any other. */
#include "api/sweep/sweep.h"

#include "kernel/value/decimal.h"

#include <gsl/gsl_cdf.h>
#include <inttypes.h>

enum { MOST_NUMBERS = 1 << 21, MOST_CASES = 1 << 16, MOST_SAMPLED = 1000, MOST_INCIDENTS = 50 };

/* Welford's update. */
static void add_moment(epi_moments *m, double x) {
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

const char *epi_row_name(epi_ctx *cx, const epi_design *design, int64_t row, bool drawn) {
    epi_text name = {.cx = cx};
    for (int i = 0; i < design->factors.count; i++) {
        const epi_factor *f = &design->factors.items[i];
        if (drawn || !f->law)
            epi_text_printf(&name, "%s%s=%s", name.length ? " " : "", f->path,
                            epi_row_text(cx, design, f, row));
    }
    return epi_text_chars(&name);
}

/* The library's classes assert only that their parameters make sense. */
static bool is_in_library(const epi_node *node) {
    for (; node; node = epi_node_parent(node))
        if (epi_node_origin(node) &&
            strncmp(epi_node_origin(node), "epicycle.", strlen("epicycle.")) == 0)
            return true;
    return false;
}

static bool has_tests(const epi_model *model) {
    for (int i = 0; i < model->units.count; i++)
        if (model->units.items[i]->traits & EPI_ASSERTS &&
            !is_in_library(model->units.items[i]->node))
            return true;
    return false;
}

void epi_estimates_begin(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    const epi_design *d = &s->design;
    const double room = fmax(EPICYCLE_ESTIMATED_CASES, (double)MOST_NUMBERS / epi_row_cells(s));
    s->counts[EPICYCLE_SWEEP_CASES] = d->cases;
    s->counts[EPICYCLE_SWEEP_ROWS] = d->rows;
    s->has_tests = has_tests(&s->model->core);
    s->numbers = EPI_NEW(cx, double, epi_row_cells(s));
    s->kept_cases = (int)fmin((double)d->cases, fmin(MOST_CASES, room));
    s->case_counts = EPI_NEW(cx, epi_case_counts, s->kept_cases);
    s->moments = EPI_NEW(cx, epi_moments, (size_t)(1 + s->kept_cases) * s->outcomes.count);
    s->sample_size = (int)fmin((double)d->rows, fmin(MOST_SAMPLED, room));
    s->sampled_rows = EPI_NEW(cx, int64_t, s->sample_size);
    s->sample = EPI_NEW(cx, double, (size_t)s->sample_size *epi_row_cells(s));
    for (int c = 0; c < s->kept_cases && c < EPICYCLE_ESTIMATED_CASES; c++)
        s->case_names[c] = epi_row_name(cx, d, c * d->runs, false);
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

static void plan_repeat(epicycle_sweep *s, int64_t row) {
    epi_ctx *cx = &s->cx;
    for (int i = 0; i < s->design.factors.count; i++) {
        const epi_factor *f = &s->design.factors.items[i];
        EPI_APPEND(cx, s->repeat, "--set");
        EPI_APPEND(cx, s->repeat,
                   epi_format(cx, "%s=%s", f->path, epi_row_text(cx, &s->design, f, row)));
    }
    EPI_APPEND(cx, s->repeat, "--seed");
    EPI_APPEND(cx, s->repeat, epi_format(cx, "%" PRIu64, epi_row_seed(&s->design, row)));
}

static void note_incident(epicycle_sweep *s, int64_t row, const char *status, const char *message) {
    const bool is_ok = strncmp(status, "ok,", 3) == 0;
    epi_incidents *list = is_ok ? &s->warnings : &s->failures;
    s->has_tests |= strncmp(status, "test failed,", strlen("test failed,")) == 0;
    if (s->counts[is_ok ? EPICYCLE_SWEEP_WARNED : EPICYCLE_SWEEP_FAILED]++ >= MOST_INCIDENTS)
        return;
    if (!is_ok && !list->count) plan_repeat(s, row);
    EPI_APPEND(&s->cx, *list,
               (epi_incident){row, unquoted(&s->cx, status, end_of_cell(status)),
                              unquoted(&s->cx, message, end_of_cell(message))});
}

/* Vitter's algorithm R. */
static void offer_to_sample(epicycle_sweep *s, int64_t row) {
    const size_t cells = (size_t)epi_row_cells(s);
    const uint64_t place =
        row < s->sample_size ? (uint64_t)row : epi_mix((uint64_t)row) % (uint64_t)(row + 1);
    if (place >= (uint64_t)s->sample_size) return;
    s->sampled_rows[place] = row;
    memcpy(s->sample + place * cells, s->numbers, cells * sizeof(double));
}

bool epi_estimates_add(epicycle_sweep *s, const char *line) {
    const int first = s->design.factors.count, count = s->outcomes.count;
    const char *status = "", *end = end_of_cell(line);
    for (int i = 0; end && i < epi_row_cells(s); i++, end = end_of_cell(line = end + 1)) {
        s->numbers[i] = i == first + EPI_SEED_CELL ? NAN : number_in(line);
        if (i == first + EPI_STATUS_CELL) status = line;
    }
    if (!end || end_of_cell(end + 1)) return false;

    const int64_t row = s->counts[EPICYCLE_SWEEP_DONE]++, its_case = row / s->design.runs;
    const bool is_ok = strncmp(status, "ok,", 3) == 0;
    if (!is_ok || end > line) note_incident(s, row, status, line);
    offer_to_sample(s, row);
    const double *outcomes = s->numbers + first + EPI_OUTCOME_CELLS;
    for (int i = 0; i < count; i++) add_moment(&s->moments[i], outcomes[i]);
    if (its_case >= s->kept_cases) return true;
    s->case_counts[its_case].done++;
    s->case_counts[its_case].ok += is_ok;
    for (int i = 0; i < count; i++)
        add_moment(&s->moments[(1 + its_case) * count + i], outcomes[i]);
    return true;
}

static bool is_counter(epicycle_sweep_counter counter) {
    return (unsigned)counter <= EPICYCLE_SWEEP_WARNED;
}

int64_t epicycle_sweep_count(const epicycle_sweep *sweep, epicycle_sweep_counter counter) {
    return is_counter(counter) ? sweep->counts[counter] : 0;
}

const char *epicycle_sweep_message(const epicycle_sweep *sweep, epicycle_sweep_counter counter) {
    const epi_incident *first = counter == EPICYCLE_SWEEP_FAILED   ? sweep->failures.items
                                : counter == EPICYCLE_SWEEP_WARNED ? sweep->warnings.items
                                                                   : NULL;
    return first ? first->message : NULL;
}

const char *epicycle_sweep_repeat(const epicycle_sweep *sweep, int index) {
    return index >= 0 && index < sweep->repeat.count ? sweep->repeat.items[index] : NULL;
}

const char *epicycle_sweep_case_name(const epicycle_sweep *sweep, int case_index) {
    return case_index >= 0 && case_index < EPICYCLE_ESTIMATED_CASES ? sweep->case_names[case_index]
                                                                    : NULL;
}

epicycle_estimate epicycle_sweep_estimate(const epicycle_sweep *sweep, int case_index,
                                          int outcome) {
    const bool exists = sweep->moments && epicycle_sweep_outcome_subject(sweep, outcome) &&
                        case_index >= EPICYCLE_ALL_CASES && case_index < sweep->kept_cases;
    return epi_moments_estimate(
        exists ? &sweep->moments[(1 + case_index) * sweep->outcomes.count + outcome]
               : &(epi_moments){0});
}
