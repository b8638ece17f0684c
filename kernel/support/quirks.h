/* Where Ptolemy II does what nobody would ask for. Its users' saved results depend on that, so a
 * file that it saved keeps each quirk, whatever the solver, and a hand-written one has none. */
#ifndef EPI_KERNEL_QUIRKS_H
#define EPI_KERNEL_QUIRKS_H

#include "kernel/actor.h"

typedef enum {
    /* State machines */
    EPI_QUIRK_EAGER_GUARDS,       /* in continuous time, && and || evaluate both operands */
    EPI_QUIRK_LATE_NAME_ERRORS,   /* an undefined name in a guard is an error only once reached */
    EPI_QUIRK_ABSENT_FALLS_BACK,  /* the name of an absent input means a variable or a constant */
    EPI_QUIRK_LAST_ACTION_WINS,   /* of two actions on one destination, the first is dropped */
    EPI_QUIRK_STARTS_TWICE,       /* the set actions of initial transitions run twice */
    EPI_QUIRK_STALE_INPUTS,       /* a state that a chain passes through has its old inputs */
    EPI_QUIRK_STALE_OUTPUTS,      /* what was written in a step that its solvers rejected is sent */
    EPI_QUIRK_RESUMES_FIRST,      /* only the first state of a chain has its clocks resumed */
    EPI_QUIRK_PREEMPTION_REWINDS, /* a preempted refinement resumes from its last firing */
    EPI_QUIRK_ENDS_UNSEEN,        /* a final state at the end of a chain is noticed late */
    EPI_QUIRK_ANY_END_TERMINATES, /* termination counts the ended refinements of all states */
    EPI_QUIRK_STOP_SILENCES,      /* a refinement's stopTime ends its whole modal model */
    EPI_QUIRK_EVENTS_AT_ZERO,     /* a hold or an integrator refuses a transition's output */
    /* Directors */
    EPI_QUIRK_SILENCE_IS_UNKNOWN, /* a DE refinement with nothing to send is not known absent */
    EPI_QUIRK_NO_STOP_TIME,       /* only DE and Continuous heed stopTime */
    EPI_QUIRK_UNTYPED_UNKNOWNS,   /* a whole first guess makes an algebraic unknown an int */
    /* Actors */
    EPI_QUIRK_CLEARS_QUEUES,     /* a silent clock or register empties the queues that it feeds */
    EPI_QUIRK_FIRES_ON_STEPS,    /* TimeGap, Previous and Test react to the solver's steps */
    EPI_QUIRK_CLOCK_OVERRUNS,    /* a Clock runs one cycle too many; a PoissonClock, one event */
    EPI_QUIRK_START_RESTORES,    /* starting a clock undoes the period that its port gave */
    EPI_QUIRK_DELAY_OVERTAKES,   /* a TimeDelay may put a later microstep first */
    EPI_QUIRK_DELAY_SKIPPED,     /* a MicrostepDelay that fires twice at a tag does not delay */
    EPI_QUIRK_QUEUE_MISCOUNTS,   /* a full Queue counts an input that it drops */
    EPI_QUIRK_MERGE_MISCOUNTS,   /* under Continuous a merge drops or repeats events */
    EPI_QUIRK_PID_NEGLECTS,      /* gains and times below 1e-9 count as zero */
    EPI_QUIRK_RAMP_IN_BLOCKS,    /* under SDF a Ramp reads `init` late, and overruns its limit */
    EPI_QUIRK_PULSE_GAPS,        /* a repeating Pulse sends nothing in place of a first zero */
    EPI_QUIRK_ROUND_WRAPS,       /* Round wraps or saturates beyond the range of an int */
    EPI_QUIRK_INT_IS_NOT_DOUBLE, /* AnythingToDouble makes NaN of an int */
    EPI_QUIRK_COMBINE_SEEDS,     /* Combine's maximum is at least 0, and its minimum at most 1e7 */
    EPI_QUIRK_IGNORES_SETTING,   /* IIR's first coefficient, Quantizer's delta, the selector port
                                    of ConfigurationSwitch, and StringReplace's two options */
    EPI_QUIRK_CRUDE_DERIVATIVE,  /* a Derivative is the slope over the last step, however long */
    /* From here on a quirk loses events or results, and even a saved file has it only on request.
     */
    EPI_QUIRK_LOOP_OVERFLOWS,   /* an algebraic loop that overflows counts as solved */
    EPI_QUIRK_SUB_MACHINE_RUNS, /* time does not stand still in a suspended sub-machine */
} epi_quirk;

static inline bool epi_unit_has_quirk(const epi_unit *unit, epi_quirk quirk) {
    return unit->dialect == EPI_DIALECT_PTOLEMY;
}

static inline bool epi_has_quirk(const epi_actor *a, epi_quirk quirk) {
    return epi_unit_has_quirk(a->unit, quirk) &&
           (quirk < EPI_QUIRK_LOOP_OVERFLOWS || a->run->model->as_ptolemy);
}

#endif
