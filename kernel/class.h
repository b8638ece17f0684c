/* Descriptors: what a built-in actor, composite or director is. The runtime does everything that
 * can be read from these tables, so that a class holds only its own behaviour. */
#ifndef EPI_KERNEL_CLASS_H
#define EPI_KERNEL_CLASS_H

#include "kernel/moml/tree.h"
#include "kernel/value/list.h"

typedef struct epi_actor epi_actor;       /* an actor in a run: kernel/actor.h */
typedef struct epi_unit epi_unit;         /* an actor in a model: kernel/model.h */
typedef struct epi_elab epi_elab;         /* a model being built: kernel/elaborate/elaborate.h */
typedef struct epi_lowering epi_lowering; /* a tape being built: kernel/lower.h */

#define EPI_BIT(index) (1U << (index))

/* Flags of a port. */
enum {
    EPI_IN = 1 << 0,
    EPI_OUT = 1 << 1,
    EPI_MULTI = 1 << 2,
    EPI_OPTIONAL = 1 << 3,  /* a single input that may be left unconnected */
    EPI_NEEDED = 1 << 4,    /* not ready unless each channel holds its rate in tokens */
    EPI_TRIGGER = 1 << 5,   /* if anything feeds it, not ready unless some channel has a token */
    EPI_MANUAL = 1 << 6,    /* not latched: the actor calls epi_take, or epi_update, itself */
    EPI_PARAMETER = 1 << 7, /* the port of the parameter of the same name */
    EPI_RAW = 1 << 8,       /* tokens arrive unconverted */
    EPI_LATE = 1 << 9,      /* no output of a non-strict actor ever waits for this input */
    EPI_RECORDED = 1 << 10, /* each channel is a signal of the result; latched tokens are recorded
                               at commit, and those of a manual port by epi_observe */
    EPI_ENABLE = 1 << 11,   /* not ready unless it carries true */
    EPI_ANY = 1 << 12,      /* accepts any type, and constrains no other port */
    EPI_WANTED = 1 << 13,   /* the actor is legal but silent without it, so `check` warns */
    /* Under Continuous, what an input must be given, or what an output sends. An output with
     * neither follows the inputs, and one with both may also make events of a continuous input. */
    EPI_EVENTS = 1 << 14,     /* absent between events */
    EPI_CONTINUOUS = 1 << 15, /* present between them */
};

typedef struct {
    const char *name;
    unsigned flags;
    const char *type; /* declared, as an expression: "double", "arrayType(int)"; NULL to infer */
    unsigned ignores; /* of an output: EPI_BITs of the inputs that it does not depend on */
    const char *rate; /* dataflow rate, as an expression over the parameters; NULL for 1 */
} epi_port_def;

/* Flags of a parameter. */
enum {
    EPI_STRING_MODE = 1 << 0,
    EPI_LITERAL = 1 << 1,       /* plain text, whose value is that text as a string */
    EPI_POSITIVE = 1 << 2,      /* checked whenever it takes a value */
    EPI_NON_NEGATIVE = 1 << 3,  /* likewise */
    EPI_DURATION = 1 << 6,      /* seconds that become ticks, and so bear on the time resolution */
    EPI_MEAN_DURATION = 1 << 7, /* the mean of such */
    EPI_READS_FILE = 1 << 8,    /* it names a file, which no output may then replace */
    EPI_WRITES_FILE = 1 << 9,
};

typedef struct {
    const char *name;
    const char *value; /* the default; NULL for none, which reads as absent */
    const char *type;  /* declared, as for a port */
    unsigned flags;
    const char *choices; /* "both|rising|falling": see epi_param_choice */
    const char *family;  /* parameters of one name and family share one value in a model */
} epi_param_def;

/* Traits of a class. */
enum {
    EPI_NON_STRICT = 1 << 0, /* may fire while inputs are unknown */
    EPI_COMPOSITE = 1 << 1,  /* holds actors; it is opaque if it has a director */
    EPI_PASSIVE = 1 << 2,    /* part of another's description, as a state is; never fired */
    EPI_OPEN = 1 << 3,       /* models add ports to it; <connect> creates them */
    EPI_EAGER = 1 << 4,      /* firing changes its state or has effects, so no firing is skipped */
    EPI_EXTENSION = 1 << 5,  /* Ptolemy II does not have it */
    EPI_DIVIDES = 1 << 6,    /* its outputs are quotients, so ordinary arithmetic makes them real */
    EPI_SEQUENCE = 1 << 7,   /* a source that moves on at each firing, so only events may fire it */
    EPI_ASSERTS = 1 << 12,   /* it judges the run, so that a sweep has a pass rate */
};

/* Which outputs of a unit depend at once on which inputs, and which inputs share a depth. */
typedef struct {
    int ports;
    uint8_t *depends; /* [output * ports + input] */
    int *group;       /* by port: the first input of its group */
} epi_causality;

typedef struct {
    int rate, initial;
} epi_rates;

struct epi_class {
    const char *name;       /* in full: "ptolemy.actor.lib.Scale" */
    const char *short_name; /* if not the last part of the name, or "" for none */
    const char *doc;        /* a sentence or two for the actor reference */
    unsigned traits;
    const epi_port_def *ports;
    int port_count;
    const epi_param_def *params;
    int param_count;
    unsigned added_ports; /* flags of the input ports that a model adds */
    /* Type constraints between ports and parameters, parted by ';': `a >= b`, `a <= b`, `a = b`,
     * a side being a name, elem(name), array(name) or a type. `param(x)` names the parameter where
     * a port has the same name. Ports left unconstrained follow the rule output >= input. */
    const char *types;
    /* Widths, parted by ';': `a = b` either way, `a <- b` one way, `a ~ 1` as a last resort. */
    const char *widths;
    epi_shape state;
    /* Raise it whenever a release changes the layout or the meaning of the state, or of the items
     * of its lists, and teach `migrate` the old one. */
    int state_version;

    /* Elaboration, in this order. Each hook is optional. */

    /* When the node has just been created, before the file reopens it. */
    void (*create)(epi_loader *loader, epi_node *node);
    /* When the whole file has been read, outermost first: may rewrite the node's contents. */
    void (*expand)(epi_elab *e, epi_node *node);
    /* Units and widths exist: state type constraints, and the variables that it assigns. */
    void (*declare)(epi_elab *e, epi_unit *unit);
    /* Types are known; innermost first: compile, schedule, and leave the result in unit->plan. */
    void (*prepare)(epi_elab *e, epi_unit *unit);
    /* Amends the dependencies given by the ports. `live` is NULL except when a run asks again. */
    void (*causality)(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c);

    /* For export: edits the source of a hand-written actor so that Ptolemy II does the same.
     * `values` are those of the parameters in the class's table. */
    void (*translate)(epi_loader *loader, epi_node *source, const epi_value *values);

    /* The life cycle. `state` starts zeroed, and holds all that changes. */

    void (*setup)(epi_actor *a, void *state); /* once, before anything starts */
    void (*start)(epi_actor *a, void *state); /* again on each reset of a refinement */
    bool (*ready)(epi_actor *a, void *state); /* asked once the ports' flags are satisfied */
    /* A director may fire again, or reject the step: only eager classes change state here. */
    void (*fire)(epi_actor *a, void *state);
    void (*commit)(epi_actor *a, void *state); /* may call epi_end */
    void (*finish)(epi_actor *a, void *state); /* when the run ends, however it ends */
    /* A parameter of the table has been assigned, or follows one that was. */
    void (*changed)(epi_actor *a, void *state, int param);
    /* Amends a port's dataflow rates. */
    void (*rates)(epi_actor *a, int port, epi_rates *rates);

    /* a->cache holds what is not state: open files, workspaces, tapes. A clone or a restored run
     * starts with none, and rebuilds it from state. */
    void (*flush)(epi_actor *a, void *state); /* make the state whole, for a snapshot */
    void (*release)(void *cache);
    /* Fills a zeroed state from one that a checkpoint holds in an earlier version. */
    void (*migrate)(epi_actor *a, void *state, const void *old, int version);
    /* For the top level and its children: a restored run has another stop time than it had. */
    void (*stop_moved)(epi_actor *a, void *state, epi_time old);

    /* Capabilities. */

    bool (*lower)(epi_lowering *l, epi_actor *a); /* kernel/lower.h */
    const struct epi_tracing *tracing;            /* kernel/trace.h */
    const struct epi_stepping *stepping;          /* kernel/stepping.h */
    const struct epi_quantizing *quantizing;      /* kernel/quantized/quantized.h */
    const struct epi_directing *directing;        /* kernel/director.h: it is a director */
};

#define EPI_PORTS(table) .ports = (table), .port_count = EPI_COUNT(table)
#define EPI_PARAMS(table) .params = (table), .param_count = EPI_COUNT(table)

#endif
