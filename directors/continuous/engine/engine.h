/* The engine evaluates the children of a root director, for whichever stepper moves the states.
 *
 * A child that has lowered itself can sleep: the tape gives its outputs, and the engine keeps its
 * continuous states. It is woken, and gets them back, when an input departs from the tape, a
 * request of its own is due, or one of its watches or alarms goes off. Only those that are awake
 * are fired, so an iteration costs what happens in it. Results never depend on who sleeps. */
#ifndef EPI_DIRECTORS_CONTINUOUS_ENGINE_H
#define EPI_DIRECTORS_CONTINUOUS_ENGINE_H

#include "directors/continuous/continuous.h"
#include "kernel/base/bitset.h"
#include "kernel/lower/lowering.h"
#include "kernel/tape/registers.h"

/* The signals that sleepers compare with levels, as parallel arrays. */
typedef struct {
    int count;
    int *input, *level; /* registers */
    double *previous;   /* the input at the last commit; NaN while its child is awake */
    double *levels;     /* as last read */
    bool levels_change;
    bool are_settled;    /* no input has moved since the last commit */
    int *suspects;       /* a workspace, for those that may have reached their levels */
    int *rank;           /* of its child */
    int *first;          /* by rank: the child's first watch */
    epi_bitset overshot; /* by the attempt in progress, under Ptolemy II's solvers */
} epi_watches;

/* The conditions that wake sleepers. */
typedef struct {
    int count, shaping; /* the first `shaping` belong to children that shape steps */
    int *condition;     /* registers */
    int *rank, *reflex;
} epi_alarms;

/* A watch, an alarm or a request that has gone off in this evaluation, for a reflex to answer. */
typedef struct {
    int rank, guard, reflex; /* the guard of a request is -1 */
    epi_watch watch;
} epi_alert;

/* The longest step that a child allows while it sleeps. */
typedef struct {
    const epi_actor *child;
    int longest; /* a register */
} epi_step_limit;
typedef EPI_VECTOR(epi_step_limit) epi_step_limits;

typedef struct epi_engine epi_engine;

/* The continuous states of all children, nested ones too. */
typedef struct {
    int count;
    double *committed;  /* at the last commit */
    double *trial;      /* in the evaluation in progress; these are registers */
    int *rates;         /* registers */
    double *tolerances; /* Ptolemy II's; infinite where the child is awake, and judges for itself */
} epi_states;

/* The children that are awake. */
typedef struct {
    epi_bitset firing, committing; /* by their positions in those two orders */
    int count;
    int shapers; /* how many of them inner stages must fire */
} epi_awake;

/* For a stepper that keeps the states itself, and says which watches and alarms may have gone off.
 * No others are looked at, so their `previous` is on the right side of the level, but no more. */
typedef struct {
    /* A state at the director's time, or at the start of the step in progress. */
    double (*state)(const epi_engine *e, int i, bool at_start);
    int moving;           /* how many states have a slope */
    bool skips_crossings; /* it does not tell of those that a detector ignores */
    epi_bitset suspects;  /* watches, and then alarms */
    epi_ints *alarms;     /* by rank */
    /* A jump that only passes through some sleepers, to others that do nothing with it, wakes none
     * of them. They are `skipped`, and fired after all if their outputs are asked for. */
    int *can_skip; /* by rank: 0 if not */
    epi_bitset skipped;
} epi_lazy;

struct epi_engine {
    epi_actor *self;
    epi_continuous *state;
    const epi_continuous_plan *plan;
    const epi_stepper *stepper;
    const bool *shapes_steps; /* by rank */
    bool *banned;             /* by rank: it broke its assumptions too often to be worth lowering */
    int64_t lowerings, iterations;
    /* The microsteps of a nested director are not counted while it sleeps. As it wakes, it is put
     * as far ahead as it was when it fell asleep, or `usual_lead` if a step has come between. */
    int64_t generation; /* how many steps have been committed or rolled back */
    int usual_lead;

    /* The rest is made anew, in this arena, by each lowering. */
    epi_arena arena;
    epi_lowering *lowering;
    epi_registers registers;
    int *symbolic_registers; /* by receiver, from the director's first */
    /* What the stepper's `constrain` has made, or NULL. */
    struct epi_constrained {
        epi_system free;          /* the system as it was */
        epi_system_guard *limits; /* guards that end the phases */
        int limit_count;
        int free_terms;  /* how many terms the tape had */
        epi_term *plain; /* by receiver: the term that it had, if that has changed */
    } * constrained;
    epi_states states;
    epi_awake awake;
    epi_watches watches;
    epi_alarms alarms;
    struct {
        epi_alert items[4];
        int count;
    } alerts;
    epi_step_limits limits;
    int64_t assignments; /* the run's count when the parameters were loaded */
    bool stale;          /* an assumption of the lowering is broken */
    int position;        /* of the child that is firing; else 0, which none comes before */
    bool
        is_quiet; /* the latest step has ended with nobody to wake, and nothing has changed since */
    bool has_signals;                /* some cells are known */
    epi_lazy *lazy;                  /* NULL until a stepper asks for it */
    struct epi_reactions *reactions; /* NULL until a step ends */
    struct epi_instant *chosen;      /* the reaction to play in place of the commit, or NULL */
    epi_table reaction_codes;
    epi_symbolic *traced_symbolics; /* a workspace */
    void *workspace;                /* the stepper's; NULL until it makes one */
};

/* The engine of a root, made if need be. */
epi_engine *epi_engine_new(epi_actor *self);
static inline epi_engine *epi_engine_of(epi_actor *self) {
    return self->cache ? self->cache : epi_engine_new(self);
}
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
/* Between iterations: moves a state, whether or not its child is awake. */
void epi_engine_set_state(epi_engine *e, int state, double x);
/* Wakes a child whose parameter is about to be assigned. */
void epi_engine_disturb(epi_engine *e, int rank);
/* Wakes everyone, and completes an evaluation that awaits its commit. */
void epi_engine_flush(epi_engine *e);

/* Call after writing to `trial`, or moving the clock. */
static inline void epi_engine_moved(epi_engine *e) {
    e->registers.computed = EPI_EVALUATE_NOTHING;
    e->watches.are_settled = false;
}
/* Brings the registers up to date. */
static inline void epi_engine_compute(epi_engine *e, epi_extent extent) {
    if (epi_registers_are_current(&e->registers, extent)) return;
    if (e->registers.has_updates) e->watches.are_settled = false;
    const double time = epi_seconds(e->self, e->self->inside->now.time);
    e->self->run->counters.tape_evaluations += epi_registers_compute(&e->registers, extent, time);
}
/* Makes the cells that the last evaluation touched unknown again. */
void epi_engine_forget(epi_engine *e);
/* Loads the parameters, if any has been assigned. Returns whether a register changed. */
bool epi_engine_load_params(epi_engine *e);
/* Only in a full evaluation may a reflex answer instead. */
void epi_engine_wake_requesters(epi_engine *e, epi_extent extent);
static inline void epi_engine_wake_due(epi_engine *e, epi_extent extent) {
    if (epi_first_breakpoint(e->state).time <= e->self->inside->now.time)
        epi_engine_wake_requesters(e, extent);
}
void epi_engine_wake_all(epi_engine *e);

/* reactions.c */

/* The evaluation at the end of a step that has located its events. It may choose a reaction. */
void epi_engine_end_step(epi_engine *e);
/* The commit, and all further iterations of the instant, but for moving on from the last. */
void epi_engine_play(epi_engine *e);

/* reflex.c */

/* Wakes the child of a watch, or of an alarm counted on from those, unless a reflex will do. */
void epi_engine_alert(epi_engine *e, int rank, int guard, epi_extent extent);
/* In the commit, once the states and the watches have had theirs. */
void epi_engine_answer_alerts(epi_engine *e);

/* watches.c */

/* In an inner stage with nobody awake: whether no watch or alarm calls for that to change. */
bool epi_engine_sleeps_through(epi_engine *e);
/* Wakes the sleepers whose watches or alarms call for it. */
void epi_engine_wake_alarmed(epi_engine *e, epi_extent extent);

static inline const epi_watcher *epi_watcher_at(const epi_engine *e, int i) {
    const int rank = e->watches.rank[i];
    return &e->lowering->children[rank]->watchers.items[i - e->watches.first[rank]];
}

/* The step that Ptolemy II's solvers try after one that has overshot a watch. */
double epi_watch_landing_size(const epi_engine *e, int i);

/* Whether the input of a watch has come onto or across its level. */
static inline bool epi_has_reached(double previous, double input, double level) {
    return (previous - level) * (input - level) <= 0 && input != previous;
}

/* lazy.c */

void epi_engine_be_lazy(epi_engine *e, double (*state)(const epi_engine *e, int i, bool at_start));
/* Brings a state's `trial` and `committed` up to date. */
void epi_lazy_fetch(const epi_engine *e, int state);
/* Notes on which side of its level a watch stands, as if its actor had just seen it there. */
void epi_lazy_place_watch(epi_engine *e, int watch, unsigned side);
/* The same, but only to make up for a crossing that the actor would have ignored. */
void epi_lazy_arm_watch(epi_engine *e, int watch, unsigned side);
/* For all watches of a child, as they stand now. */
void epi_lazy_arm_child(epi_engine *e, int rank);
void epi_lazy_suspect_child(epi_engine *e, int rank);
void epi_lazy_wake_alarmed(epi_engine *e, epi_extent extent);
/* Whether what a receiver holds may change between events. */
bool epi_lazy_moves(const epi_engine *e, const epi_channel *c);
/* A sleeper has got another number than the tape has. Returns whether it can be skipped, and is. */
bool epi_lazy_skip(const epi_engine *e, const epi_channel *c, epi_bitset *skipped);
void epi_lazy_commit(epi_engine *e);

/* A register, after epi_engine_compute. */
static inline double epi_engine_read(const epi_engine *e, int place) {
    return epi_registers_read(&e->registers, place);
}

/* What the tape says that one of the director's own receivers holds. */
epi_value epi_engine_predicted(const epi_engine *e, const epi_channel *c);

/* A state's derivative in the latest evaluation. */
static inline double epi_engine_rate(const epi_engine *e, int i) {
    const epi_lowered_variable *v = &e->lowering->variables.items[i];
    const epi_actor *child = v->actor;
    while (child->parent != e->self) child = child->parent;
    return e->lowering->children[child->rank]->unlowered ? v->variable->rate
                                                         : e->registers.values[e->states.rates[i]];
}

static inline int epi_engine_rank_at(const epi_engine *e, int position) {
    return e->plan->schedule.firing[position];
}

#endif
