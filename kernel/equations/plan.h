/* Equations as elaboration leaves them: a graph of operations, and the nodes that matter in it. */
#ifndef EPI_KERNEL_EQUATIONS_PLAN_H
#define EPI_KERNEL_EQUATIONS_PLAN_H

#include "kernel/equations/syntax.h"
#include "kernel/tape/graph.h"

/* Operations beyond the tape's. Each has an index, an element, and at most one operand. */
enum {
    EPI_EQ_CELL = EPI_OP_COUNT, /* while compiling: a cell's value, however it is defined */
    EPI_EQ_STORED,              /* what is kept for a cell; in a plan the index is a place */
    EPI_EQ_PARAM,               /* by its index in the model; the element is -1 for a scalar */
    EPI_EQ_INPUT,               /* by port; the latest token that it has had */
    EPI_EQ_PRESENT,             /* whether that port has a token */
    EPI_EQ_MODE,                /* whether a state is its machine's current one */
    EPI_EQ_NOW,
    EPI_EQ_STRETCH,  /* a part of the present one, by track */
    EPI_EQ_ITERATE,  /* an unknown of a loop, while that is being solved */
    EPI_EQ_INSTANT,  /* only in a plan: a constant that is compared with the time */
    EPI_EQ_DELAY,    /* the operand lists the delay */
    EPI_EQ_SOLUTION, /* the same once it is solved; the operand lists all that the loop reads */
    EPI_EQ_CALL,     /* of the expression language; the operand lists its arguments */
    EPI_EQ_FAULT,    /* an index, the operand, is out of range */
    /* Only in a pattern, where the operand follows from the indices of a `for`: */
    EPI_EQ_BOUNDED,  /* it must be whole, and below the index */
    EPI_EQ_CELL_AT,  /* it lists how far a cell is past the index */
    EPI_EQ_ENTRY_AT, /* it picks from a table */
    EPI_EQ_PAIR,     /* a list: two operands, the first item and the rest */
};

_Static_assert(EPI_EQ_PAIR < 64, "a term has six bits for its opcode");

/* The element of a parameter that tells whether it holds numbers. */
enum { EPI_EQ_IS_SET = -2 };

/* Operands come before their users. Node 0 is the constant 0, and the end of a list. */
typedef struct {
    uint8_t op;
    bool is_wide;  /* only a sum reads it, and its value means nothing */
    bool is_inner; /* it depends on an iterate */
    bool moves;    /* it may change between events */
    int32_t operands[3];
    union {
        double value;
        struct {
            int32_t index, element;
        };
    };
} epi_eq_node;

/* A scalar has no rows, and an array no columns. */
typedef struct {
    int rows, columns;
    bool is_boolean;
} epi_eq_shape;

static inline int epi_eq_size(epi_eq_shape s) {
    return (s.rows ? s.rows : 1) * (s.columns ? s.columns : 1);
}

/* Each number in a variable is a cell. */
typedef struct {
    const char *name;
    epi_eq_shape shape;
    int first_cell;
    int port; /* if it is an input, else -1 */
    epi_eq_place place;
    bool is_given;  /* something other than `initial` gives it values */
    bool is_stored; /* it has a value of its own, and so an initial one */
    bool is_set;    /* a transition assigns it */
    bool is_read;   /* of an input: its value matters, and not only its presence */
} epi_eq_variable;

/* A state of the modal model, or of a machine within it. Mode 0 stands for all the time. */
typedef struct {
    const epi_node *state, *modal;
    int parent;
    bool is_leaf;
} epi_eq_mode;

/* Places number all that is kept: the continuous states, and then the held values. */
typedef struct {
    int place, value;
    bool starts_group; /* it reads the results of those before it */
} epi_eq_store;
typedef EPI_VECTOR(epi_eq_store) epi_eq_stores;

/* How a clause knows that it is due. */
typedef enum {
    EPI_EQ_ON_EDGE,     /* `test` has become true; `memory` holds whether it was */
    EPI_EQ_ON_CROSSING, /* `gap` has come down to `level` */
    EPI_EQ_ON_MEETING,  /* `gap` has reached zero from either side */
    EPI_EQ_ON_TIME,     /* `test` is the period */
    EPI_EQ_ON_PRESSURE, /* `test` is true: the gap is closed, and closing */
    EPI_EQ_ON_DESCENT,  /* `gap` is below `memory`, where it was at the latest impact or 0 */
    EPI_EQ_ON_FAILURE,  /* `test` is false */
} epi_eq_trigger;

typedef struct {
    epi_eq_trigger trigger;
    const epi_eq_statement *statement;
    const char *indices;   /* " for i = 2", or "" */
    int active, test, gap; /* nodes; there is a gap if it is not 0 */
    int memory;            /* a place */
    double level;
    epi_eq_stores stores;
} epi_eq_clause;

/* Equations that must be solved together, by iteration. */
typedef struct {
    int count, first_place; /* of its unknowns, which keep their latest solution */
    int *residuals, *scales;
    int *row_starts, *columns, *partials; /* the Jacobian, by rows */
    const int *cells;
    const epi_eq_place *places; /* of its equations */
} epi_eq_loop;

typedef struct {
    const epi_code *code;
    int count;
    const epi_eq_shape *shapes; /* of its arguments */
    epi_eq_place place;
    bool is_random;
} epi_eq_call;

typedef struct {
    epi_eq_place place;
    const char *name;
    int count;
} epi_eq_fault;

typedef struct {
    int input, delay; /* nodes */
    int place;        /* of the input's value before the start */
    bool is_fixed;
    epi_eq_place at;
} epi_eq_delay;

/* A long table over time. */
typedef struct {
    const double *times, *values;
    int count;
} epi_eq_track;
enum { EPI_EQ_START, EPI_EQ_SLOPE, EPI_EQ_FROM, EPI_EQ_UNTIL, EPI_EQ_STRETCH_PARTS };

typedef struct {
    enum { EPI_EQ_READS, EPI_EQ_SENDS, EPI_EQ_RECORDS } role;
    epi_eq_shape shape;
    int variable;       /* -1 for `time`, and for the port that records */
    int first_place;    /* of an input */
    epi_ints nodes;     /* by element, or by channel of the port that records */
    epi_ints waits_for; /* the inputs that it depends on */
    bool *is_boolean;   /* by channel of the port that records */
} epi_eq_port;

typedef struct {
    const epi_eq_node *nodes;
    int node_count;
    /* The code of the sums, and where that of each starts; a sum's node has an index. */
    const struct epi_vector_code *sums;
    int *sum_starts;
    const char *prefix; /* the container's path and a period, or "" */
    EPI_VECTOR(epi_eq_variable) variables;
    EPI_VECTOR(epi_eq_mode) modes;
    EPI_VECTOR(epi_eq_port) ports;
    int cell_count, state_count, place_count;
    int *places;            /* by cell, or -1 */
    int *state_cells;       /* by state */
    int *rates;             /* by state */
    double *start;          /* by place: the initial value, unless `initials` gives it */
    epi_eq_stores initials; /* in an order in which to compute them */
    bool starts_from_inputs;
    epi_eq_stores copies; /* what each commit keeps: inputs, solutions, and what a mode defines */
    EPI_VECTOR(epi_eq_clause) clauses;
    EPI_VECTOR(epi_eq_loop) loops;
    EPI_VECTOR(epi_eq_delay) delays;
    EPI_VECTOR(epi_eq_track) tracks;
    EPI_VECTOR(epi_eq_call) calls;
    EPI_VECTOR(epi_eq_fault) faults;
    epi_ints comparisons; /* the nodes that may switch between events */
    epi_ints deadlines;   /* where tracks turn; under DE, where a condition on `time` changes */
    bool reads_presence;
    bool is_timed;      /* its director fires it when it asks */
    bool is_continuous; /* it takes part in the steps of a solver */
} epi_eq_plan;

/* "u(3)" */
const char *epi_eq_cell_name(epi_ctx *cx, const epi_eq_plan *plan, int cell);
/* "x, y and z" */
const char *epi_eq_list_cells(epi_ctx *cx, const epi_eq_plan *plan, const int *cells, int count);
/* "an array of 3" */
const char *epi_eq_describe(epi_ctx *cx, epi_eq_shape shape);
const epi_eq_variable *epi_eq_variable_of(const epi_eq_plan *plan, int cell);
epi_value epi_eq_token(epi_ctx *cx, epi_eq_shape shape, const double *numbers);
/* The very seconds of the tick that a time falls on, if it does, so that they compare as equal. */
static inline double epi_eq_instant(double seconds, double resolution) {
    const double on_tick = epi_time_seconds(epi_time_nearest(seconds, resolution), resolution);
    return fabs(on_tick - seconds) <= 0x1p-50 * fabs(seconds) ? on_tick : seconds;
}
/* A number, or 0 or 1 for a boolean. */
static inline double epi_eq_number(epi_ctx *cx, epi_value v) {
    return v.kind == EPI_BOOL || v.kind == EPI_LONG ? (double)v.integer : epi_real(cx, v);
}

#endif
