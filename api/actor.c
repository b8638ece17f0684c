/* Running a user's actor. A failure must not unwind through the user's code, which may be C++ or
 * hold resources, so it is noted and raised once the callback has returned. */
#include "api/type.h"

#include "api/value.h"
#include "kernel/support/moore.h"
#include "output/recorder.h"

static epi_value *memories_of(const epi_actor *a) { return a->state; }

static epi_variable *variables_of(const epi_actor *a) {
    return (epi_variable *)(memories_of(a) + epi_type_of_actor(a)->memories);
}

void *epi_user_state(const epi_actor *a) {
    return (char *)a->state + epi_user_offset(epi_type_of_actor(a));
}

void epi_call_user(epi_actor *a, epicycle_hook hook, epicycle_actor_callback *callback) {
    epicycle_actor actor = {a, epi_type_of_actor(a), hook};
    if (callback) callback(&actor, epi_user_state(a));
    if (actor.failed) epi_reraise(a->cx);
}

static void call(epi_actor *a, epicycle_hook hook) {
    epi_call_user(a, hook, epi_type_of_actor(a)->hooks[hook]);
}

static void setup(epi_actor *a, void *state) {
    if (epi_type_of_actor(a)->variables) epi_need_continuous(a);
}

static void start(epi_actor *a, void *state) {
    memset(state, 0, a->def->state.size);
    call(a, EPICYCLE_START);
}

/* Whether every input is known, but for those with one of the flags `excused`. */
static bool inputs_are_known(const epi_actor *a, unsigned excused) {
    for (int port = 0; port < a->def->port_count; port++)
        for (int i = 0; i < epi_width(a, port) && !(a->ports[port].flags & excused); i++)
            if (epi_in_at(a, port, i).kind == EPI_UNKNOWN) return false;
    return true;
}

static void fire(epi_actor *a, void *state) {
    if (!inputs_are_known(a, EPI_LATE)) return;
    call(a, EPICYCLE_FIRE);
    if (a->def->traits & EPI_NON_STRICT) epi_settle_outputs(a);
    if (!epi_type_of_actor(a)->variables || !inputs_are_known(a, 0)) return;
    for (int i = 0; i < epi_type_of_actor(a)->variables; i++) {
        variables_of(a)[i].rate = 0;
        variables_of(a)[i].has_rate = true;
    }
    call(a, EPICYCLE_RATES);
}

static void commit(epi_actor *a, void *state) {
    for (int i = 0; i < epi_type_of_actor(a)->variables; i++)
        epi_variable_set(&variables_of(a)[i], variables_of(a)[i].trial);
    call(a, EPICYCLE_COMMIT);
}

static void finish(epi_actor *a, void *state) { call(a, EPICYCLE_FINISH); }

static int variables(epi_actor *a, epi_variable **first) {
    *first = variables_of(a);
    return epi_type_of_actor(a)->variables;
}

const epi_class epi_custom_class = {
    .traits = EPI_EXTENSION,
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .finish = finish,
};
const epi_stepping epi_custom_stepping = {.variables = variables};

/* What a callback asks of the kernel, and the answer. */
typedef struct {
    epi_actor *a;
    int port, number;
    const char *text;
    const epicycle_value *items;
    epi_value token;
} errand;

static epi_value attempt(epicycle_actor *actor, void (*body)(void *arg), errand e) {
    e.a = actor->core;
    actor->failed = actor->failed || !epi_try(e.a->cx, body, &e);
    return actor->failed ? epi_absent() : e.token;
}

static void fail(void *arg) {
    const errand *e = arg;
    epi_fail(e->a, "%s", e->text);
}

void epicycle_actor_fail(epicycle_actor *actor, const char *message) {
    attempt(actor, fail, (errand){.text = message});
}

static void fail_on_index(void *arg) {
    const errand *e = arg;
    epi_fail(e->a, "its callback names %s %d, which the type %s does not have", e->text, e->number,
             e->a->def->name);
}

static bool exists(epicycle_actor *actor, const char *what, int index, int count) {
    const bool valid = index >= 0 && index < count;
    if (!valid) attempt(actor, fail_on_index, (errand){.text = what, .number = index});
    return valid;
}

bool epi_actor_has_port(epicycle_actor *actor, int port, unsigned direction) {
    const epi_class *def = &actor->type->def;
    return exists(actor, "port", port, def->port_count) &&
           exists(actor, direction == EPI_IN ? "input port" : "output port", port,
                  def->ports[port].flags & direction ? def->port_count : 0);
}

static bool allowed(epicycle_actor *actor, bool holds, const char *rule) {
    if (!holds) epicycle_actor_fail(actor, rule);
    return holds;
}

static bool may_change(epicycle_actor *actor) {
    return allowed(actor, actor->hook == EPICYCLE_START || actor->hook == EPICYCLE_COMMIT,
                   "only the START and COMMIT callbacks may change state or request a firing");
}

void *epicycle_actor_user(epicycle_actor *actor) { return actor->type->user; }

epicycle_value epicycle_actor_parameter(epicycle_actor *actor, int parameter) {
    const bool valid = exists(actor, "parameter", parameter, actor->type->params.count);
    return epi_public_value(valid ? epi_param_value(actor->core, parameter) : epi_absent());
}

int epicycle_actor_width(epicycle_actor *actor, int port) {
    if (!exists(actor, "port", port, actor->type->ports.count)) return 0;
    return epi_width(actor->core, port) + epi_fanout(actor->core, port);
}

epicycle_value epicycle_actor_input(epicycle_actor *actor, int port, int channel) {
    const bool valid =
        epi_actor_has_port(actor, port, EPI_IN) &&
        allowed(actor, !actor->type->time_advance, "a DEVS type reads with epicycle_devs_input") &&
        allowed(actor, actor->hook != EPICYCLE_FIRE || !(actor->core->ports[port].flags & EPI_LATE),
                "the FIRE callback may not read a delayed input") &&
        actor->hook != EPICYCLE_START && actor->hook != EPICYCLE_FINISH && channel >= 0;
    return epi_public_value(valid ? epi_in_at(actor->core, port, channel) : epi_absent());
}

static void send_token(void *arg) {
    const errand *e = arg;
    epi_send_at(e->a, e->port, e->number, e->token);
}

void epicycle_actor_send(epicycle_actor *actor, int port, int channel, epicycle_value value) {
    const epi_value token = epi_token_of(value);
    if (epi_actor_has_port(actor, port, EPI_OUT) &&
        allowed(actor, actor->hook == EPICYCLE_FIRE, "only the FIRE callback may send") &&
        channel >= 0 && epi_is_present(token))
        attempt(actor, send_token, (errand){.port = port, .number = channel, .token = token});
}

static void make_string(void *arg) {
    errand *e = arg;
    e->token = epi_string(e->a->cx, e->text);
}

epicycle_value epicycle_actor_make_string(epicycle_actor *actor, const char *text) {
    return epi_public_value(attempt(actor, make_string, (errand){.text = text}));
}

static void make_array(void *arg) {
    errand *e = arg;
    if (e->number < 1) epi_fail(e->a, "an array needs at least one element");
    epi_value *items = EPI_NEW(e->a->cx, epi_value, e->number);
    for (int i = 0; i < e->number; i++) {
        items[i] = epi_token_of(e->items[i]);
        if (!epi_is_present(items[i])) epi_fail(e->a, "element %d of an array is absent", i);
    }
    e->token = epi_array(e->a->cx, items, e->number);
}

epicycle_value epicycle_actor_make_array(epicycle_actor *actor, const epicycle_value *items,
                                         int count) {
    return epi_public_value(attempt(actor, make_array, (errand){.items = items, .number = count}));
}

epicycle_tag epicycle_actor_tag(epicycle_actor *actor) {
    const epi_actor *a = actor->core;
    return (epicycle_tag){epi_shown_seconds(epi_now(a), a->run->resolution), epi_microstep(a)};
}

static void request(void *arg) {
    errand *e = arg;
    if (e->token.real < 0) epi_fail(e->a, "it cannot be fired after a delay of %g", e->token.real);
    const epi_time t = epi_after(e->a, e->token.real);
    if (epi_time_is_finite(t)) epi_request(e->a, t);
    e->token.real = epi_shown_seconds(t, e->a->run->resolution);
}

double epicycle_actor_request(epicycle_actor *actor, double delay) {
    return may_change(actor) ? attempt(actor, request, (errand){.token = epi_double(delay)}).real
                             : NAN;
}

epicycle_value epicycle_actor_memory(epicycle_actor *actor, int memory) {
    const bool valid = exists(actor, "memory", memory, actor->type->memories);
    return epi_public_value(valid ? memories_of(actor->core)[memory] : epi_absent());
}

void epicycle_actor_set_memory(epicycle_actor *actor, int memory, epicycle_value value) {
    if (exists(actor, "memory", memory, actor->type->memories) && may_change(actor))
        memories_of(actor->core)[memory] = epi_token_of(value);
}

static epi_variable *variable_at(epicycle_actor *actor, int variable) {
    const bool valid = exists(actor, "variable", variable, actor->type->variables);
    return valid ? &variables_of(actor->core)[variable] : NULL;
}

double epicycle_actor_variable(epicycle_actor *actor, int variable) {
    const epi_variable *v = variable_at(actor, variable);
    return v ? v->trial : NAN;
}

void epicycle_actor_set_variable(epicycle_actor *actor, int variable, double value) {
    epi_variable *v = variable_at(actor, variable);
    if (v && may_change(actor)) epi_variable_set(v, value);
}

void epicycle_actor_set_rate(epicycle_actor *actor, int variable, double rate) {
    epi_variable *v = variable_at(actor, variable);
    if (v &&
        allowed(actor, actor->hook == EPICYCLE_RATES, "only the RATES callback may set a rate"))
        v->rate = rate;
}

static void draw_seed(void *arg) {
    errand *e = arg;
    e->token = epi_long((int64_t)epi_fresh_seed(e->a));
}

uint64_t epicycle_actor_seed(epicycle_actor *actor) {
    return (uint64_t)attempt(actor, draw_seed, (errand){0}).integer;
}

static void report(void *arg) {
    const errand *e = arg;
    const epi_observer *observer = &e->a->run->observer;
    observer->statistic(observer->user, e->a->unit->node, e->text, e->token.real);
}

void epicycle_actor_report(epicycle_actor *actor, const char *name, double value) {
    if (allowed(actor, actor->hook == EPICYCLE_FINISH, "only the FINISH callback may report"))
        attempt(actor, report, (errand){.text = name, .token = epi_double(value)});
}
