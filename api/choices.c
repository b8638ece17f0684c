/* Naming nondeterministic choices, and replaying them by name. */
#include "api/run.h"

const char *epi_choice_name(epi_ctx *cx, const char *const *labels, int index) {
    int namesakes = 0;
    for (int i = 0; i < index; i++) namesakes += epi_same(labels[i], labels[index]);
    char *name = epi_trim(cx, labels[index]);
    for (char *c = name; (c = strchr(c, ','));) *c = ';';
    return namesakes ? epi_format(cx, "%s#%d", name, namesakes + 1) : name;
}

typedef struct {
    epicycle_run *run;
    const char *name;
} choice;

static void add_choice(void *arg) {
    const choice *c = arg;
    epi_ctx *cx = &c->run->core->cx;
    epi_arena *heap = epi_use_arena(cx, &c->run->core->fixed);
    EPI_APPEND(cx, c->run->choices, epi_trim(cx, c->name));
    epi_use_arena(cx, heap);
}

epicycle_status epicycle_run_add_choice(epicycle_run *run, const char *name) {
    return epi_run_call(run, add_choice, &(choice){run, name});
}

int epi_run_replay(void *user, const epi_node *chooser, const char *const *labels, int count) {
    epicycle_run *run = user;
    epi_ctx *cx = &run->core->cx;
    if (run->choices_made == run->choices.count) return -1;
    const char *wanted = run->choices.items[run->choices_made++];
    epi_text offered = {.cx = cx};
    for (int i = 0; i < count; i++) {
        const char *name = epi_choice_name(cx, labels, i);
        if (epi_same(name, wanted)) return i;
        epi_text_printf(&offered, "%s'%s'", i ? ", " : "", name);
    }
    epi_raise_at(cx, EPI_FAULT_USAGE, &chooser->site,
                 "choice %d is given as '%s', but the alternatives here are %s; replay choices "
                 "with the options that they were explored with",
                 run->choices_made, wanted, offered.chars);
}

void epi_run_check_choices(epicycle_run *run) {
    if (run->choices_made == run->choices.count) return;
    epi_warn(&run->core->cx, run->core->actors->site,
             "the run met only %d of the %d choices that it was given", run->choices_made,
             run->choices.count);
}
