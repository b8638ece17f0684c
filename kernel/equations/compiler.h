/* What the files that elaborate equations share. */
#ifndef EPI_KERNEL_EQUATIONS_COMPILER_H
#define EPI_KERNEL_EQUATIONS_COMPILER_H

#include "kernel/equations/plan.h"
#include "kernel/tape/sums.h"

enum { EPI_EQ_MOST_CELLS = 1 << 23 };

/* The equations of one container, from when they are wired until they are compiled. */
typedef struct {
    epi_elab *e;
    epi_ctx *cx;
    epi_node *actor, *container;
    epi_eq_plan *plan;
    epi_eq_statements statements;
    epi_table names;   /* to the index of a variable, plus 1 */
    bool *is_defined;  /* by cell: some statement gives it a value */
    epi_ints recorded; /* cells */
} epi_eq_system;

epi_eq_system *epi_eq_system_of(epi_elab *e, const epi_node *actor);
/* NULL if there is none. */
epi_eq_variable *epi_eq_find(const epi_eq_system *s, const char *name);

/* What an expression gives: terms, or none if it is a constant of another kind, such as a string.
 */
typedef struct {
    epi_eq_shape shape;
    epi_term term;         /* of a scalar */
    const epi_term *terms; /* of an array, or of a matrix by rows; there may be none of them */
} epi_eq_value;

static inline bool epi_eq_is_numeric(epi_eq_value v) { return v.term || v.terms; }
static inline int epi_eq_count(epi_eq_value v) {
    return v.terms && !v.shape.rows ? 0 : epi_eq_size(v.shape);
}
/* A scalar stands for every element. */
static inline epi_term epi_eq_at(epi_eq_value v, int i) { return v.terms ? v.terms[i] : v.term; }

/* The index of a `for`, or an argument of a function. */
typedef struct epi_eq_local {
    const char *name;
    epi_eq_value value;
    const struct epi_eq_local *outer;
} epi_eq_local;

/* What has been found out about one occurrence of a name, which a `for` reads again and again. */
typedef struct {
    const char *name;
    const epi_node *scope;
    epi_eq_variable *variable;
    const epi_eq_value *meaning; /* if it is no variable, once that has been asked */
    bool has_meaning, is_function;
} epi_eq_mention;

typedef struct {
    epi_eq_system *system;
    epi_eq_plan *plan;
    epi_ctx *cx;
    epi_arena *lasting; /* the model's; all else is freed with the compiler */
    epi_tape *tape;
    /* A sketch only finds shapes. In it a term varies if it follows from a variable that is still
     * taken for a scalar. */
    bool is_sketch;
    epi_term moving, fixed; /* the leaves under the front end's operations; parameters are fixed */
    epi_term zero, one;
    const epi_eq_statement *statement;
    const epi_eq_local *locals;
    const epi_node *function; /* the parameter whose body is being compiled, or NULL */
    epi_table meanings;       /* of parameters and constants, by scope and name */
    epi_term *cells;          /* by cell: its term, once it has been read */
    bool takes_ends;          /* of a statement's `for`, only the first and the last index */
    bool has_grown;           /* a sketch has found a variable to be larger */
    int64_t work;
    int rollable;  /* how many sums have had a body that can stay rolled */
    epi_term *map; /* by term, for rewriting */
    int map_size;
    epi_table patterns;             /* by body */
    struct epi_eq_pattern *pattern; /* that is being compiled, or NULL */
    epi_eq_mention mentions[128];   /* by the address of the name */
} epi_eq_compiler;

/* Runs body(c, arg) with a new compiler, in an arena that is freed afterwards. */
void epi_eq_with_compiler(epi_eq_system *s, bool is_sketch,
                          void (*body)(epi_eq_compiler *c, void *arg), void *arg);
/* Zeroed memory that lasts as long as the model. */
void *epi_eq_keep(epi_eq_compiler *c, size_t count, size_t size);
#define EPI_EQ_KEEP(c, type, count) ((type *)epi_eq_keep(c, (size_t)(count), sizeof(type)))
#define EPI_EQ_APPEND(c, vector, ...)                                                              \
    do {                                                                                           \
        epi_arena *scratch_ = epi_use_arena((c)->cx, (c)->lasting);                                \
        EPI_APPEND((c)->cx, vector, __VA_ARGS__);                                                  \
        epi_use_arena((c)->cx, scratch_);                                                          \
    } while (0)

/* terms.c: building and rewriting terms */

static inline epi_term epi_eq_op(epi_eq_compiler *c, epi_opcode op, epi_term a, epi_term b) {
    return epi_tape_op(c->tape, op, a, b, 0);
}
static inline epi_term epi_eq_select(epi_eq_compiler *c, epi_term test, epi_term a, epi_term b) {
    return epi_tape_op(c->tape, EPI_OP_SELECT, test, a, b);
}
static inline epi_term epi_eq_constant(epi_eq_compiler *c, double x) {
    return epi_tape_constant(c->tape, x);
}
static inline int epi_eq_op_of(const epi_eq_compiler *c, epi_term term) {
    return (int)epi_tape_at(c->tape, term)->op;
}
/* One of the front end's operations. `operand` may be 0. */
epi_term epi_eq_special(epi_eq_compiler *c, int op, epi_term operand, int index, int element);
int epi_eq_index_of(const epi_eq_compiler *c, epi_term special);
int epi_eq_element_of(const epi_eq_compiler *c, epi_term special);
/* `rest` is 0 at the end. */
epi_term epi_eq_pair(epi_eq_compiler *c, epi_term first, epi_term rest);

/* Replaces, in place and all at once, each of the front end's operations for which `replace` gives
 * a term. */
typedef epi_term epi_eq_replacer(epi_eq_compiler *c, epi_term special, void *user);
void epi_eq_rewrite(epi_eq_compiler *c, epi_term *terms, int count, epi_eq_replacer *replace,
                    void *user);
/* `seed` gives the derivative of each of the front end's operations, or 0 if it has none that is
 * known; then the result is 0 too. */
epi_term epi_eq_derivative(epi_eq_compiler *c, epi_term term, epi_eq_replacer *seed, void *user);
/* Whether a term is linear in the operations that `is_unknown` gives a term for. */
bool epi_eq_is_linear(epi_eq_compiler *c, epi_term term, epi_eq_replacer *is_unknown, void *user);
/* The operations of one kind that a term depends on. */
epi_ints epi_eq_find_all(epi_eq_compiler *c, epi_term term, int op);

/* expressions.c */

epi_eq_place epi_eq_place_of(const epi_eq_compiler *c, const epi_expr *expr);
#define EPI_EQ_REFUSE(c, expr, ...) epi_eq_fail((c)->cx, epi_eq_place_of(c, expr), __VA_ARGS__)
/* Fails if the equations have outgrown their limits. */
void epi_eq_check_size(epi_eq_compiler *c);
epi_eq_value epi_eq_compile(epi_eq_compiler *c, const epi_expr *expr);
/* These fail unless it gives numbers or booleans, and one of those. */
epi_eq_value epi_eq_numeric(epi_eq_compiler *c, const epi_expr *expr);
epi_eq_value epi_eq_scalar(epi_eq_compiler *c, const epi_expr *expr);
/* A number is true unless it is 0. */
epi_term epi_eq_truth(epi_eq_compiler *c, epi_term term, bool is_boolean);
/* Calls visit with the indices of an EPI_EXPR_FOR bound, for its innermost body. */
void epi_eq_for_each(epi_eq_compiler *c, const epi_expr *loop,
                     void (*visit)(epi_eq_compiler *c, const epi_expr *body, void *user),
                     void *user);

/* sum(E for ...), and how many terms it has. */
epi_term epi_eq_sum(epi_eq_compiler *c, const epi_expr *loop, int *count);

/* pattern.c */

/* The sum over an innermost `for` as one term, or 0 if it is better unrolled. */
epi_term epi_eq_rolled_sum(epi_eq_compiler *c, const epi_expr *loop, int first, int count);
/* epi_eq_numeric, for what a `for` repeats. */
epi_eq_value epi_eq_repeated(epi_eq_compiler *c, const epi_expr *body);
/* Gives up the pattern, if one is being compiled. */
void epi_eq_leave_pattern(epi_eq_compiler *c);
/* In a pattern: an index that will be fixed, and what such indices pick. */
epi_term epi_eq_pattern_index(epi_eq_compiler *c, epi_term index, int extent);
epi_term epi_eq_pattern_cell(epi_eq_compiler *c, epi_term element, const epi_eq_variable *v);
epi_term epi_eq_pattern_entry(epi_eq_compiler *c, epi_term element, epi_eq_value table);

/* names.c */

/* A name, with or without indices. Returns false if it is a function's, or means nothing. */
bool epi_eq_resolve(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value *value);
_Noreturn void epi_eq_refuse_name(epi_eq_compiler *c, const epi_expr *name, bool is_called);
/* " for i = 2, j = 0", or "". */
const char *epi_eq_indices(epi_eq_compiler *c);
/* The parameter of that name, if it holds something other than numbers; else NULL. */
const epi_node *epi_eq_find_function(epi_eq_compiler *c, const char *name);
const epi_scope *epi_eq_parameter_scope(epi_eq_compiler *c);
/* The element of a variable that fixed indices pick, or else -1 and a term that gives it. */
int epi_eq_locate(epi_eq_compiler *c, const epi_expr *target, epi_term *index);
epi_eq_value epi_eq_parameter(epi_eq_compiler *c, const epi_node *parameter);
epi_term epi_eq_cell(epi_eq_compiler *c, int cell);
/* The value of a term that depends only on parameters which no run assigns. */
bool epi_eq_force(epi_eq_compiler *c, epi_term term, double *value);
/* An index that is a fixed whole number, checked unless `count` is negative; or -1 if it varies. */
int epi_eq_fixed_index(epi_eq_compiler *c, const epi_expr *index, epi_term term, const char *name,
                       int count);
epi_eq_value epi_eq_subscript(epi_eq_compiler *c, const epi_expr *call, epi_eq_value whole);

/* arrays.c */

epi_eq_value epi_eq_new_array(epi_eq_compiler *c, epi_eq_shape shape, epi_term **terms);
/* No terms unless the token holds only numbers or booleans. */
epi_eq_value epi_eq_of_token(epi_eq_compiler *c, epi_value token);
/* Whether a value can be given to something of that shape. */
bool epi_eq_fits(epi_eq_value value, epi_eq_shape shape);
/* The shape of an operation on each element. Fails if they have none in common. */
epi_eq_value epi_eq_common(epi_eq_compiler *c, const epi_expr *expr, const epi_eq_value *operands,
                           int count, epi_term **terms);
/* No terms unless `*` means a product of matrices here. */
epi_eq_value epi_eq_product(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value a,
                            epi_eq_value b);
epi_term epi_eq_reduce(epi_eq_compiler *c, epi_opcode op, const epi_term *terms, int count);

/* functions.c */

epi_eq_value epi_eq_call_function(epi_eq_compiler *c, const epi_expr *call);
/* Leaves an expression to the language itself: now if it is constant, and else in each run. */
epi_eq_value epi_eq_delegate(epi_eq_compiler *c, const epi_expr *expr);

/* tracks.c */

/* lookup(times, values, x), or 0 unless that is a long and fixed table over time, with no jump. */
epi_term epi_eq_add_track(epi_eq_compiler *c, epi_eq_value times, epi_eq_value values, epi_term x);

/* variables.c */

/* Returns the one of that name, new or not. The pointer lasts until the next is added. */
epi_eq_variable *epi_eq_add_variable(epi_eq_system *s, const char *name, epi_eq_place place);
/* Adds those that the statements give values. */
void epi_eq_name_variables(epi_eq_system *s);
/* Finds their shapes, and numbers their cells. */
void epi_eq_shape_variables(epi_eq_system *s);

/* statements.c */

typedef struct epi_eq_definition {
    const epi_eq_statement *statement;
    epi_term term;
    struct epi_eq_definition *next; /* in another mode */
} epi_eq_definition;

typedef struct {
    epi_eq_definition *definitions; /* rates, values and unknowns */
    const epi_eq_statement *started_by, *assigned_by;
    epi_term initial;
    int column;      /* 1 + its position in the block that is being solved, or 0 */
    bool is_guessed; /* its initial value is a guess, or its past */
} epi_eq_cell_facts;

/* The statements as terms. Until the plan is emitted, what it calls a node is a term; and until its
 * clauses are settled, what they call a place is a cell. */
typedef struct {
    epi_eq_compiler *c;
    epi_eq_cell_facts *cells;
    EPI_VECTOR(epi_eq_definition) residuals;
    EPI_VECTOR(epi_eq_definition) starts; /* by place */
    epi_term *active;                     /* by mode */
} epi_eq_draft;

/* Completes the plan. */
void epi_eq_build(epi_eq_system *s);
void epi_eq_begin(epi_eq_compiler *c, const epi_eq_statement *statement);
/* Whether a statement of mode `outer` holds in mode `inner`. */
bool epi_eq_holds_in(const epi_eq_plan *plan, int outer, int inner);
/* The cells of a target whose indices are fixed: returns the first, and gives their shape. */
int epi_eq_target(epi_eq_compiler *c, const epi_expr *target, epi_eq_shape *shape);
/* An element of a right side, which must fit that shape. */
epi_term epi_eq_fitted(epi_eq_compiler *c, const epi_expr *target, epi_eq_shape shape,
                       epi_eq_value value, int i);
/* Fails if the calls from that one on draw random numbers that a solver would see. */
void epi_eq_refuse_chance(epi_eq_compiler *c, int first_call);
/* A constant period or delay bears on the time resolution. */
void epi_eq_note_duration(epi_eq_compiler *c, epi_term term);
/* `initial` and `statement` may be 0 and NULL. */
int epi_eq_add_place(epi_eq_draft *d, epi_term initial, const epi_eq_statement *statement);

/* clauses.c */

void epi_eq_add_clause(epi_eq_draft *d);
/* Chooses the triggers, once the clauses are in terms of what is stored. */
void epi_eq_settle_clauses(epi_eq_draft *d);

/* algebra.c and blocks.c */

/* Puts each of `count` things after those that it needs, and tears every cycle at one of them. */
epi_ints epi_eq_order(epi_ctx *cx, const epi_ints *needs, int count, bool *is_torn);
/* Replaces each algebraic cell by its value, in terms of what is stored. */
void epi_eq_solve(epi_eq_draft *d);

/* As many equations as unknowns, in which no other unknown is left. */
typedef struct {
    int count;
    epi_term active;
    int *cells;
    const epi_eq_definition **declarations;
    epi_eq_definition *residuals;
    epi_term *solutions;
} epi_eq_block;
void epi_eq_solve_block(epi_eq_draft *d, const epi_eq_block *block);

/* emit.c */

/* Visits all that holds a term of the plan, always in the same order. */
void epi_eq_visit_roots(epi_eq_draft *d, void (*visit)(int *term, void *user), void *user);
void epi_eq_emit(epi_eq_draft *d);

#endif
