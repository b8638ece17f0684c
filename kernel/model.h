/* The model: the immutable result of elaboration, which any number of runs and threads share. */
#ifndef EPI_KERNEL_MODEL_H
#define EPI_KERNEL_MODEL_H

#include "kernel/base/files.h"
#include "kernel/base/prefetch.h"
#include "kernel/class.h"
#include "kernel/expr/expr.h"

/* The type of a port or a parameter. */
typedef struct epi_typevar {
    const epi_node *node;
    const epi_type *type;
    bool declared : 1;
    /* Inference's own: */
    bool constrained : 1, has_conflict : 1;
    unsigned readers : 29, raises : 7, cause : 25;
} epi_typevar;

/* A run keeps the values in an array with the same indices. */
typedef struct {
    union {
        epi_typevar type;
        const epi_node *node; /* which is that of the type */
    };
    const epi_param_def *def; /* NULL unless a descriptor defines it */
    epi_value value;          /* at the start; absent if blank */
    bool assigned;            /* something in the model may assign it during a run */
    bool tunable;             /* the host may */
    bool varies;     /* it is assigned or tunable, or follows one that is; else it is a constant */
    bool structural; /* elaboration consumed its value, so another value needs another model */
    int owner;       /* the unit in whose table it is, or -1 */
    const epi_code *code; /* if it follows others that vary */
    epi_ints followers;   /* those that follow it, directly or not, in an order to evaluate them */
} epi_param;

/* How an input channel keeps tokens. The director of the reader decides. */
typedef enum {
    EPI_QUEUE,  /* first in, first out */
    EPI_CELL,   /* unknown, absent or one token; it only ever goes from unknown to known */
    EPI_LATEST, /* the last thing written; reading leaves it there */
} epi_receiver_kind;

/* One channel of one port of one unit. */
typedef struct {
    int64_t unit : 24, port : 15, channel : 25;
} epi_endpoint;
enum { EPI_MOST_PORTS = 1 << 14, EPI_MOST_CHANNELS = 1 << 24 };

typedef struct {
    epi_endpoint at;
    epi_ints senders; /* indices in model->senders */
} epi_receiver;

typedef struct {
    epi_endpoint at;
    epi_ints receivers; /* in link order */
} epi_sender;

/* A port receives on one run of channels and sends on another. An input of an atomic actor only
 * receives, and an output only sends. An input of an opaque composite receives outside and sends
 * inside; its output receives inside and sends outside. */
typedef struct {
    unsigned flags : 30;
    bool fed : 1;         /* some channel has a sender, other than an unfed input of the parent */
    bool is_discrete : 1; /* an input under Continuous that is known to get only events */
    int first_receiver, receivers;
    int first_sender, senders;
    int param;        /* of an EPI_PARAMETER port, else -1 */
    int first_signal; /* of an EPI_RECORDED port, else -1 */
    /* Parameters of the port, or -1: its defaultValue (if not blank), and its dataflow rates. */
    int default_param, rate_param, initial_param;
    union {
        epi_typevar type;
        const epi_node *node; /* which is that of the type */
    };
} epi_port;

/* An atomic actor or an opaque composite. Transparent composites leave no unit. */
struct epi_unit {
    const epi_node *node;
    const epi_node *director_node; /* of a composite */
    const epi_class *def;          /* a composite's is that of its director */
    int index, rank;               /* in model->units; among its siblings */
    epi_unit *parent;
    EPI_VECTOR(epi_unit *) children; /* in actor order */
    /* Hidden sinks that record probed ports here. Where receivers are cells they are children too;
     * elsewhere the runtime serves them, so that they disturb no schedule. */
    EPI_VECTOR(epi_unit *) probes;
    unsigned traits : 30;    /* its class's, which `declare` may amend */
    epi_dialect dialect : 2; /* of its director if it has one, and else its own */
    int port_count;
    epi_port *ports; /* those of the descriptor, then those that the model adds */
    int first_param; /* the parameters of def's table are consecutive from here */
    /* Of a composite: the receivers that its director governs, which are consecutive, and the
     * director's startTime, stopTime and clock rate parameters. */
    int first_receiver, receivers;
    int start_param, stop_param, rate_param;
    const epi_causality *causality; /* NULL until it is known */
    const void *plan;               /* whatever its class prepared */
};

/* For a pass over units or their ports in order: about how far apart they are. */
enum { EPI_UNIT_BYTES = 320 };

/* A column of the result. */
typedef struct {
    const char *name;   /* "Plot.input[0]" */
    const char *legend; /* or NULL */
    epi_endpoint at;    /* the port is -1 for the state of a machine, whose unit this is */
} epi_signal_def;

/* A size or a position in an animation: a constant, or what a port carries. */
typedef struct {
    const char *name;
    epi_value value;
    const epi_node *port;
    int first_signal, signals;
} epi_quantity;

/* One of the things that a `_figure` property describes. */
typedef struct {
    const char *kind;
    EPI_VECTOR(epi_quantity) quantities;
} epi_prop;

/* A length of time that is no parameter. */
typedef struct {
    double seconds;
    const epi_site *site;
} epi_fixed_duration;
enum { EPI_MOST_WIRES = 400 };

typedef struct epi_model {
    epi_arena arena; /* holds everything here */
    const char *path;
    epi_files files;               /* that it was made from, or names */
    const char *const *class_path; /* folders; NULL, or ends with NULL */
    const epi_node *tree;
    double resolution; /* a run may choose another, unless the model sets it */
    bool sets_resolution;
    bool is_lone_fmu; /* it has been made up around an FMU */
    EPI_VECTOR(epi_fixed_duration) fixed_durations;
    epi_ints durations;           /* the parameters that are lengths of time */
    EPI_VECTOR(epi_unit *) units; /* depth first; the top level is first */
    EPI_VECTOR(epi_param) params;
    EPI_VECTOR(epi_receiver) receivers;
    EPI_VECTOR(epi_sender) senders;
    EPI_VECTOR(epi_signal_def) signals;
    /* If an animation was asked for: what it shows, and how many signals only it hears. Those
     * follow the others in signals.items, beyond its count. */
    EPI_VECTOR(epi_prop) props;
    int hidden_signals;
    bool follows_wires; /* they include every wire of the diagram, as those are few enough */
    const epi_object_ops *objects;
    const char *solver;                    /* chosen in place of the model's own, or NULL */
    const char *const *overrides;          /* "PATH=TEXT"; NULL, or ends with NULL */
    const struct epi_figure_order *figure; /* what the user asks of figures */
    bool as_ptolemy; /* saved files give Ptolemy II's samples even where those are wrong */
} epi_model;

static inline int epi_all_signals(const epi_model *model) {
    return model->signals.count + model->hidden_signals;
}

/* The composite whose director governs a receiver. */
static inline const epi_unit *epi_governor_of(const epi_model *model, int receiver) {
    const epi_unit *unit = model->units.items[model->receivers.items[receiver].at.unit];
    const int place = receiver - unit->first_receiver;
    return (place >= 0 && place < unit->receivers) || !unit->parent ? unit : unit->parent;
}

/* The entity that holds the states of a modal model or a bare machine; NULL for any other. */
const epi_node *epi_states_holder(const epi_node *entity);

/* The class of the hidden units that record probed ports. */
extern const epi_class epi_probe_class;

/* Whether a unit records only for a report. Nothing that it sees may shape the run. */
static inline bool epi_is_hidden_probe(const epi_model *model, const epi_unit *unit) {
    return unit->def == &epi_probe_class && unit->ports->first_signal >= model->signals.count;
}

/* A value as the parameter holds it: converted to its declared type, with the index of its choice
 * in `detail`. Fails if the parameter may not take it. */
epi_value epi_param_check(epi_ctx *cx, const epi_param *param, epi_value v);
/* The index of a unit's port, or -1. */
int epi_unit_port(const epi_unit *unit, const char *name);
/* The token that stands for an element of the model in expressions. */
epi_value epi_node_object(const epi_node *node);

/* Causality. `live` is the unit's actor when a run asks again, for state-dependent answers, and
 * otherwise NULL. Results are allocated in cx->arena. */

epi_causality epi_causality_of(epi_ctx *cx, const epi_model *model, const epi_unit *unit,
                               const epi_actor *live);
/* Fills c for a composite from the paths through its children. */
void epi_causality_by_paths(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                            const epi_actor *live, epi_causality *c);
/* The same, through only the children for which `active`, indexed by rank, is true. */
void epi_causality_by_active_paths(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                                   const epi_actor *live, const bool *active, epi_causality *c);

typedef struct {
    int *of_receiver; /* by receiver, counted from composite->first_receiver */
    int *of_child;    /* by rank */
    int deepest;
    const char *loop; /* if there is a delay-free loop: its ports, a line each, with their places */
} epi_depths;
/* Receivers for which `cut` (indexed as of_receiver; may be NULL) is true count as unfed. */
epi_depths epi_depths_of(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                         const epi_actor *live, const bool *cut);

#endif
