/* Telling which actor keeps a model from being integrated by quantized states. */
#include "directors/continuous/quantized/solver.h"

/* The actor that feeds an input with something that is not on the tape, or NULL. */
static const epi_actor *source_off_tape(epi_lowering *l, const epi_channel *c) {
    const epi_run *run = l->director->run;
    const epi_ints *senders = &run->model->receivers.items[c->index].senders;
    if (epi_channel_director(c)->unit->index < l->director->unit->index || !senders->count ||
        epi_lower_channel(l, c).kind != EPI_UNKNOWN)
        return NULL;
    return &run->actors[run->model->senders.items[senders->items[0]].at.unit];
}

/* Goes upstream for as long as signals are off the tape. */
static const epi_actor *first_obstacle(epi_lowering *l, const epi_actor *a) {
    bool *visited = EPI_NEW(a->cx, bool, a->run->model->units.count);
    for (int i = 0; i < a->input_count; i++) {
        visited[a->unit->index] = true;
        const epi_actor *source = source_off_tape(l, &a->inputs[i]);
        if (!source || visited[source->unit->index]) continue;
        a = source;
        i = -1;
    }
    return a;
}

static _Noreturn void refuse(const epi_quantized_solver *solver, const epi_actor *victim,
                             const char *need) {
    const epi_actor *obstacle = first_obstacle(solver->engine->lowering, victim);
    epi_ctx *cx = victim->cx;
    const char *method = solver->problem.method->name;
    if (victim->run->settings.no_tape)
        epi_raise_at(cx, EPI_FAULT_USAGE, solver->engine->self->site,
                     "%s takes its derivatives from the tape, which is switched off", method);
    epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, obstacle->site,
                 "%s cannot run this model: it needs %s of '%s' as arithmetic on states, time and "
                 "held values, and this actor is in the way; use another solver, such as auto, "
                 "or %s",
                 method, need, epi_site_path(cx, victim->site),
                 obstacle == victim ? "put this actor under a QSS director if it is an FMU"
                                    : "sample and hold this actor's output");
}

void epi_refuse_unlowered_states(const epi_quantized_solver *solver) {
    const epi_ints *states = &solver->survey.unlowered_states;
    for (int i = 0; i < states->count; i++) {
        const epi_lowered_variable *v =
            &solver->engine->lowering->variables.items[states->items[i]];
        if (v->variable->has_rate) refuse(solver, v->actor, "the derivative");
    }
}

const double *epi_refuse_moving_guards(const epi_quantized_solver *solver, const double *before) {
    epi_ctx *cx = solver->engine->self->cx;
    EPI_VECTOR(double) all = {0};
    for (int i = 0; i < solver->survey.guarded.count; i++) {
        epi_actor *a = solver->survey.guarded.items[i];
        const int count = a->status.started ? a->def->stepping->guards(a, NULL) : 0;
        double *values = EPI_NEW(cx, double, count);
        if (count) a->def->stepping->guards(a, values);
        for (int k = 0; k < count; k++) {
            if (before && fabs(before[all.count] - values[k]) > 0) refuse(solver, a, "the guards");
            EPI_APPEND(cx, all, values[k]);
        }
    }
    return all.items;
}
