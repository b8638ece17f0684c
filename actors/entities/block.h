/* The core that all entity blocks share.
 *
 * Entities do not travel through receivers. A block that holds one offers it to the next by a
 * call, which blocks that hold none pass on, until it is taken or refused. So one firing makes all
 * the moves that follow from its event, in every block that they reach.
 *
 * No output depends at once on an input: a signal takes effect a microstep after it arrives. That
 * puts every move of a tag at depth 0, ahead of all actors that read the blocks' outputs, and makes
 * every loop legal. */
#ifndef EPI_ACTORS_ENTITIES_BLOCK_H
#define EPI_ACTORS_ENTITIES_BLOCK_H

#include "actors/entities/entity.h"
#include "actors/entities/line.h"
#include "actors/entities/statistics.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/moore.h"
#include "kernel/support/variates.h"

/* The ways out of a block: its `output`, its `lost`, and its `timedOut` or `preempted`. */
typedef enum { EPI_ONWARD, EPI_LOST, EPI_EARLY, EPI_EXITS } epi_exit;

typedef struct {
    epi_list exits[EPI_EXITS]; /* lines of entities that are free to leave */
    epi_list kept, paused;     /* lines of those that are not */
    epi_list signals;          /* the values of its held inputs */
    epi_list pending;          /* inputs that have yet to take effect */
    epi_list published;        /* the latest token of each watched figure */
    /* The first block under a director keeps these for all. The lists are empty between firings. */
    epi_list agenda, touched, passed_over;
    epi_variates variates; /* this outlasts a restart; all below is zeroed */
    int64_t made;          /* entities, by all blocks */
    int32_t receiver;      /* the unit that took the entity on offer */
    int32_t refuser;       /* likewise the block that was full; -1 if there was another cause */
    bool choosy;           /* that offer was judged by what the entity is */

    bool refused;             /* something upstream may be waiting for it */
    bool stalled;             /* its output would refuse any entity, until it is told otherwise */
    bool has_news;            /* an input or a parameter has changed since its last firing */
    bool passing;             /* an entity is on its way through */
    bool listed;              /* in `touched` */
    bool impatient;           /* an entity that cannot leave at once is lost */
    int32_t blocker;          /* the refuser of its latest offer */
    int32_t events;           /* that have taken effect, and await its firing */
    int32_t ready[EPI_EXITS]; /* entities at each exit, less one that is on offer */
    int64_t serial;           /* counts admissions */
    int64_t turn;             /* the class's own: a channel, a count or a credit */
    epi_tag stamp;            /* likewise */
    epi_time due, alarm;      /* when the class must next act, and what has been requested */

    epi_time began;
    int64_t arrivals, preemptions, left[EPI_EXITS];
    epi_gauge length, busy;
    epi_tally times, losses;
} epi_block;

/* A connection that entities take. */
typedef struct {
    int unit, channel;
    const epi_sender *sender; /* if it is probed */
} epi_path;

typedef struct {
    const char *attribute; /* that it is assigned to, or NULL */
    const epi_expr *expr;
    const epi_code *code;
} epi_formula_term;

/* The compiled text of a parameter: an expression, or assignments to attributes. */
typedef struct {
    int count;
    epi_formula_term *terms;
    bool reads_entity;
    /* A constant, or a draw from a distribution with constant arguments, needs no code run. */
    const epi_value *constants;
    int distribution; /* or -1 */
} epi_formula;

typedef struct {
    int first_block; /* by unit, as are all blocks here */
    EPI_VECTOR(epi_path) paths[EPI_EXITS];
    epi_ints feeders;
    epi_formula *formulas; /* by parameter */
    epi_ints held;         /* the ports that formulas read, after any `enable` */
    int event_port;        /* or -1, as for the next */
    int time_port;
    struct epi_watched {
        int port, figure;
    } * watched;
    int watched_count;
    bool draws, has_loss_share, has_wait;
    epi_value pattern;
    int pool;        /* that it acquires from or releases to */
    epi_ints takers; /* of a pool */
} epi_block_plan;

/* Each hook is optional. Parameters that are EPI_LITERAL are formulas. */
typedef struct {
    epi_class def;   /* first, so that an actor's class leads here */
    bool passes;     /* it holds no entity: `take` succeeds only if the next block takes it */
    bool overtakes;  /* an entity that is refused does not hold up the others */
    int assignments; /* the parameter that sets attributes, or 0 */
    int capacity;    /* the parameter by which utilisation is reckoned */
    void (*plan)(epi_elab *e, epi_unit *unit, epi_block_plan *plan);
    void (*prepare)(epi_elab *e, epi_unit *unit); /* once all blocks have plans */
    void (*begin)(epi_actor *a, epi_block *b);
    /* Returns whether it has taken the entity. A refusal must leave no trace. */
    bool (*take)(epi_actor *a, epi_block *b, int channel, epi_value entity);
    void (*departed)(epi_actor *a, epi_block *b); /* one of its entities has left */
    void (*review)(epi_actor *a, epi_block *b);   /* a parameter may have changed */
    /* b->due has come. Does one thing and returns true, or else finds nothing to do yet. */
    bool (*act)(epi_actor *a, epi_block *b);
    void (*event)(epi_actor *a, epi_block *b); /* at its one event input */
} epi_block_class;

static inline const epi_block_class *epi_class_of_block(const epi_actor *a) {
    return (const epi_block_class *)a->def;
}
static inline const epi_block_plan *epi_plan_of_block(const epi_actor *a) { return a->plan; }
static inline epi_block *epi_network_of(const epi_actor *a) {
    return a->run->actors[epi_plan_of_block(a)->first_block].state;
}
static inline double epi_block_time(const epi_actor *a) { return epi_seconds(a, epi_now(a)); }

/* Moving entities: flow.c */

bool epi_block_offer(epi_actor *a, int channel, epi_value entity);
static inline bool epi_block_forward(epi_actor *a, epi_value entity) {
    return epi_block_offer(a, 0, entity);
}
/* Lets what the block has refused try again. */
void epi_block_reopen(epi_actor *a);
static inline void epi_units_push(epi_ctx *cx, epi_list *list, int unit) {
    if (list->count == list->capacity) epi_list_grow(cx, list, (epi_shape)EPI_SHAPE(int, 0, 0));
    ((int *)list->items)[list->count++] = unit;
}
/* Has the block's figures published, and its `due` requested, when all has come to rest. */
static inline void epi_block_touch(epi_actor *a) {
    epi_block *b = a->state;
    if (!b->listed) epi_units_push(a->cx, &epi_network_of(a)->touched, a->unit->index);
    b->listed = true;
}
/* Makes all moves that have become possible in the block and beyond it. */
void epi_block_settle(epi_actor *a);

int32_t epi_block_new_id(epi_actor *a);
epi_value epi_block_make(epi_actor *a, int32_t priority, double born);
/* Ends an entity, and returns the resources that it or its members hold. */
void epi_block_destroy(epi_actor *a, epi_value entity);

/* Counts an entity in, for the caller to put in a line. */
static inline epi_held epi_block_admit(epi_actor *a, epi_block *b, epi_value entity) {
    epi_gauge_add(&b->length, epi_now(a), 1);
    return (epi_held){entity, 0, ++b->serial, epi_now(a), 0, 0, (int32_t)epi_microstep(a)};
}
static inline void epi_block_let_go(epi_actor *a, epi_block *b, epi_exit exit, const epi_held *h) {
    epi_line_add(a->cx, &b->exits[exit], h);
    b->ready[exit]++;
}
/* Tallies a wait or an age, and sends it. */
static inline void epi_block_time_taken(epi_actor *a, epi_block *b, double seconds) {
    const int port = epi_plan_of_block(a)->time_port;
    epi_tally_add(&b->times, seconds);
    if (port >= 0) epi_send_real(a, port, seconds);
}

/* Formulas: formulas.c. `entity` may be absent. */

static inline bool epi_block_has_formula(const epi_actor *a, int param) {
    return epi_plan_of_block(a)->formulas[param].count > 0;
}
/* Absent if it reads an input that has had no value yet, which the others take for an error. */
epi_value epi_block_try(epi_actor *a, int param, epi_value entity);
epi_value epi_block_value(epi_actor *a, int param, epi_value entity);
/* A time that is not negative, in ticks. */
epi_time epi_block_span(epi_actor *a, int param, epi_value entity);
/* A value of the formula as a whole number from `least` to `most`. */
int epi_block_whole(epi_actor *a, int param, epi_value v, int least, int most);
epi_value epi_block_assign(epi_actor *a, epi_value entity);

void epi_block_parse(epi_elab *e, epi_unit *unit, epi_block_plan *plan);
void epi_block_compile(epi_elab *e, epi_unit *unit);
/* The static type of a formula, in which attributes and inputs are general. */
const epi_type *epi_block_formula_type(epi_elab *e, epi_unit *unit, int param);

/* Figures: figures.c */

void epi_block_watch(epi_ctx *cx, const epi_unit *unit, epi_block_plan *plan);
void epi_block_publish(epi_actor *a, epi_block *b);
void epi_block_report(epi_actor *a, void *state);

/* Describing a class: plan.c and block.c */

/* The ports that entities take are known by this type's address. */
extern const char epi_entity_port_type[];
#define EPI_ENTITY_INPUT                                                                           \
    { "input", EPI_IN | EPI_MULTI | EPI_MANUAL, epi_entity_port_type }
#define EPI_ENTITY_EXIT(name)                                                                      \
    { name, EPI_OUT, epi_entity_port_type }
#define EPI_ENTITY_OUTPUT EPI_ENTITY_EXIT("output")
#define EPI_ENTITY_OUTPUTS                                                                         \
    { "output", EPI_OUT | EPI_MULTI, epi_entity_port_type }
#define EPI_EVENT_INPUT(name)                                                                      \
    { name, EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_ANY }
#define EPI_COUNT_PORT(name)                                                                       \
    { name, EPI_OUT, "int" }
#define EPI_REAL_PORT(name)                                                                        \
    { name, EPI_OUT, "double" }
#define EPI_FORMULA(name, value)                                                                   \
    { name, value, NULL, EPI_LITERAL }
#define EPI_CHOICE(name, value, choices)                                                           \
    { name, value, "string", EPI_STRING_MODE, choices }

bool epi_is_block(const epi_unit *unit);
void epi_block_create(epi_loader *loader, epi_node *node);
void epi_block_declare(epi_elab *e, epi_unit *unit);
void epi_block_start(epi_actor *a, void *state);
void epi_block_fire(epi_actor *a, void *state);
void epi_block_changed(epi_actor *a, void *state, int param);
/* Lets the inputs of earlier tags take effect. */
void epi_block_absorb(epi_actor *a, epi_block *b);

/* A class with formulas is EPI_OPEN, and its parameters begin with EPI_SEED_PARAMS. */
#define EPI_BLOCK(last_name, more_traits)                                                          \
    .name = "epicycle.entities." last_name, .traits = EPI_EAGER | EPI_EXTENSION | (more_traits),   \
    .added_ports = EPI_OPTIONAL | EPI_MANUAL | EPI_ANY, .state = EPI_SHAPE(epi_block, 0, 11),      \
    .create = epi_block_create, .declare = epi_block_declare, .prepare = epi_block_compile,        \
    .causality = epi_causality_none, .start = epi_block_start, .fire = epi_block_fire,             \
    .finish = epi_block_report, .changed = epi_block_changed

#endif
