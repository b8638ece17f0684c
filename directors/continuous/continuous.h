/* The Continuous director: what its files share.
 *
 * A director that is *nested* in another takes no steps, and only evaluates its children in the
 * outer one's stages. Any other is a *root*: it owns the states of all that are nested in it, and
 * is either the top level or *embedded* in a director that it runs ahead of. */
#ifndef EPI_DIRECTORS_CONTINUOUS_H
#define EPI_DIRECTORS_CONTINUOUS_H

#include "directors/fixed_point/fixed_point.h"
#include "kernel/lower/lowering.h"
#include "kernel/solvers.h"
#include "kernel/stepping.h"
#include "kernel/support/zeno.h"

enum {
    EPI_INITIAL_STEP,
    EPI_LONGEST_STEP,
    EPI_ERROR_TOLERANCE,
    EPI_ODE_SOLVER,
    EPI_MOST_STAGES,
    EPI_MOST_COMMITS,
};

/* The director's state. */
typedef struct {
    epi_list apart;  /* of parts that are stepped apart: see ode/apart.c */
    epi_list phases; /* of sliding and contact: see ode/phases.c */
    epi_list ranges; /* of the recorded signals so far: see curves.c */
    epi_list marks;
    epi_list breakpoints; /* a heap of epi_breakpoint */
    epi_list requested;   /* by rank: the child's latest request, so that repeats are dropped */
    epi_list memory;      /* the stepper's own */
    epi_list slow_states; /* the states at `paced_from`, if the steps before it were slow */
    epi_zeno zeno;
    epi_time paced_from;
    int64_t paced_steps; /* since then */
    int64_t crawls;      /* how many such counts in a row have got almost nowhere */
    epi_step step;
    double accuracy;       /* the tolerance of an accurate solver */
    epi_time scheduled;    /* the latest time at which a step has ended on a breakpoint */
    epi_time notable;      /* a step that ends at this time is next to an event */
    double size;           /* of the next step; 0 for a discrete iteration */
    epi_tag start;         /* of the step in progress */
    int64_t commits;       /* counted only if they are limited */
    int64_t resolved_for;  /* nested: the outer evaluation that its signals belong to */
    bool too_fine;         /* the last refinement fell below the time resolution */
    bool pending, redoing; /* embedded: a step awaits its commit; it is being taken again */
    bool catching_up;
    bool has_committed; /* since the start */
    bool follows_event; /* there has been a discrete iteration since the last step */
    bool is_apart;
} epi_continuous;

/* What has changed in a child while it sleeps. */
typedef struct {
    int rank;
    epi_ints states, leaves;
} epi_changes;

/* How the solvers of one family take steps. */
typedef struct {
    bool locates; /* see epi_step */
    /* Takes a step no longer than state->size from state->start, where the engine has just
     * evaluated everything as stage 0. Leaves the clock at (end, 0), state->size as taken, and the
     * engine with a full evaluation there. */
    void (*step)(epi_actor *self);
    /* The step to try after one of size `taken` (0 after a discrete iteration), before the limits
     * that breakpoints set. */
    double (*next_size)(epi_actor *self, double taken);
    /* Optional: at the start of each iteration, once the engine has loaded what the children that
     * are awake have changed. */
    void (*take_changes)(epi_actor *self);
    /* Optional: may rewrite what the children have declared, before the tape is sealed. */
    void (*constrain)(epi_actor *self);
    /* Optional: then, once those that can sleep do. Returns whether to lower them all again. */
    bool (*review)(epi_actor *self);
    bool has_reflexes; /* it lets a child change its states and holds without waking */
    /* Optional: take_changes, for just those, of one child. */
    void (*take_some_changes)(epi_actor *self, const epi_changes *changes);
} epi_stepper;

/* A folder each, and ode/apart.c. */
extern const epi_stepper epi_ode_stepper, epi_quantized_stepper, epi_ptolemy_stepper,
    epi_apart_stepper;

typedef enum { EPI_TOP_LEVEL, EPI_NESTED, EPI_EMBEDDED } epi_placement;

typedef struct {
    epi_schedule schedule;
    epi_placement placement;
    /* The root's, by settings.old_defaults. */
    const epi_solver *solvers[2];
    const epi_stepper *steppers[2];
    bool *shapes_steps; /* by rank: inner stages must fire it, if it is awake */
    bool integrates;    /* a child of its own has continuous state */
    epi_ints boundary;  /* the receivers that its inputs feed, and those of its outputs */
} epi_continuous_plan;

static inline const epi_continuous_plan *epi_plan_of(const epi_actor *self) { return self->plan; }

static inline const epi_solver *epi_solver_of(const epi_actor *self) {
    return epi_plan_of(self)->solvers[self->run->settings.old_defaults];
}

static inline const epi_stepper *epi_stepper_of(const epi_actor *self) {
    if (((const epi_continuous *)self->state)->is_apart) return &epi_apart_stepper;
    return epi_plan_of(self)->steppers[self->run->settings.old_defaults];
}

/* Whether the model sets one of the director's parameters. */
static inline bool epi_is_given(const epi_actor *self, int param) {
    return self->run->model->params.items[self->unit->first_param + param].node->flags &
           EPI_NODE_GIVEN;
}

/* plan.c */
void epi_continuous_prepare(epi_elab *e, epi_unit *unit);

/* migrate.c */
void epi_continuous_migrate(epi_actor *self, void *state, const void *old, int version);

/* breakpoints.c */

typedef struct {
    epi_tag tag;
    int64_t rank; /* of the child that asked, or -1 */
} epi_breakpoint;

/* (EPI_NEVER, 0) if there is none. */
static inline epi_tag epi_first_breakpoint(const epi_continuous *s) {
    return s->breakpoints.count ? ((const epi_breakpoint *)s->breakpoints.items)->tag
                                : (epi_tag){EPI_NEVER, 0};
}
void epi_add_breakpoint(epi_actor *self, epi_tag tag, int rank);
void epi_drop_breakpoints(epi_continuous *s, epi_tag last);
/* Drops the first breakpoint if it has been reached. Fails if it has been missed. */
void epi_pass_breakpoint(epi_actor *self);
/* The stop_moved hook. */
void epi_move_stop_breakpoint(epi_actor *self, void *state, epi_time old);
/* Calls visit with each child that has a request for time t or earlier. */
void epi_visit_due(const epi_continuous *s, epi_time t, void (*visit)(void *user, int rank),
                   void *user);

/* iteration.c */

/* A discrete iteration's evaluation, or a whole step, by state->size. */
typedef enum { EPI_INPUTS_ABSENT, EPI_INPUTS_READ } epi_feeding;
void epi_evaluate_discretely(epi_actor *self, epi_feeding feeding);
void epi_begin_step(epi_actor *self);
/* The rest of the step, after its first stage. */
void epi_take_step(epi_actor *self);
/* epi_finish_iteration for a root that has taken a step. */
void epi_finish_step(epi_actor *self);
/* Commits, moves on a microstep, and decides the next size. */
void epi_finish_iteration(epi_actor *self);
/* The size to try after `taken`, within the breakpoints and the stop time. */
double epi_next_size(epi_actor *self, double taken);
/* Returns to the start of the step. */
void epi_roll_back(epi_actor *self);
/* Undoes the attempt in one child. */
void epi_roll_back_child(epi_actor *child);

/* ode/phases.c */

/* The finish hook. */
void epi_tell_phases(epi_actor *self, void *state);
/* Whether the review of so many discrete iterations would only count those in which no state has
 * jumped; and counting them. */
bool epi_phases_can_skip(const epi_actor *self, int iterations);
void epi_phases_skip(const epi_actor *self, int iterations);

/* ptolemy/stepper.c */

/* Whether a child objects to the attempt; if so it may lower *size. */
bool epi_child_objects(epi_actor *child, const epi_step *step, double *size);
/* The size to try again with, given the least that the children proposed. */
double epi_refined_size(epi_actor *self, double proposed);

/* grid.c */

/* The first of the times origin + k spacing, in ticks, that is after t. */
epi_time epi_grid_after(const epi_actor *self, epi_time origin, double spacing, epi_time t);
/* Takes a step with a compatible solver, and records the grid within it. */
void epi_step_on_grid(epi_actor *self);
void epi_finish_step_on_grid(epi_actor *self);
/* Forgets the part of a step that has been abandoned. */
void epi_withdraw_grid(epi_actor *self, epi_time from);

/* stalls.c */

/* A step ends at one of a system's guards, or with -1 at the switch `origin`. */
void epi_note_guard(epi_actor *root, const epi_system *system, int guard, epi_term origin);
/* An actor's guard has caused an event, at a time of the root's. */
void epi_note_event(epi_actor *root, const epi_actor *actor, epi_time t);
/* The same for one that a Continuous director fires. */
void epi_note_child_event(epi_actor *root, const epi_actor *actor, epi_time t);
/* Whether a child's request for the present time is such an event. */
static inline bool epi_makes_events(const epi_actor *child) {
    if (epi_domain_of_director(child) == EPI_DOMAIN_CONTINUOUS || child->unit->traits & EPI_EAGER)
        return false;
    return (child->def->stepping && child->def->stepping->guards) || epi_shares_steps(child);
}
void epi_note_request(epi_actor *self, epi_actor *child, epi_time t);
/* A step has just been taken. */
void epi_note_step(epi_actor *root);
/* If a Zeno point is awaited, this is it: the run fails, or stops if the settings say so. */
void epi_stop_at_zeno(epi_actor *root);
/* Too many microsteps have passed. It fails, unless the run is to end at a Zeno point here. */
void epi_note_standstill(epi_actor *self);

/* nested.c and embedded.c: the hooks for those placements */

void epi_nested_fire(epi_actor *self);
void epi_nested_commit(epi_actor *self);
bool epi_nested_objects(epi_actor *self, double *size);
double epi_nested_suggest(epi_actor *self);
void epi_nested_roll_back(epi_actor *self);
bool epi_nested_lower(epi_lowering *l, epi_actor *self);
extern const struct epi_tracing epi_nested_tracing;
void epi_embedded_start(epi_actor *self);
void epi_embedded_prepare(epi_actor *self);
void epi_embedded_fire(epi_actor *self);
void epi_embedded_commit(epi_actor *self);

/* Runs the first pass of lowering over the children, in firing order. */
void epi_lower_in_order(epi_lowering *l, epi_actor *self,
                        void (*lower)(epi_lowering *l, epi_actor *child));

#endif
