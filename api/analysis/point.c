/* steady and linearize: running to the operating point, and reading the results off its equations.
 */
#include "api/analysis/dynamics.h"

#include "api/sweep/design.h"
#include "kernel/equations/equations.h"
#include "kernel/tape/graph.h"

#include <fnmatch.h>
#include <gsl/gsl_linalg.h>

/* The matrices are dense. */
enum { MOST_ROWS = 5000, MOST_FOR_POLES = 1000, MOST_FOR_STABILITY = 300 };

/* The run */

/* NaN if it has a defaultValue. Equations may give an input a value before its first. */
static double initial_of_port(epicycle_analysis *a, const char *name) {
    const epi_node *tree = a->base->core.tree;
    if (epi_node_text(epi_node_member(tree, EPI_PORT, name), "defaultValue")) return NAN;
    return epi_node_member(tree, EPI_PROPERTY, name) ? epi_analysis_initial(a, name) : 0;
}

static void load(epicycle_analysis *a) {
    epicycle_model *model = a->model = epi_analysis_model(a);
    if (!model) epi_analysis_require(a, EPICYCLE_RUN_FAILED, NULL);
    epicycle_status status = EPICYCLE_OK;
    for (epi_analysis_input *in = a->inputs.items;
         !status && in < a->inputs.items + a->inputs.count; in++) {
        if (in->is_port && isnan(in->value)) in->value = initial_of_port(a, in->name);
        if (!in->is_port && !isnan(in->value))
            status =
                epicycle_model_set_parameter(model, in->name, epi_real_text(&a->cx, in->value));
        if (!status)
            status = (in->is_port ? epicycle_model_add_held_input
                                  : epicycle_model_add_tunable)(model, in->name);
    }
    for (int i = 0; !status && i < a->outputs.count; i++) {
        const char *probe = epi_analysis_probe(a, a->outputs.items[i]);
        if (probe) status = epicycle_model_add_probe(model, probe);
    }
    if (!status) status = epi_analysis_load(a, model);
    const epicycle_problem *error = epicycle_model_error(model);
    for (int i = 0; error && i < a->outputs.count; i++)
        if (epi_same(error->is.message,
                     epi_format(&a->cx, "the model has no port '%s'", a->outputs.items[i])))
            epi_raise(&a->cx, "%s", epi_analysis_unknown(a, a->outputs.items[i], NULL));
    epi_analysis_require(a, status, error);
    const epi_unit *top = model->core.units.items[0];
    if (top->def->directing->domain != EPI_DOMAIN_CONTINUOUS)
        epi_raise_at(&a->cx, EPI_FAULT_UNSUPPORTED,
                     &(top->director_node ? top->director_node : top->node)->site,
                     "this analysis is of differential equations, so the top level needs a "
                     "Continuous director");
}

static void run_to_point(epicycle_analysis *a) {
    const epi_model *model = &a->model->core;
    const int param = model->units.items[0]->start_param;
    const epi_value given = param < 0 ? epi_absent() : model->params.items[param].value;
    const double start = epi_is_present(given) ? epi_real(&a->cx, given) : 0;
    if (a->time < start)
        epi_raise(&a->cx, "the time %g is before the model starts, at %g", a->time, start);
    if (isnan(a->time)) a->time = start;
    a->settings.has_stop_time = a->time > start;
    a->settings.stop_time = a->time;
    epicycle_run *run = a->run = epi_analysis_run(a, a->model);
    if (!run) epi_analysis_require(a, EPICYCLE_RUN_FAILED, NULL);
    epicycle_run_on_problem(run, epi_analysis_hear, a);
    epicycle_status status = EPICYCLE_OK;
    for (const epi_analysis_input *in = a->inputs.items;
         !status && in < a->inputs.items + a->inputs.count; in++)
        if (in->is_port && !isnan(in->value))
            status = epicycle_run_inject(run, in->name, start, epicycle_real(in->value));
    if (!status) status = epicycle_run_until(run, a->time);
    epi_analysis_require(a, status, epicycle_run_error(run));
    const double reached = epicycle_run_tag(run).time;
    if (reached < a->time - run->core->resolution - 1e-15 * fabs(a->time))
        epi_raise_at(&a->cx, EPI_FAULT_RUN, NULL, "the model ends at time %.10g, before %.10g",
                     reached, a->time);
}

/* Outputs */

static void add_signal(const epicycle_analysis *a, epi_named_terms *list, const char *name,
                       int signal) {
    epi_run *run = a->run->core;
    const epi_endpoint at = run->model->signals.items[signal].at;
    if (at.port < 0)
        epi_raise(&run->cx, "the output '%s' is a state machine, and not a number", name);
    EPI_APPEND(&run->cx, *list,
               (epi_named_term){name, 0, &run->actors[at.unit].ports[at.port].in[at.channel]});
}

/* A name may stand for the elements of an array or the channels of a port, or have a '*'. */
static epi_named_terms find_outputs(epicycle_analysis *a) {
    epi_ctx *cx = &a->run->core->cx;
    const epi_model *model = &a->model->core;
    epi_named_terms list = {0};
    for (int i = 0; i < a->outputs.count; i++) {
        const char *name = a->outputs.items[i], *probe = epi_analysis_probe(a, name);
        const char *stem = probe && !strchr(name, '[') ? probe : name;
        const size_t length = strlen(stem);
        const int before = list.count;
        for (int k = 0; k < model->signals.count; k++) {
            const char *signal = model->signals.items[k].name;
            if (strchr(name, '*')
                    ? !fnmatch(epi_format(cx, "%s*", name), signal, 0) || epi_same(name, signal)
                    : !strncmp(signal, stem, length) && strchr("([", signal[length]))
                add_signal(a, &list, signal, k);
        }
        const int by_legend = epicycle_model_find_signal(a->model, name);
        if (list.count == before && by_legend >= 0) add_signal(a, &list, name, by_legend);
        if (list.count == before) epi_raise(cx, "nothing gives the output '%s' a value", name);
        if (list.count == before + 1 && !strchr(name, '*') && !strchr(list.items[before].name, '('))
            list.items[before].name = name;
    }
    return list;
}

/* Warnings */

static double side_of(const epi_dynamics *d, const epi_system_guard *guard) {
    const double input = *epi_dynamics_at(d, guard->input);
    return guard->level ? input - *epi_dynamics_at(d, guard->level) : input;
}

static const epi_site *site_of(const epi_actor *a) {
    if (a && a->parent && a->parent->parent &&
        (a->def == &epi_equations_class || a->site->name[0] == '_'))
        a = a->parent;
    return a ? a->site : NULL;
}

static void settle(const epi_dynamics *d) {
    const epi_system_guard *guards = d->system.guards.items;
    double *before = EPI_NEW(d->cx, double, d->system.guards.count);
    for (int i = 0; i < d->system.guards.count; i++) before[i] = side_of(d, &guards[i]);
    epi_settle(d);
    if (d->l->time && d->is_needed[d->l->time] && !d->memory)
        epi_warn(d->cx, NULL, "the model depends on time, which is held at %.10g",
                 d->analysis->time);
    for (int i = 0; i < d->system.guards.count; i++) {
        const double after = side_of(d, &guards[i]);
        const bool has_passed =
            guards[i].from ? epi_side_of(before[i]) & guards[i].from && before[i] * after < 0
                           : before[i] == 0 && after != 0;
        if (!has_passed) continue;
        epi_warn(d->cx, site_of(guards[i].owner),
                 "the steady state of the present modes lies beyond a guard of this, so an event "
                 "would come first");
        return;
    }
}

static void warn_of_corners(const epi_dynamics *d) {
    for (epi_term term = 1; term < d->size; term++) {
        const epi_tape_node *node = epi_tape_at(d->l->tape, term);
        const bool compares = node->op >= EPI_OP_MIN && node->op <= EPI_OP_EQUAL;
        if (!d->is_needed[term] || !d->moves[term] || !(compares || node->op == EPI_OP_ABS))
            continue;
        if (*epi_dynamics_at(d, node->operands[0]) !=
            (compares ? *epi_dynamics_at(d, node->operands[1]) : 0))
            continue;
        epi_warn(d->cx, NULL,
                 "the operating point is on a switch, such as abs(x) at 0, so the "
                 "matrices may hold on one side of it only");
        return;
    }
}

static void warn_of_idle_inputs(const epi_dynamics *d) {
    for (int i = 0; i < d->inputs.count; i++)
        if (!d->is_needed[d->inputs.items[i].term])
            epi_warn(d->cx, NULL,
                     "the input '%s' reaches no derivative and no output in the present modes",
                     d->inputs.items[i].name);
}

/* Matrices */

static epi_result values_of(const epi_dynamics *d, const epi_named_terms *terms) {
    const epi_result r = epi_result_new(d->cx, terms->count, 1);
    for (int i = 0; i < terms->count; i++) {
        r.names[i] = terms->items[i].name;
        r.numbers[i] = *epi_dynamics_at(d, terms->items[i].term) + 0.0;
    }
    return r;
}

/* Returns false, with the entry that is not finite in `flaw`. */
static bool fill_jacobian(const epi_dynamics *d, const epi_result *whole, const char **flaw) {
    const epi_term_matrix *m = &d->jacobian->matrix;
    const int n = d->unknowns;
    epi_jacobian_evaluate(d->jacobian, d->registers);
    for (int row = 0; row < whole->rows; row++)
        for (int k = m->first[row]; k < m->first[row + 1]; k++) {
            const int column = m->columns.items[k];
            if (isfinite(epi_result_row(whole, row)[column] = epi_jacobian_entry(d->jacobian, k)))
                continue;
            *flaw = epi_format(d->cx, "%s%s has no finite derivative with respect to %s",
                               row < n ? d->names[row] : d->outputs.items[row - n].name,
                               row < d->states.count ? "'" : "",
                               column < n ? d->names[column] : d->inputs.items[column - n].name);
            return false;
        }
    return true;
}

/* By the implicit function theorem, dz = -g_z^-1 (g_x dx + g_u du). */
static bool eliminate_unknowns(const epi_dynamics *d, const epi_result *whole) {
    const size_t first = (size_t)d->states.count, count = (size_t)d->unknowns - first;
    if (!count) return true;
    const size_t rows = (size_t)whole->rows, columns = (size_t)whole->columns;
    gsl_matrix all = gsl_matrix_view_array(whole->numbers, rows, columns).matrix;
    gsl_matrix lu =
        gsl_matrix_view_array(EPI_NEW(d->cx, double, count *count), count, count).matrix;
    gsl_matrix g_z = gsl_matrix_submatrix(&all, first, first, count, count).matrix;
    gsl_matrix by_z = gsl_matrix_submatrix(&all, 0, first, rows, count).matrix;
    gsl_vector dz = gsl_vector_view_array(EPI_NEW(d->cx, double, count), count).vector;
    gsl_permutation order = {count, EPI_NEW(d->cx, size_t, count)};
    int sign;
    gsl_matrix_memcpy(&lu, &g_z);
    gsl_linalg_LU_decomp(&lu, &order, &sign);
    for (size_t j = 0; j < columns; j++) {
        if (j >= first && j < first + count) continue;
        epi_analysis_poll(d->analysis, d->cx);
        gsl_vector column = gsl_matrix_column(&all, j).vector;
        gsl_vector g_j = gsl_vector_subvector(&column, first, count).vector;
        if (gsl_linalg_LU_solve(&lu, &order, &g_j, &dz)) return false;
        gsl_blas_dgemv(CblasNoTrans, -1, &by_z, &dz, 1, &column);
    }
    return true;
}

static epi_result block_of(epi_ctx *cx, const epi_result *whole, int row, int rows, int column,
                           int columns) {
    const epi_result r = epi_result_new(cx, rows, columns);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            epi_result_row(&r, i)[j] = epi_result_row(whole, row + i)[column + j] + 0.0;
    return r;
}

/* Returns what is wrong, or NULL. */
static const char *find_matrices(epicycle_analysis *a, const epi_dynamics *d) {
    const int n = d->states.count, skip = d->unknowns;
    const epi_result whole = epi_result_new(d->cx, d->rows.count, d->leaves.count);
    const char *flaw = "its algebraic equations are singular";
    if (!fill_jacobian(d, &whole, &flaw) || !eliminate_unknowns(d, &whole)) return flaw;
    a->results[EPICYCLE_MATRIX_A] = block_of(d->cx, &whole, 0, n, 0, n);
    a->results[EPICYCLE_MATRIX_B] = block_of(d->cx, &whole, 0, n, skip, d->inputs.count);
    a->results[EPICYCLE_MATRIX_C] = block_of(d->cx, &whole, skip, d->outputs.count, 0, n);
    a->results[EPICYCLE_MATRIX_D] =
        block_of(d->cx, &whole, skip, d->outputs.count, skip, d->inputs.count);
    a->has_poles = n <= MOST_FOR_POLES && epi_find_poles(d->cx, &a->results[EPICYCLE_MATRIX_A],
                                                         &a->results[EPICYCLE_POLES]);
    return NULL;
}

static void answer(void *analysis) {
    epicycle_analysis *a = analysis;
    const epi_named_terms outputs = find_outputs(a);
    const epi_dynamics *d = epi_dynamics_of(a, &outputs);
    const bool is_linear = a->question == EPICYCLE_LINEARIZE;
    const int size = d->rows.count > d->leaves.count ? d->rows.count : d->leaves.count;
    if (is_linear && size > MOST_ROWS)
        epi_raise_at(d->cx, EPI_FAULT_UNSUPPORTED, NULL,
                     "the matrices would have %d rows or columns, and can have at most %d", size,
                     MOST_ROWS);
    if (!is_linear || a->settles) settle(d);
    a->is_at_rest = !is_linear || a->settles || epi_is_at_rest(d);
    a->results[EPICYCLE_STATES] = values_of(d, &d->states);
    a->results[EPICYCLE_INPUTS] = values_of(d, &d->inputs);
    a->results[EPICYCLE_OUTPUTS] = values_of(d, &d->outputs);
    if (!is_linear) {
        if (!d->memory && size <= MOST_FOR_STABILITY) find_matrices(a, d);
        return;
    }
    const char *flaw = find_matrices(a, d);
    if (flaw)
        epi_raise_at(d->cx, EPI_FAULT_RUN, NULL, "the model cannot be linearised at this point: %s",
                     flaw);
    warn_of_corners(d);
    warn_of_idle_inputs(d);
    if (!a->has_poles)
        epi_warn(
            d->cx, NULL,
            "the poles are left out: they are found for up to %d states, and may fail to converge",
            MOST_FOR_POLES);
}

void epi_analyse_point(epicycle_analysis *a) {
    load(a);
    run_to_point(a);
    const epicycle_status status = epi_run_call(a->run, answer, a);
    epi_analysis_require(a, status, epicycle_run_error(a->run));
}
