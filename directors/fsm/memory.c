/* The part of a machine's state that it shares with the tape. */
#include "directors/fsm/hybrid.h"

#include <stdlib.h>

#define RECORD_SHAPE ((epi_shape)EPI_SHAPE(epi_comparison_record, 0, 0))

static void note_state(const epi_actor *m, epi_machine_memory *memory) {
    const epi_machine *p = m->plan;
    const epi_machine_state *s = m->state;
    memory->entered = epi_double(epi_seconds(m, s->entered));
    memory->timed_out = epi_bool(false);
    for (int i = 0; i < p->modes.count; i++) memory->is_current[i] = epi_bool(i == s->current);
    for (int i = 0; i < p->comparisons; i++)
        memory->records[i] = (epi_comparison_record){{NAN, NAN}, NAN};
}

static epi_machine_memory *rebuild(epi_actor *m) {
    const epi_machine *p = m->plan;
    const epi_list *saved = &epi_state_of(m)->records;
    epi_machine_memory *memory =
        malloc(sizeof *memory + (size_t)p->modes.count * sizeof(epi_value) +
               (size_t)p->comparisons * sizeof(epi_comparison_record));
    if (!memory) epi_fail(m, "out of memory");
    memory->is_current = (epi_value *)(memory + 1);
    memory->records = (epi_comparison_record *)(memory->is_current + p->modes.count);
    note_state(m, memory);
    for (int i = 0; i < epi_list_count(saved); i++)
        memory->records[i] = *(epi_comparison_record *)epi_list_at(saved, i);
    return m->cache = memory;
}

epi_machine_memory *epi_memory_of(epi_actor *m) { return m->cache ? m->cache : rebuild(m); }

void epi_memory_enter(epi_actor *m) { note_state(m, epi_memory_of(m)); }

void epi_memory_flush(epi_actor *m, void *state) {
    const epi_machine_memory *memory = m->cache;
    epi_list *saved = &epi_state_of(m)->records;
    if (!memory) return;
    epi_list_resize(m->cx, saved, RECORD_SHAPE, epi_machine_of(m)->comparisons);
    for (int i = 0; i < epi_list_count(saved); i++)
        *(epi_comparison_record *)epi_list_at(saved, i) = memory->records[i];
}
