/* Evaluating the model for a solver, from its tape and from unlowered actors. */
#include "directors/continuous/accurate/solver.h"

#include "kernel/tape/graph.h"

EPI_INLINE void gather(const epi_solver *solver, const int *places, double *f) {
    epi_gather(f, solver->watch.registers, places, solver->ode.stride);
}

static void read_unlowered_rates(const epi_solver *solver, double *f) {
    for (int k = 0; k < solver->survey.unlowered_states.count; k++) {
        const int i = solver->survey.unlowered_states.items[k];
        const epi_variable *v = solver->engine->lowering->variables.items[i].variable;
        f[i] = v->has_rate ? v->rate : 0;
    }
}

static void fire_for_rates(const epi_solver *solver, double t, double *f) {
    epi_engine *e = solver->engine;
    if (epi_ode_irregular(&solver->ode, solver->ode.x) >= 0) return;
    memcpy(e->trial, solver->ode.x, (size_t)e->count * sizeof *f);
    /* Time moves in ticks, and an inner stage must not pass for the start of the step. */
    const epi_time tick = epi_time_nearest(t, e->self->run->resolution);
    epi_engine_visit(e, tick <= solver->start ? solver->start + 1
                        : tick < solver->end  ? tick
                                              : solver->end);
    epi_engine_evaluate(e, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
    read_unlowered_rates(solver, f);
}

EPI_WIDE static void tape_rates(epi_ode *ode, double t, double *f) {
    const epi_solver *solver = (epi_solver *)ode;
    double *registers = solver->watch.registers;
    registers[solver->watch.time_place] = t;
    epi_program_run(solver->rates, registers);
    gather(solver, solver->rate_places, f);
    solver->engine->self->run->counters.tape_evaluations++;
    if (!solver->live_rates || epi_ode_irregular(&solver->ode, f) < 0) return;
    /* A frozen branch may be undefined beyond its switch, as in sqrt(max(x, 0)). */
    epi_program_run(solver->live_rates, registers);
    gather(solver, solver->live_rate_places, f);
}

static void all_rates(epi_ode *ode, double t, double *f) {
    tape_rates(ode, t, f);
    fire_for_rates((epi_solver *)ode, t, f);
}

static void jacobian(epi_ode *ode, double t, double *matrix) {
    const epi_solver *solver = (epi_solver *)ode;
    solver->watch.registers[solver->watch.time_place] = t;
    epi_program_hold(solver->plain_rates, solver->watch.registers, solver->series);
    for (int j = 0; j < ode->n; j++)
        epi_program_partials(solver->plain_rates, solver->series, j + 1, matrix + j,
                             (size_t)ode->n);
}

void epi_solver_connect(epi_solver *solver) {
    epi_ode *ode = &solver->ode;
    ode->rates = solver->survey.unlowered_states.count ? all_rates : tape_rates;
    if (solver->method != &epi_bdf || solver->survey.unlowered_states.count) return;
    ode->jacobian = jacobian;
    solver->series = EPI_NEW(ode->cx, epi_series, epi_tape_size(solver->watch.tape));
}

/* Returns whether any register changed. */
static bool transfer(const epi_solver *solver, const epi_transfers *list, const double *from) {
    const double *to = solver->watch.registers;
    bool changes = false;
    for (int i = 0, count = list->count; i < count; i++) {
        const epi_transfer t = list->items[i];
        if (epi_bits_of(to[t.to]) != epi_bits_of(from[t.from]))
            changes = epi_updater_set(solver->updater, t.leaf, from[t.from]);
    }
    epi_updater_run(solver->updater, false);
    return changes;
}

void epi_solver_load(epi_solver *solver, epi_time t) {
    const epi_engine *e = solver->engine;
    epi_ode_step *step = &solver->step;
    double *registers = solver->watch.registers;
    const double seconds = epi_seconds(e->self, t);
    const size_t size = (size_t)e->count * sizeof(double);
    bool changed = !solver->is_fresh || t != solver->end || memcmp(step->x1, e->trial, size) != 0;
    memcpy(step->x0, e->trial, size);
    memcpy(solver->ode.x, e->trial, size);
    registers[solver->watch.time_place] = seconds;
    changed |= transfer(solver, &solver->holds, e->registers);
    if (solver->switch_values) {
        epi_program_run(solver->switch_values, registers);
        changed |= transfer(solver, &solver->switches, registers);
    }
    if (changed)
        tape_rates(&solver->ode, seconds, step->f0);
    else
        epi_ode_copy(&solver->ode, step->f0, step->f1);
    read_unlowered_rates(solver, step->f0);
    epi_watch_arm(&solver->watch);
    solver->start = t;
    solver->lean = 0;
    solver->is_fresh = false;
}

void epi_solver_visit(epi_solver *solver, epi_time t) {
    epi_engine *e = solver->engine;
    epi_ode_step *step = &solver->step;
    const bool is_end = t == solver->end && solver->lean == 0;
    if (!is_end) {
        if (!step->degree) solver->method->interpolate(step);
        epi_ode_step_values(step,
                            ((double)(t - solver->start) + solver->lean) /
                                (double)(solver->end - solver->start),
                            step->spare);
    }
    memcpy(e->trial, is_end ? step->x1 : step->spare, (size_t)e->count * sizeof(double));
    epi_engine_visit(e, t);
}
