/* Following probed machines. */
#include "api/modes.h"

#include "output/recorder.h"

/* The signals of machines come last. */
static int first_signal(const epi_model *model) {
    int first = model->signals.count;
    while (first && model->signals.items[first - 1].at.port < 0) first--;
    return first;
}

static const epi_node *machine_of(const epi_model *model, int signal) {
    return model->units.items[model->signals.items[signal].at.unit]->node;
}

static const epi_nodes *states_of(const epi_model *model, int signal) {
    return &epi_states_holder(machine_of(model, signal))->members[EPI_ENTITY];
}

void epi_stays_begin(epi_stays *stays, epi_run *run) {
    if (stays->items) return;
    epi_arena *heap = epi_use_arena(&run->cx, &run->fixed);
    for (int s = first_signal(run->model); s < run->model->signals.count; s++)
        for (int i = 0; i < states_of(run->model, s)->count; i++)
            EPI_APPEND(&run->cx, *stays, (epi_stay){0});
    epi_use_arena(&run->cx, heap);
}

void epi_stays_note(epi_stays *stays, epi_run *run, const epi_mode_change *change) {
    const epi_model *model = run->model;
    epi_stays_begin(stays, run);
    for (int s = first_signal(model), first = 0; s < model->signals.count; s++) {
        const epi_nodes *states = states_of(model, s);
        first += states->count;
        if (machine_of(model, s) != change->machine) continue;
        for (int i = 0; i < states->count; i++) {
            epi_stay *stay = &stays->items[first - states->count + i];
            if (stay->is_current) stay->ticks += change->tag.time - stay->since;
            stay->is_current = states->items[i] == change->state;
            stay->since = change->tag.time;
        }
        run->observer.record(run->observer.user, s, change->tag,
                             change->state ? epi_string(&run->cx, change->state->site.name)
                                           : epi_nil());
    }
}

void epi_stays_tell(epi_stays *stays, epi_run *run) {
    const epi_model *model = run->model;
    const epi_time now = run->actors->inside->now.time;
    epi_stays_begin(stays, run);
    const epi_stay *stay = stays->items;
    for (int s = first_signal(model); s < model->signals.count; s++) {
        const epi_nodes *states = states_of(model, s);
        for (int i = 0; i < states->count; i++, stay++) {
            const epi_time ticks = stay->ticks + (stay->is_current ? now - stay->since : 0);
            run->observer.statistic(run->observer.user, machine_of(model, s),
                                    epi_format(&run->cx, "%s.time", states->items[i]->site.name),
                                    epi_shown_seconds(ticks, run->resolution));
        }
    }
}
