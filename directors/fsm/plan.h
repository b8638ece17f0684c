/* A state machine as elaboration leaves it: states, transitions, and compiled guards and actions.
 */
#ifndef EPI_DIRECTORS_FSM_PLAN_H
#define EPI_DIRECTORS_FSM_PLAN_H

#include "kernel/equations/equations.h"
#include "kernel/support/quirks.h"

/* Flags of a transition. */
enum {
    EPI_PREEMPTIVE = 1 << 0,
    EPI_IMMEDIATE = 1 << 1,
    EPI_BY_DEFAULT = 1 << 2,
    EPI_NONDETERMINISTIC = 1 << 3,
    EPI_HISTORY = 1 << 4,
    EPI_ON_ERROR = 1 << 5,
    EPI_ON_TERMINATION = 1 << 6,
};

/* The locals of guards and actions: four for each input channel, then those of errors and of
 * actions. The first two are the names p and p_0 of one token, which differ in what they mean
 * without it. */
enum {
    EPI_LOCAL_PORT,
    EPI_LOCAL_CHANNEL,
    EPI_LOCAL_IS_PRESENT,
    EPI_LOCAL_ARRAY,
    EPI_LOCALS_PER_INPUT
};
enum { EPI_ERROR_MESSAGE, EPI_ERROR_CLASS, EPI_ERROR_CAUSE, EPI_UNDEFINED_NAME, EPI_ERROR_LOCALS };
/* Their host functions. */
enum { EPI_TIMEOUT, EPI_PROBABILITY };

/* An input channel. An unconnected port has one too, which is always absent. */
typedef struct {
    int port, channel;
} epi_machine_input;

/* What the name of an input means while there is no token: a parameter (or -1), else a constant. */
typedef struct {
    int local, param;
    epi_value constant;
} epi_fallback;

typedef struct {
    epi_assignment source;
    const epi_code *value, *channel;
    int port, param, variable; /* the destination, of which at least two are -1 */
    const epi_node *node;
    const epi_scope *scope; /* the machine's, and the names that earlier actions have given */
    int local;              /* that keeps its value for later actions, or 0 */
} epi_action;
typedef EPI_VECTOR(epi_action) epi_actions;

/* A guard in continuous time, taken apart down to its comparisons. */
typedef struct epi_guard_part {
    enum { EPI_PART_LOGIC, EPI_PART_COMPARISON, EPI_PART_OTHER } kind;
    const epi_expr *expr;
    const struct epi_guard_part *operands[3]; /* of logic */
    const epi_code *code[2]; /* the sides of a comparison, or the whole of another */
    int record;              /* of a comparison */
    bool continuous;         /* a side is a double */
    epi_ints reads;          /* the locals that it needs a token in */
    epi_ints shields; /* the inputs that it reads, whose presence the guard has tested before */
} epi_guard_part;

typedef struct {
    const epi_node *node;
    const char *label; /* "a->b" */
    int from, to;
    unsigned flags;
    const epi_expr *guard; /* NULL for true */
    const epi_code *code;
    const char *mistake; /* the complaint about an undefined name in the guard, or NULL */
    epi_ints mentions;   /* the inputs in the guard's text */
    epi_actions output_actions, set_actions;
    const epi_scope *scope; /* of the next action to be declared, or NULL for the machine's */
    epi_ints refinements;   /* units */
    const epi_guard_part *part;
    EPI_VECTOR(const epi_guard_part *) comparisons;
} epi_transition;

typedef struct {
    const epi_node *node;
    bool final;
    bool nests;           /* it has refinements, and all are modal models */
    unsigned flags;       /* of all its transitions together */
    const char *flaw;     /* why it cannot fire, or NULL */
    epi_ints refinements; /* units */
    EPI_VECTOR(const epi_transition *) out;
} epi_mode;

typedef struct {
    epi_scope scope;  /* of guards and actions */
    epi_table names;  /* of locals and host functions, to their bindings */
    epi_table places; /* by node: its index in `modes` or `transitions` */
    epi_ctx *cx;      /* this and the next are NULL once it is prepared */
    epi_elab *elab;
    const epi_model *model;
    epi_unit *unit;
    const epi_node *equations; /* the actor with the variables that it shares, or NULL */
    bool controls;             /* it is the controller of a modal model, not a bare machine */
    bool hybrid, multirate, state_dependent;
    bool stepped;  /* it is hybrid, or a Continuous director fires it */
    int tolerance; /* the parameter of the nearest Continuous director, or -1 */
    bool uses[2];  /* by host function */
    int initial, comparisons, action_locals;
    EPI_VECTOR(epi_mode) modes;
    EPI_VECTOR(epi_transition) transitions;
    EPI_VECTOR(epi_machine_input) inputs;
    EPI_VECTOR(epi_fallback) fallbacks;
    epi_ints refinements; /* of all states */
} epi_machine;

extern const epi_class epi_state_class, epi_transition_class;
extern const epi_class epi_hybrid_modal_director_class, epi_multirate_fsm_director_class;

/* The parameters of a machine. */
enum { EPI_INITIAL_STATE_NAME, EPI_STATE_DEPENDENT, EPI_MACHINE_SEED, EPI_RESET_SEED };

/* The `declare`, `prepare` and `causality` hooks of a machine. */
void epi_machine_declare(epi_elab *e, epi_unit *unit);
void epi_machine_prepare(epi_elab *e, epi_unit *unit);
void epi_machine_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                           epi_causality *c);

/* The machine that a modal director's controllerName names, or NULL. */
epi_node *epi_controller_of(const epi_node *composite);
/* The entities beside `machine` that the refinementName of a state or transition lists. */
epi_nodes epi_refinements_of(epi_ctx *cx, const epi_node *machine, const epi_node *owner);

/* Makes the inputs and the scope. */
void epi_machine_bind_names(epi_machine *p);
/* From now on a name that means nothing is EPI_UNDEFINED_NAME, a local that never has a token. */
void epi_machine_allow_undefined_names(epi_machine *p);
/* The locals that an expression mentions. It also notes the host functions used. */
epi_ints epi_machine_mentions(epi_machine *p, const epi_expr *expr);
void epi_actions_declare(epi_machine *p, epi_transition *t, const epi_node *list,
                         epi_actions *actions);
void epi_actions_compile(epi_machine *p, epi_actions *actions);
bool epi_transition_assigns(const epi_transition *t, int port);
void epi_guard_take_apart(epi_machine *p, epi_transition *t);

static inline int epi_error_local(const epi_machine *p, int which) {
    return p->inputs.count * EPI_LOCALS_PER_INPUT + which;
}

static inline bool epi_ints_have(epi_ints set, int item) {
    for (int i = 0; i < set.count; i++)
        if (set.items[i] == item) return true;
    return false;
}
static inline void epi_ints_include(epi_ctx *cx, epi_ints *set, int item) {
    if (!epi_ints_have(*set, item)) EPI_APPEND(cx, *set, item);
}

#endif
