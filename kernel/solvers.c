/* The solvers, and finding one by its name. */
#include "kernel/solvers.h"

#include "kernel/model.h"
#include "kernel/ode/ode.h"

const epi_solver epi_solvers[EPI_SOLVER_COUNT] = {
    [EPI_QSS1] = {"qss1", EPI_SOLVES_QUANTIZED, 1, 1e-4, 1e-4},
    [EPI_QSS2] = {"qss2", EPI_SOLVES_QUANTIZED, 2, 1e-6, 1e-6},
    [EPI_QSS3] = {"qss3", EPI_SOLVES_QUANTIZED, 3, 1e-8, 1e-8},
    [EPI_LIQSS1] = {"liqss1", EPI_SOLVES_QUANTIZED, 1, 1e-4, 1e-4, true},
    [EPI_LIQSS2] = {"liqss2", EPI_SOLVES_QUANTIZED, 2, 1e-6, 1e-6, true},
    [EPI_LIQSS3] = {"liqss3", EPI_SOLVES_QUANTIZED, 3, 1e-8, 1e-8, true},
    [EPI_AUTO] = {"auto", EPI_SOLVES_ODE, 5, 1e-9, 1e-12, false, &epi_dopri5, &epi_bdf},
    [EPI_DOPRI5] = {"dopri5", EPI_SOLVES_ODE, 5, 1e-9, 1e-11, false, &epi_dopri5},
    [EPI_RK8PD] = {"rk8pd", EPI_SOLVES_ODE, 8, 1e-10, 1e-12, false, &epi_rk8pd},
    [EPI_BDF] = {"bdf", EPI_SOLVES_ODE, 5, 1e-9, 1e-12, true, &epi_bdf},
    [EPI_EULER] = {"euler", EPI_SOLVES_ODE, 1, .method = &epi_euler},
    [EPI_RK4] = {"rk4", EPI_SOLVES_ODE, 4, .method = &epi_rk4},
    [EPI_RK23] = {"ExplicitRK23Solver", EPI_SOLVES_AS_PTOLEMY, 3},
    [EPI_RK45] = {"ExplicitRK45Solver", EPI_SOLVES_AS_PTOLEMY, 5},
    [EPI_PTOLEMY_QSS1] = {"QSS1", EPI_SOLVES_QUANTIZED_AS_PTOLEMY, 1},
    [EPI_PTOLEMY_QSS2] = {"QSS2", EPI_SOLVES_QUANTIZED_AS_PTOLEMY, 2},
    [EPI_PTOLEMY_QSS3] = {"QSS3", EPI_SOLVES_QUANTIZED_AS_PTOLEMY, 3},
};

/* Ptolemy II has several names for each order of QSS, such as QSS2Fd, which mean the same here. */
static bool is_called(const epi_solver *s, const char *name) {
    return s->family == EPI_SOLVES_QUANTIZED_AS_PTOLEMY ? !strncmp(name, s->name, strlen(s->name))
                                                        : epi_same(name, s->name);
}

const epi_solver *epi_solver_named(const char *name, unsigned families) {
    for (const epi_solver *s = epi_solvers; name && s < epi_solvers + EPI_SOLVER_COUNT; s++)
        if (families >> s->family & 1 && is_called(s, name)) return s;
    return NULL;
}

const epi_solver *epi_solver_find(epi_ctx *cx, const char *name, unsigned families, epi_fault fault,
                                  const epi_site *site) {
    const epi_solver *found = epi_solver_named(name, families);
    if (found) return found;
    epi_near near = {.wanted = name};
    epi_text names = {.cx = cx};
    for (int family = 0; families >> family; family++)
        for (const epi_solver *s = epi_solvers; s < epi_solvers + EPI_SOLVER_COUNT; s++) {
            if ((int)s->family != family || !(families >> family & 1)) continue;
            epi_near_offer(&near, s->name);
            epi_text_printf(&names, "%s%s", names.length ? ", " : "", s->name);
        }
    epi_raise_at(cx, fault, site, "there is no solver '%s'%s (the solvers are %s)%s", name,
                 families == EPI_QSS_SOLVERS ? " for a QSS model" : "", names.chars,
                 epi_near_hint(cx, &near));
}

const epi_solver *epi_solver_nearest(const epi_solver *solver, epi_solver_family family) {
    if (solver->family == family) return solver;
    if (family == EPI_SOLVES_AS_PTOLEMY)
        return &epi_solvers[solver == &epi_solvers[EPI_EULER] ? EPI_RK23 : EPI_RK45];
    return &epi_solvers[EPI_PTOLEMY_QSS1 + (solver->order < 3 ? solver->order : 3) - 1];
}

const char *epi_solver_name_of(const epi_model *model, const epi_node *director) {
    const epi_node *own = epi_node_member(director, EPI_PROPERTY, "ODESolver");
    if (!own)
        own = epi_node_member(director, EPI_PROPERTY, "QSSSolver");
    else if (!model->solver && !(own->flags & EPI_NODE_GIVEN) &&
             director->dialect == EPI_DIALECT_PTOLEMY)
        return epi_solvers[EPI_RK23].name;
    return !own ? NULL : model->solver ? model->solver : own->text;
}
