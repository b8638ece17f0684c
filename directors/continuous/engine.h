/* The engine evaluates the children of a root director. The tape stands in for those that sleep,
 * and only those that are awake are fired, so an iteration costs what happens in it.
 *
 * It is a cache: while a child sleeps the engine has its continuous state, but gives it back on
 * waking it. Results never depend on who sleeps. */
#ifndef EPI_DIRECTORS_CONTINUOUS_ENGINE_H
#define EPI_DIRECTORS_CONTINUOUS_ENGINE_H

#include "directors/continuous/continuous.h"
#include "kernel/base/bitset.h"
#include "kernel/lower/lowering.h"
#include "kernel/tape/updater.h"

typedef enum {
    EPI_EVALUATE_RATES, /* as much as an inner stage needs */
    EPI_EVALUATE_ALL,   /* as much as a commit needs */
    EPI_EVALUATE_NOTHING,
} epi_extent;

/* The watches of all sleepers, as parallel arrays. */
typedef struct {
    int count;
    int *input, *level; /* registers */
    double *previous;   /* NaN while its child is awake */
    double *levels;     /* as of the latest look */
    bool levels_change;
    bool are_settled; /* the input of each sleeper is its `previous` */
    int *suspects;    /* those that then may have reached their levels */
    int *rank;
    int *first;          /* by rank */
    epi_bitset overshot; /* in the attempt in progress, while its child slept */
} epi_watches;

typedef struct {
    int count, shaping; /* the first `shaping` belong to children that shape steps */
    int *condition;     /* registers */
    int *rank;
} epi_alarms;

/* The longest step that a child allows while it sleeps. */
typedef struct {
    const epi_actor *child;
    int longest; /* a register */
} epi_step_limit;
typedef EPI_VECTOR(epi_step_limit) epi_step_limits;

typedef struct epi_engine epi_engine;

/* The second way to keep registers current, for a stepper that knows what each change reaches. A
 * register is computed when it is read, and only the watches and alarms that the stepper suspects
 * are looked at. The `previous` of the others is on the right side of the level, but no more. */
typedef struct {
    /* A state at the director's time, or at the start of the step in progress. */
    double (*state)(const epi_engine *e, int i, bool at_start);
    int moving;          /* how many states have a slope */
    epi_bitset suspects; /* watches, and then alarms */
    epi_ints *alarms;    /* by rank */
    struct epi_recipe *recipes;
    int *stack;
    uint64_t epoch;
} epi_lazy;

struct epi_engine {
    epi_actor *self;
    epi_continuous *state;
    const epi_continuous_plan *plan;
    const bool *shapes_steps;
    bool *banned; /* by rank: it broke its assumptions too often to be worth lowering */
    int64_t lowerings, iterations;
    int64_t generation; /* counts the steps committed and rolled back */
    int usual_lead;     /* in microsteps, of a nested director that has slept since an earlier
                           generation */

    /* The rest is made anew, in this arena, by each lowering. */
    epi_arena arena;
    epi_lowering *lowering;
    double *registers;
    epi_program *programs[EPI_EVALUATE_NOTHING];
    epi_updater *updater;
    epi_extent
        computed;      /* how much of the registers follows from the leaves, but for the updater */
    bool has_updates;  /* a leaf has changed since it ran */
    int time_register; /* -1 if nothing reads the time */
    epi_step_limits limits;
    int *symbolic_registers; /* by receiver, from the director's first */
    epi_watches watches;
    epi_alarms alarms;
    int64_t assignments; /* the run's count when the parameters were loaded */
    bool stale;          /* an assumption is broken */

    int count;         /* of continuous states */
    double *committed; /* the states at the last commit */
    double *trial;     /* their registers */
    int *rate_registers;
    double *tolerances; /* infinite for those whose child is awake, and judges for itself */

    epi_bitset awake;           /* by firing position */
    epi_bitset awake_to_commit; /* by commit position */
    int awake_count, awake_shapers;
    int position;     /* of the child that is firing; else 0, which none comes before */
    bool has_signals; /* some cells are known */
    epi_lazy *lazy;   /* NULL after each lowering */
    void *workspace;  /* the stepper's, in the arena; NULL after each lowering */
};

/* The engine of a root, made if need be. */
epi_engine *epi_engine_of(epi_actor *self);
void epi_engine_free(void *engine);
/* Lowers the children as they are now. All must be awake, and stay so. */
void epi_engine_lower(epi_engine *e);

/* Starts an iteration: takes over from the children that can now sleep, and wakes those due. */
void epi_engine_begin(epi_engine *e);
/* Evaluates at the director's tag and the trial states, in the stage that state->step describes. */
void epi_engine_evaluate(epi_engine *e, epi_extent extent, epi_feeding feeding);
/* Makes the trial states the committed ones, and commits the children that are awake. */
void epi_engine_commit(epi_engine *e);
void epi_engine_roll_back(epi_engine *e);
/* Gives a child its state back. It stays awake at least until the next iteration begins. */
void epi_engine_wake(epi_engine *e, int rank);
/* Wakes a child whose parameter is about to be assigned. */
void epi_engine_disturb(epi_engine *e, int rank);
/* Wakes everyone, and completes an evaluation that awaits its commit. */
void epi_engine_flush(epi_engine *e);

/* Call after writing to `trial`, or moving the clock. */
static inline void epi_engine_moved(epi_engine *e) {
    e->computed = EPI_EVALUATE_NOTHING;
    e->watches.are_settled = false;
}
/* Brings the registers up to date. */
void epi_engine_compute(epi_engine *e, epi_extent extent);
/* Makes the cells that the last evaluation touched unknown again. */
void epi_engine_forget(epi_engine *e);
/* Loads the parameters, if any has been assigned. Returns whether a register changed. */
bool epi_engine_load_params(epi_engine *e);
void epi_engine_wake_requesters(epi_engine *e);
static inline void epi_engine_wake_due(epi_engine *e) {
    if (epi_first_breakpoint(e->state).time <= e->self->inside->now.time)
        epi_engine_wake_requesters(e);
}
void epi_engine_wake_all(epi_engine *e);

/* engine_watch.c */

/* In an inner stage with nobody awake: whether no watch or alarm calls for that to change. */
bool epi_engine_sleeps_through(epi_engine *e);
/* Wakes the sleepers whose watches or alarms call for it. */
void epi_engine_wake_alarmed(epi_engine *e, epi_extent extent);
/* After the last stage: whether a sleeper objects to the attempt. If so it lowers *size. */
bool epi_sleepers_object(epi_engine *e, double *size);

/* Whether the input of a watch has come onto or across its level. */
static inline bool epi_has_reached(double previous, double input, double level) {
    return (previous - level) * (input - level) <= 0 && input != previous;
}

/* engine_lazy.c */

void epi_engine_be_lazy(epi_engine *e, double (*state)(const epi_engine *e, int i, bool at_start));
double epi_lazy_read(const epi_engine *e, int place);
/* Brings a state's `trial` and `committed` up to date. */
void epi_lazy_fetch(const epi_engine *e, int state);
/* Notes on which side of its level a watch stands, as if its actor had just seen it there. */
void epi_lazy_place_watch(epi_engine *e, int watch, unsigned side);
void epi_lazy_suspect_child(epi_engine *e, int rank);
void epi_lazy_wake_alarmed(epi_engine *e, epi_extent extent);
void epi_lazy_commit(epi_engine *e);

/* A register, after epi_engine_compute. */
static inline double epi_engine_read(const epi_engine *e, int place) {
    return e->lazy ? epi_lazy_read(e, place) : e->registers[place];
}

/* What the tape says that one of the director's own receivers holds. */
epi_value epi_engine_predicted(const epi_engine *e, const epi_channel *c);

/* A state's derivative in the latest evaluation. */
static inline double epi_engine_rate(const epi_engine *e, int i) {
    const epi_lowered_variable *v = &e->lowering->variables.items[i];
    const epi_actor *child = v->actor;
    while (child->parent != e->self) child = child->parent;
    return e->lowering->children[child->rank].unlowered ? v->variable->rate
                                                        : e->registers[e->rate_registers[i]];
}

static inline int epi_engine_rank_at(const epi_engine *e, int position) {
    return e->plan->schedule.firing[position];
}

#endif
