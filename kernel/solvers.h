/* The one table of solvers. */
#ifndef EPI_KERNEL_SOLVERS_H
#define EPI_KERNEL_SOLVERS_H

#include "kernel/base/context.h"

typedef enum {
    EPI_SOLVES_ODE,                  /* kernel/ode */
    EPI_SOLVES_QUANTIZED,            /* kernel/quantized */
    EPI_SOLVES_AS_PTOLEMY,           /* directors/continuous/ptolemy */
    EPI_SOLVES_QUANTIZED_AS_PTOLEMY, /* actors/qss */
} epi_solver_family;

/* Sets of families. */
enum {
    EPI_CONTINUOUS_SOLVERS =
        1 << EPI_SOLVES_ODE | 1 << EPI_SOLVES_QUANTIZED | 1 << EPI_SOLVES_AS_PTOLEMY,
    EPI_QSS_SOLVERS = 1 << EPI_SOLVES_QUANTIZED | 1 << EPI_SOLVES_QUANTIZED_AS_PTOLEMY,
};

typedef struct epi_solver {
    const char *name;
    epi_solver_family family;
    int order;
    double rtol, atol; /* by default; of a quantized solver, its quanta */
    bool is_implicit;
    /* Of EPI_SOLVES_ODE. If it has a second method, it changes to that while the model is stiff. */
    const struct epi_ode_method *method, *stiff_method;
} epi_solver;

/* Checkpoints hold these numbers, so new ones go at the end. */
enum {
    EPI_QSS1,
    EPI_QSS2,
    EPI_QSS3,
    EPI_LIQSS1,
    EPI_LIQSS2,
    EPI_LIQSS3,
    EPI_AUTO,
    EPI_DOPRI5,
    EPI_RK8PD,
    EPI_BDF,
    EPI_EULER,
    EPI_RK4,
    EPI_RK23,
    EPI_RK45,
    EPI_PTOLEMY_QSS1,
    EPI_PTOLEMY_QSS2,
    EPI_PTOLEMY_QSS3,
    EPI_SOLVER_COUNT,
};
extern const epi_solver epi_solvers[EPI_SOLVER_COUNT];

/* NULL if `name` is NULL, or that of no solver in one of the families. */
const epi_solver *epi_solver_named(const char *name, unsigned families);
/* The same, but it fails with the names to choose from. */
const epi_solver *epi_solver_find(epi_ctx *cx, const char *name, unsigned families, epi_fault fault,
                                  const epi_site *site);
/* The solver of one of Ptolemy II's two families that is most like another. */
const epi_solver *epi_solver_nearest(const epi_solver *solver, epi_solver_family family);

/* The name of the solver that the user or a director's own parameter gives it, or else of its
 * default. NULL if the director takes none. */
struct epi_model;
struct epi_node;
const char *epi_solver_name_of(const struct epi_model *model, const struct epi_node *director);

#endif
