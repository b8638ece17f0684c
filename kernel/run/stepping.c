/* Finding the solver step that an actor takes part in. */
#include "kernel/stepping.h"
#include "kernel/director.h"

const epi_step *epi_step_of(const epi_actor *a) {
    for (epi_actor *director = a->parent; director; director = director->parent) {
        const epi_stepping *stepping = director->def->stepping;
        const epi_step *step = stepping && stepping->step ? stepping->step(director) : NULL;
        if (step) return step;
    }
    return NULL;
}

const char *epi_variable_name(const epi_actor *a, const epi_variable *variable) {
    const epi_stepping *stepping = a->def->stepping;
    if (!stepping->variable_name) return epi_site_path(a->cx, a->site);
    epi_variable *first;
    stepping->variables((epi_actor *)a, &first);
    return stepping->variable_name(a, (int)(variable - first));
}

const char *epi_variable_prefix(const epi_actor *a, const epi_variable *variable) {
    return a->def->stepping->variable_name
               ? epi_format(a->cx, "for %s, ", epi_variable_name(a, variable))
               : "";
}

void epi_need_continuous(const epi_actor *a) {
    if (epi_domain_of(a) == EPI_DOMAIN_CONTINUOUS) return;
    epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site,
                 "%s needs a Continuous director, but is under %s; put it in a composite that has "
                 "one",
                 strrchr(a->def->name, '.') + 1, strrchr(a->parent->def->name, '.') + 1);
}
