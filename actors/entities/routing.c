/* Switches and gates. */
#include "actors/entities/block.h"

enum { INPUT, OUTPUT, CONTROL };
enum { FORMULA = EPI_SEED_PARAM_COUNT, POLICY };
enum { FIRST_FREE, ROUND_ROBIN };

/* The channel that the formula names, or -1 while it lacks an input. */
static int chosen(epi_actor *a, epi_value entity, int channels) {
    const epi_value v = epi_block_try(a, FORMULA, entity);
    return epi_is_present(v) ? epi_block_whole(a, FORMULA, v, 0, channels - 1) : -1;
}

typedef struct {
    epi_elab *e;
    const epi_node *formula;
} reading;

static void doubt_name(void *user, const char *name) {
    const reading *r = user;
    const epi_node *parameter = epi_find_in_scope(r->formula, name);
    const epi_param *params = epi_elab_model(r->e)->params.items;
    if (epi_same(name, "time") ||
        (parameter && parameter->slot >= 0 && params[parameter->slot].assigned))
        epi_warn(epi_elab_ctx(r->e), &r->formula->site,
                 "entities that wait here are not woken when '%s' changes; connect a signal to "
                 "the block, and read that",
                 name);
}

static void check_wakes(epi_elab *e, epi_unit *unit) {
    const epi_formula *f = &((const epi_block_plan *)unit->plan)->formulas[FORMULA];
    reading r = {e, epi_elab_model(e)->params.items[unit->first_param + FORMULA].node};
    epi_expr_names(epi_elab_ctx(e), f->terms->expr, doubt_name, &r);
}

static const epi_port_def output_switch_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUTS};
static const epi_param_def output_switch_params[] = {
    EPI_SEED_PARAMS,
    [FORMULA] = EPI_FORMULA("route", ""),
    [POLICY] = EPI_CHOICE("policy", "firstFree", "firstFree|roundRobin"),
};

static bool route(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const int channels = epi_fanout(a, OUTPUT);
    if (epi_block_has_formula(a, FORMULA)) {
        const int way = chosen(a, entity, channels);
        return way >= 0 && epi_block_offer(a, way, entity);
    }
    if (epi_param_choice(a, POLICY) == ROUND_ROBIN)
        return epi_block_offer(a, (int)(b->arrivals % channels), entity);
    for (int way = 0; way < channels; way++)
        if (epi_block_offer(a, way, entity)) return true;
    return false;
}

const epi_block_class epi_output_switch_class = {
    {EPI_BLOCK("OutputSwitch", EPI_OPEN),
     .doc = "Sends each entity to the output channel that `route` gives, counting from 0; with no "
            "route, to the first that is free, or to each in turn.",
     EPI_PORTS(output_switch_ports), EPI_PARAMS(output_switch_params)},
    .passes = true,
    .take = route,
};

static const epi_port_def plain_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT};
static const epi_param_def input_switch_params[] = {
    EPI_SEED_PARAMS,
    [FORMULA] = EPI_FORMULA("select", ""),
};

static bool admit_selected(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const int channels = epi_width(a, INPUT);
    const int open = epi_block_has_formula(a, FORMULA) ? chosen(a, epi_absent(), channels)
                                                       : (int)(b->arrivals % channels);
    return channel == open && epi_block_forward(a, entity);
}

const epi_block_class epi_input_switch_class = {
    {EPI_BLOCK("InputSwitch", EPI_OPEN),
     .doc = "Lets entities through from the input channel that `select` gives, counting from 0; "
            "with no expression, one from each in turn.",
     EPI_PORTS(plain_ports), EPI_PARAMS(input_switch_params)},
    .passes = true,
    .prepare = check_wakes,
    .take = admit_selected,
};

static const epi_port_def gate_ports[] = {
    EPI_ENTITY_INPUT,
    EPI_ENTITY_OUTPUT,
    [CONTROL] = {"enable", EPI_IN | EPI_OPTIONAL | EPI_MANUAL, "boolean"},
};
static const epi_param_def gate_params[] = {
    EPI_SEED_PARAMS,
    [FORMULA] = EPI_FORMULA("open", "enable"),
};

static void check_gate(epi_elab *e, epi_unit *unit) {
    const epi_port *enable = &unit->ports[CONTROL];
    const epi_expr *open = ((const epi_block_plan *)unit->plan)->formulas[FORMULA].terms->expr;
    const bool is_plain = open->form == EPI_EXPR_NAME && epi_same(open->name, "enable");
    if (is_plain && !enable->receivers && enable->default_param < 0)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &enable->node->site,
                     "the gate would never open; connect this input, or set `open`");
    if (((const epi_block_plan *)unit->plan)->draws)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &unit->node->site,
                     "a gate that a draw had closed would stay closed; turn entities away at "
                     "random with the route of an OutputSwitch");
    check_wakes(e, unit);
}

static bool pass_if_open(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const epi_value open = epi_block_try(a, FORMULA, entity);
    return epi_is_present(open) && epi_truth(a->cx, open) && epi_block_forward(a, entity);
}

const epi_block_class epi_enabled_gate_class = {
    {EPI_BLOCK("EnabledGate", EPI_OPEN),
     .doc = "Lets entities through while `open` is true: by default, while the latest token at "
            "`enable` is.",
     EPI_PORTS(gate_ports), EPI_PARAMS(gate_params)},
    .passes = true,
    .prepare = check_gate,
    .take = pass_if_open,
};

enum { COUNT = EPI_SEED_PARAM_COUNT, REMEMBER };

static const epi_port_def release_ports[] = {
    EPI_ENTITY_INPUT,
    EPI_ENTITY_OUTPUT,
    EPI_EVENT_INPUT("release"),
};
static const epi_param_def release_params[] = {
    EPI_SEED_PARAMS,
    [COUNT] = EPI_FORMULA("count", "1"),
    [REMEMBER] = {"remember", "false", "boolean"},
};

/* Credit lasts for the tag, so that gates in a row can open together. */
static int64_t credit(const epi_actor *a, const epi_block *b) {
    return epi_is_now(a, b->stamp) || epi_param_bool(a, REMEMBER) ? b->turn : 0;
}

static bool pass_on_credit(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!credit(a, b) || !epi_block_forward(a, entity)) return false;
    b->turn--;
    return true;
}

static void release(epi_actor *a, epi_block *b) {
    const epi_value count = epi_block_value(a, COUNT, epi_absent());
    b->turn = credit(a, b) + epi_block_whole(a, COUNT, count, 0, INT32_MAX);
    b->stamp = a->clock->now;
    epi_block_reopen(a);
}

const epi_block_class epi_release_gate_class = {
    {EPI_BLOCK("ReleaseGate", EPI_OPEN),
     .doc = "Lets `count` waiting entities through at each event. What is not used at once lapses, "
            "unless `remember` is true.",
     EPI_PORTS(release_ports), EPI_PARAMS(release_params)},
    .passes = true,
    .take = pass_on_credit,
    .event = release,
};
