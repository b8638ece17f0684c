/* The FMU actor: what its files share.
 *
 * plan.c reads the FMU into ports, parameters and a plan. In a run, actor.c keeps an instance and
 * feeds it, and one of three drivers moves it through time. */
#ifndef EPI_ACTORS_FMU_H
#define EPI_ACTORS_FMU_H

#include "actors/fmu/import.h"
#include "actors/fmu/instance.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/quantized/quantized.h"
#include "kernel/stepping.h"

enum { EPI_FMU_FILE, EPI_FMU_INTERFACE, EPI_FMU_STEP, EPI_FMU_LOGGING };

/* Marks an FMU that is run alone, whose variables are parameters of the top level. */
#define EPI_FMU_ALONE "_alone"

/* A variable, and its place in the model. */
typedef struct {
    epi_fmu_sized sized;
    int port, param; /* each may be -1 */
    /* Of an output: the connected input ports that it depends on at once, and those that it waits
     * for during initialization. */
    epi_ints needs, first_needs;
    const epi_fmu_variable *loop; /* an input that its start depends on, and that it feeds */
} epi_fmu_link;
typedef EPI_VECTOR(epi_fmu_link) epi_fmu_links;

struct epi_fmu_plan;

/* The hooks after `fire` are optional. */
typedef struct {
    size_t (*workspace_size)(const struct epi_fmu_plan *plan);
    void (*fire)(epi_actor *a);
    void (*start)(epi_actor *a);
    void (*commit)(epi_actor *a);
    epi_stepping stepping;
} epi_fmu_driver;
extern const epi_fmu_driver epi_fmu_exchange, epi_fmu_quantized, epi_fmu_co_simulation;

typedef struct epi_fmu_plan {
    epi_fmu_binary binary;
    const epi_fmu_driver *driver;
    epi_fmu_links settings; /* parameters that do not have their start values, or may not */
    epi_fmu_links feeds;    /* what may change in a run: inputs and tunable parameters */
    epi_fmu_links outputs;  /* that are connected */
    int states, indicators;
    bool is_alone;
} epi_fmu_plan;

/* plan.c */
void epi_fmu_expand(epi_elab *e, epi_node *node);
void epi_fmu_declare(epi_elab *e, epi_unit *unit);
void epi_fmu_prepare(epi_elab *e, epi_unit *unit);

/* order.c: what the outputs wait for. The first is part of declaring, the second of preparing. */
void epi_fmu_order_outputs(epi_elab *e, epi_unit *unit, epi_fmu_plan *plan);
void epi_fmu_order_start(epi_elab *e, epi_unit *unit, epi_fmu_plan *plan);
void epi_fmu_depend(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c);

/* alone.c: gives each recorded output its variable's name. */
void epi_fmu_name_results(epi_model *model, const epi_unit *unit);

/* quantized.c: 1 to 3 for the name of a QSS or LIQSS solver, else 0. */
int epi_fmu_quantized_order(const char *solver);

/* actor.c */

typedef struct {
    epi_value sent; /* the latest token */
    /* Co-Simulation: at the start of the step, at its end, and after any event there. */
    epi_value from, to, after;
} epi_fmu_output;

/* Where the FMU is, in its own seconds. */
typedef struct {
    double time;
    double event_time; /* of its next time event; infinite if there is none */
    int64_t terminates;
} epi_fmu_moment;

typedef struct {
    epi_value images[2], workspace; /* as of the latest flush */
    epi_list inputs;                /* by feed: the value that the FMU has, and one that waits */
    epi_list outputs;               /* of epi_fmu_output */
    epi_qss_memory quantized;
    epi_fmu_moment now;
    double start_time;
    uint64_t identity; /* of the FMU, so that no other is given its images */
    int32_t mode;      /* as of the latest flush */
    bool has_news;     /* under DE: a token has come for this firing */
} epi_fmu_state;

static inline const epi_fmu_plan *epi_fmu_plan_of(const epi_actor *a) { return a->plan; }
static inline epi_fmu_output *epi_fmu_output_at(const epi_actor *a, int i) {
    return epi_list_at(&((epi_fmu_state *)a->state)->outputs, i);
}

/* The driver's own state, which starts zeroed, holds no pointers, and never moves. */
void *epi_fmu_workspace(epi_actor *a);
/* Where the driver may keep what it can make again, which starts as NULL. */
void **epi_fmu_tools(epi_actor *a);
/* The instance. On the first call since a start it is new, and being initialized. */
epi_fmu *epi_fmu_of(epi_actor *a);

/* Kinds of feed. */
enum { EPI_FMU_CONTINUOUS = 1, EPI_FMU_DISCRETE = 2, EPI_FMU_ALL = 3 };
/* Whether a feed of these kinds has a value that the FMU has not been given. */
bool epi_fmu_is_behind(epi_actor *a, unsigned kinds);
void epi_fmu_feed(epi_actor *a, unsigned kinds);
/* Keeps the new values for a later feeding. */
void epi_fmu_defer_inputs(epi_actor *a);
void epi_fmu_give(epi_actor *a, int feed, epi_value value);

/* Whether the inputs that an output waits for are known. */
bool epi_fmu_is_ready(epi_actor *a, int output);
/* Under Continuous, once all inputs are given: fails if a start that was sent has changed. */
void epi_fmu_check_starts(epi_actor *a);

/* One round of event iteration. Returns whether the FMU wants another. */
bool epi_fmu_iterate(epi_actor *a);
/* All rounds, and the return from the event. */
void epi_fmu_settle(epi_actor *a);
/* The tick of the FMU's next time event, which is after `now`; or EPI_NEVER. */
epi_time epi_fmu_event_tick(const epi_actor *a, epi_time now);
/* The FMU's time for a tick: that of its time event if it falls there, and never a past one. */
double epi_fmu_seconds(const epi_actor *a, epi_time t);
/* The first tick after `t` that is a whole number of steps from `origin`. */
epi_time epi_fmu_multiple_after(const epi_actor *a, epi_time origin, double step, epi_time t);
/* Likewise on the output grid of an FMU that is run alone; or EPI_NEVER. */
epi_time epi_fmu_sample_after(const epi_actor *a, epi_time origin, epi_time t);
/* Whether an event indicator has gone between positive and not. */
bool epi_fmu_has_crossed(const double *before, const double *after, int count);
/* Equality under which NaN does not keep changing. */
bool epi_fmu_same(epi_ctx *cx, epi_value a, epi_value b);
/* Ends the run, as the FMU has asked. */
void epi_fmu_end_run(epi_actor *a);

#endif
