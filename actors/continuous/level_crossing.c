/* Turns the crossing of a level into an event, one microstep later. */
#include "kernel/elaborate/bodies.h"
#include "kernel/lower/lowering.h"
#include "kernel/stepping.h"
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { TRIGGER, OUTPUT };
enum { LEVEL, VALUE, DIRECTION, TOLERANCE };

static const epi_port_def ports[] = {
    [TRIGGER] = {"trigger", EPI_IN | EPI_LATE | EPI_OPTIONAL | EPI_WANTED, "double"},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(TRIGGER)},
};
static const epi_param_def params[] = {
    [LEVEL] = {"level", "0.0", "double"},
    [VALUE] = {"value", "level"},
    [DIRECTION] = {"direction", "both", "string", EPI_STRING_MODE, "both|rising|falling"},
    [TOLERANCE] = {"errorTolerance", "1e-4", "double", EPI_POSITIVE},
};

#define NEGLIGIBLE_DEPTH 1e-8

/* As in Ptolemy II, a step that its solvers reject undoes none of this. */
typedef struct {
    epi_watch input;
    int64_t due; /* the microstep of the pending event, or 0 */
    bool overshot, sent;
} state;

static void setup(epi_actor *a, void *data) { epi_need_continuous(a); }
static void start(epi_actor *a, void *data) { *(state *)data = (state){.input = {NAN, NAN}}; }

static epi_direction direction_of(const epi_actor *a) {
    return (epi_direction)epi_param_choice(a, DIRECTION);
}

static void fire(epi_actor *a, void *data) {
    state *s = data;
    s->sent = s->due > 0 && s->due <= epi_microstep(a);
    epi_send(a, OUTPUT, s->sent ? epi_param_value(a, VALUE) : epi_absent());
    if (!epi_present(a, TRIGGER)) return;
    s->input.latest = epi_in_real(a, TRIGGER);
    const double level = epi_param_real(a, LEVEL);
    const epi_step *step = epi_step_of(a);
    if (!epi_has_crossed(s->input, level, direction_of(a)) || (step->locates && step->early))
        return;
    if (step->size != 0 && !step->locates &&
        fabs(s->input.latest - level) >= epi_param_real(a, TOLERANCE))
        s->overshot = true;
    else
        s->due = epi_microstep(a) + 1;
}

/* The detector of a contact says in `_refusal` what it means to start below the level. */
static void check_start(const epi_actor *a, double height) {
    if (epi_global_now(a) != a->run->actors->inside->start) return;
    const char *refusal = epi_node_text(a->unit->node, "_refusal");
    if (!refusal) return;
    epi_raise_at(a->cx, EPI_FAULT_MODEL, &epi_contact_around(a->unit->node)->site,
                 "the gap is %.9g at the start: %s", height, refusal);
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    const double height = s->input.latest - epi_param_real(a, LEVEL);
    if (isnan(s->input.previous) && height < -NEGLIGIBLE_DEPTH) check_start(a, height);
    s->input.previous = s->input.latest;
    if (!s->due) return;
    epi_request(a, epi_now(a));
    if (s->sent && epi_microstep(a) >= s->due) s->due = 0;
}

static bool objects(epi_actor *a, double *size) {
    state *s = a->state;
    if (!s->overshot) return false;
    s->overshot = false;
    *size = fmin(*size, epi_landing_size(s->input, epi_param_real(a, LEVEL),
                                         epi_param_real(a, TOLERANCE), *size));
    return true;
}

/* Under an accurate solver, a crossing in a step that is abandoned has not happened. */
static void roll_back(epi_actor *a) {
    if (epi_step_of(a)->locates) ((state *)a->state)->due = 0;
}

static int guards(epi_actor *a, double *values) {
    if (values) *values = ((const state *)a->state)->input.latest - epi_param_real(a, LEVEL);
    return 1;
}

static bool lower(epi_lowering *l, epi_actor *a) {
    state *s = a->state;
    const bool may_turn = a->run->model->params.items[a->unit->first_param + DIRECTION].varies;
    const bool is_fixed =
        !may_turn && !a->run->model->params.items[a->unit->first_param + TOLERANCE].varies;
    epi_lower_crossing(l, &s->input, epi_lower_in(l, TRIGGER, 0), epi_lower_param(l, LEVEL),
                       may_turn ? EPI_EITHER_WAY : direction_of(a), epi_param_real(a, TOLERANCE),
                       is_fixed ? &s->overshot : NULL);
    return true;
}

static bool traces_crossing(epi_lowering *l, epi_actor *a, epi_term latest) {
    const epi_term previous = epi_trace_watch(l, &((state *)a->state)->input, latest);
    const epi_term level = epi_lower_param(l, LEVEL).term;
    const epi_term rises = epi_trace_op(l, EPI_OP_LESS, previous, latest),
                   falls = epi_trace_op(l, EPI_OP_LESS, latest, previous);
    const epi_term moves = direction_of(a) == EPI_RISING ? rises
                           : direction_of(a) == EPI_FALLING
                               ? falls
                               : epi_trace_op(l, EPI_OP_OR, rises, falls);
    const epi_term product =
        epi_trace_op(l, EPI_OP_MULTIPLY, epi_trace_op(l, EPI_OP_SUBTRACT, previous, level),
                     epi_trace_op(l, EPI_OP_SUBTRACT, latest, level));
    const epi_term arrives =
        epi_trace_op(l, EPI_OP_OR, epi_trace_op(l, EPI_OP_LESS, product, epi_trace_number(l, 0)),
                     epi_trace_op(l, EPI_OP_EQUAL, latest, level));
    return epi_trace_if(l, epi_trace_op(l, EPI_OP_AND, arrives, moves));
}

static bool react(epi_lowering *l, epi_actor *a) {
    state *s = a->state;
    const int microstep = epi_trace_microstep(l);
    int64_t due = epi_trace_fixed(l, EPI_FIELD_INT64, &s->due);
    const bool sends = due > 0 && due <= microstep;
    if (sends) epi_lower_out(l, OUTPUT, 0, epi_lower_param(l, VALUE));
    if (!epi_lower_is_second_pass(l)) return true;
    const epi_term input = epi_lower_in(l, TRIGGER, 0).term;
    if (!input || epi_param_varies(a, DIRECTION) || epi_param_varies(a, TOLERANCE)) return false;
    if (traces_crossing(l, a, input)) due = microstep + 1;
    if (due) epi_trace_request_now(l);
    epi_trace_set(l, EPI_FIELD_INT64, &s->due,
                  epi_trace_number(l, sends && microstep >= due ? 0 : (double)due));
    return true;
}

static bool trace_start(epi_lowering *l, epi_actor *a) {
    state *s = a->state;
    epi_trace_watch(l, &s->input, epi_trace_number(l, NAN));
    epi_trace_set(l, EPI_FIELD_INT64, &s->due, epi_trace_number(l, 0));
    return true;
}

static const epi_tracing tracing = {react, trace_start, .is_timeless = true};
static const epi_stepping stepping = {.guards = guards, .objects = objects, .roll_back = roll_back};

const epi_class epi_level_crossing_class = {
    .name = "ptolemy.domains.continuous.lib.LevelCrossingDetector",
    .doc = "Sends `value` one microstep after `trigger` reaches or crosses `level`.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= value",
    .state = EPI_SHAPE(state, 0, 0),
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &tracing,
    .stepping = &stepping,
};
