/* Evaluating a system for an integrator: its rates, their rounding and their Jacobian. */
#include "kernel/ode/integrator.h"

#include "kernel/tape/graph.h"
#include "kernel/tape/series.h"

#include <float.h>

EPI_INLINE void gather(const epi_ode *ode, double *f, const int *places) {
    const double *registers = ode->x - 1;
    int i = 0;
    do EPI_LANES_AT(f + i) = EPI_LANES_FROM(registers, places + i);
    while ((i += EPI_LANES) < ode->stride);
}

EPI_WIDE static void tape_rates(epi_ode *ode, double t, double *f) {
    const epi_integrator *it = (epi_integrator *)ode;
    it->watch.registers[it->watch.time_place] = t;
    ++*it->evaluations;
    epi_program_call(it->rates, it->watch.registers);
    gather(ode, f, it->rate_places);
    if (!it->live_rates || epi_ode_irregular(ode, f) < 0) return;
    /* A frozen branch may be undefined beyond its switch, as in sqrt(max(x, 0)). */
    epi_program_run(it->live_rates, it->watch.registers);
    gather(ode, f, it->live_rate_places);
}

static void all_rates(epi_ode *ode, double t, double *f) {
    epi_integrator *it = (epi_integrator *)ode;
    tape_rates(ode, t, f);
    if (epi_ode_irregular(ode, ode->x) < 0) it->external_rates(it, t, f);
}

static void rounding(epi_ode *ode, double t, double *errors) {
    const epi_integrator *it = (epi_integrator *)ode;
    it->watch.registers[it->watch.time_place] = t;
    it->roundings[it->watch.time_place] = fabs(t);
    for (int i = 0; i < ode->n; i++) it->roundings[i + 1] = fabs(ode->x[i]);
    epi_program_rounding(it->rates, it->watch.registers, it->roundings);
    for (int i = 0; i < ode->n; i++) {
        const double error = it->roundings[it->rate_places[i]];
        errors[i] = isfinite(error) ? DBL_EPSILON * error : 0;
    }
}

static void make_jacobian(epi_integrator *it) {
    epi_ctx *cx = it->ode.cx;
    const epi_tape *tape = it->watch.tape;
    epi_arena *heap = epi_use_arena(cx, it->ode.arena);
    epi_ints states = {0};
    for (epi_term term = 1; states.count < it->ode.n; term++)
        if (epi_tape_at(tape, term)->op == EPI_OP_STATE) EPI_APPEND(cx, states, term);
    const epi_ints *rates = it->kinked.terms.count ? &it->kinked.terms : &it->rate_terms;
    it->jacobian = epi_jacobian_bordered(cx, tape, rates, &states);
    epi_use_arena(cx, heap);
}

static const epi_jacobian *jacobian(epi_ode *ode, double t) {
    epi_integrator *it = (epi_integrator *)ode;
    if (!it->jacobian && !ode->is_external) make_jacobian(it);
    it->watch.registers[it->watch.time_place] = t;
    if (it->jacobian) epi_jacobian_evaluate(it->jacobian, it->watch.registers);
    return it->jacobian;
}

void epi_integrator_connect(epi_integrator *it) {
    epi_ode *ode = &it->ode;
    ode->rates = ode->is_external ? all_rates : tape_rates;
    ode->rounding = rounding;
    ode->jacobian = jacobian;
    ode->tape_rates = tape_rates;
    it->evaluations = EPI_NEW(ode->cx, int64_t, 1);
    if (ode->tolerances.share > 0)
        it->roundings = EPI_NEW(ode->cx, double, epi_tape_size(it->watch.tape));
}

static bool update(const epi_integrator *it, const epi_transfers *list, const double *from) {
    const double *to = it->watch.registers;
    bool changes = false;
    for (int i = 0, count = list->count; i < count; i++) {
        const epi_transfer t = list->items[i];
        if (epi_bits_of(to[t.to]) != epi_bits_of(from[t.from]))
            changes = epi_updater_set(it->updater, t.leaf, from[t.from]);
    }
    epi_updater_run(it->updater, false);
    return changes;
}

/* Returns whether any register changed. */
EPI_INLINE bool transfer(const epi_integrator *it, const epi_transfers *list, const double *from) {
    if (it->updater) return update(it, list, from);
    double *to = it->watch.registers;
    uint64_t changes = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const epi_transfer t = list->items[i];
        changes |= epi_bits_of(to[t.to]) ^ epi_bits_of(from[t.from]);
        to[t.to] = from[t.from];
    }
    if (changes && it->steady) epi_program_call(it->steady, to);
    return changes;
}

void epi_integrator_load(epi_integrator *it, epi_time t, const double *x, bool is_fresh) {
    epi_ode_step *step = &it->step;
    double *registers = it->watch.registers;
    uint64_t changes = !it->is_at_end || t != step->end;
    step->start = t;
    step->is_fresh = is_fresh;
    it->is_at_end = false;
    const double seconds = registers[it->watch.time_place] = (double)t * it->ode.resolution;
    if (it->ode.stride == EPI_LANES) {
        for (int i = 0; i < it->ode.n; i++) {
            changes |= epi_bits_of(x[i]) ^ epi_bits_of(step->x1[i]);
            registers[i + 1] = step->x0[i] = x[i];
        }
    } else {
        const size_t size = (size_t)it->ode.n * sizeof(double);
        changes = changes || memcmp(step->x1, x, size) != 0;
        memcpy(step->x0, x, size);
        memcpy(it->ode.x, x, size);
    }
    bool is_new = transfer(it, &it->holds, it->system->registers);
    if (it->switch_values) {
        epi_program_call(it->switch_values, registers);
        is_new |= transfer(it, &it->switches, registers);
    }
    if (is_new) {
        it->pulses.has_cleared = false;
        it->has_new_holds = true;
    }
    if (changes || is_new)
        it->ode.tape_rates(&it->ode, seconds, step->f0);
    else
        epi_ode_copy(&it->ode, step->f0, step->f1);
    epi_watch_arm(&it->watch);
}
