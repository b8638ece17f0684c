/* An atomic DEVS model that is written as expressions: what elaboration leaves for the run. */
#ifndef EPI_ACTORS_DEVS_ATOMIC_H
#define EPI_ACTORS_DEVS_ATOMIC_H

#include "actors/devs/simulator.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/variates.h"

/* Its parameters. The transitions are in the order of epi_devs_transition. */
enum {
    EPI_ATOMIC_VARIABLES = EPI_SEED_PARAM_COUNT,
    EPI_ATOMIC_TIME_ADVANCE,
    EPI_ATOMIC_OUTPUT,
    EPI_ATOMIC_REPORT,
    EPI_ATOMIC_INTERNAL,
    EPI_ATOMIC_EXTERNAL,
    EPI_ATOMIC_CONFLUENT,
    EPI_ATOMIC_PARAMS
};

/* The locals of its code: three times, the variables, and then three views of each port. */
enum { EPI_ATOMIC_TIME, EPI_ATOMIC_ELAPSED, EPI_ATOMIC_REMAINING, EPI_ATOMIC_FIRST_VARIABLE };
enum { EPI_ATOMIC_TOKEN, EPI_ATOMIC_IS_PRESENT, EPI_ATOMIC_BAG, EPI_ATOMIC_VIEWS };

typedef struct {
    const char *name; /* of its destination */
    int target;       /* a variable or an output */
    bool is_bag;      /* each element is an output */
    const epi_expr *expr;
    const epi_code *code;
    const epi_scope *scope;
} epi_atomic_step;

typedef struct {
    EPI_VECTOR(epi_atomic_step) steps[EPI_ATOMIC_PARAMS];
    const epi_type **types; /* of the variables */
    bool *reads_bag;        /* by port */
    bool draws;
} epi_atomic_plan;

static inline int epi_atomic_view(const epi_atomic_plan *plan, int port, int view) {
    return EPI_ATOMIC_FIRST_VARIABLE + plan->steps[EPI_ATOMIC_VARIABLES].count +
           port * EPI_ATOMIC_VIEWS + view;
}

void epi_atomic_declare(epi_elab *e, epi_unit *unit);
void epi_atomic_prepare(epi_elab *e, epi_unit *unit);

#endif
