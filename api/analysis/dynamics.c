/* Lowering a run for an analysis, and picking its equations from the tape. */
#include "api/analysis/dynamics.h"

#include "api/inlet.h"
#include "directors/continuous/locating.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/past.h"
#include "kernel/tape/graph.h"

static const epi_symbolic absent = {EPI_ABSENT};

static void lower_children(epi_dynamics *d, epi_actor *top) {
    epi_lowering *l = d->l = epi_lowering_new(top, EPI_LOWER_SMOOTHLY);
    l->is_for_analysis = l->keeps_pasts = true;
    for (int i = 0; i < l->variables.count; i++)
        if (!l->variables.items[i].actor->status.ended) l->variables.items[i].active = 0;
    epi_lower_in_order(l, top, epi_lowering_outputs);
    /* What a child has declared counts even if it declines for the sake of something else. */
    l->second_pass = true;
    for (int i = 0; i < top->child_count; i++) {
        epi_lowering_turn_to(l, i);
        l->child->is_described = true;
        epi_lower_child(l, top->children[i], absent);
    }
    d->cx->site = NULL;
}

static void constrain(void *top) { epi_stepper_of(top)->constrain(top); }

/* Sliding and contact are modes too. The stepper rewrites an engine's lowering for them. */
static void add_phases(epi_dynamics *d, epi_actor *top) {
    epi_engine *own = epi_engine_of(top), stand_in = *own;
    stand_in.lowering = d->l;
    stand_in.constrained = NULL;
    bool is_known = own->constrained;
    for (int i = 0; i < d->l->variables.count; i++) is_known &= d->l->variables.items[i].rate != 0;
    top->cache = &stand_in;
    const bool failed = is_known && !epi_try(d->cx, constrain, top);
    top->cache = own;
    if (failed) epi_reraise(d->cx);
    d->system = epi_survey_of(&stand_in).system;
    if (stand_in.constrained) d->system.surfaces = stand_in.constrained->free.surfaces;
}

/* By variable: its rate, less s grad s / |grad s|^2 for each surface s. */
static epi_term *pulled_rates(const epi_dynamics *d) {
    const epi_lowering *l = d->l;
    const epi_ints *surfaces = &d->system.surfaces;
    epi_term *rates = EPI_NEW(d->cx, epi_term, l->variables.count);
    epi_ints states = {0};
    for (int i = 0; i < l->variables.count; i++) {
        rates[i] = l->variables.items[i].rate;
        EPI_APPEND(d->cx, states, l->variables.items[i].state);
    }
    epi_term_matrix m = {0};
    if (surfaces->count) epi_tape_jacobian(d->cx, l->tape, surfaces, &states, INT64_MAX, &m);
    for (int s = 0; s < surfaces->count; s++) {
        const epi_term *slopes = m.entries.items;
        epi_term square = 0;
        for (int k = m.first[s]; k < m.first[s + 1]; k++)
            square = epi_tape_plus(l->tape, square, epi_tape_times(l->tape, slopes[k], slopes[k]));
        for (int k = m.first[s]; square && k < m.first[s + 1]; k++) {
            const epi_term share = epi_tape_op(l->tape, EPI_OP_DIVIDE, slopes[k], square, 0);
            const epi_term pull =
                epi_tape_op(l->tape, EPI_OP_MULTIPLY, share, surfaces->items[s], 0);
            epi_term *rate = &rates[m.columns.items[k]];
            *rate = epi_tape_op(l->tape, EPI_OP_SUBTRACT, *rate, pull, 0);
        }
    }
    return rates;
}

/* Inputs and outputs */

static int element_count(epi_symbolic w) { return w.array ? w.array->count : 1; }
static epi_term element_of(epi_symbolic w, int i) { return w.array ? w.array->terms[i] : w.term; }

static void add_elements(epi_ctx *cx, epi_named_terms *list, epi_named_term whole, epi_symbolic w) {
    if (w.kind == EPI_RECORD) {
        for (int k = 0; k < w.array->field_count; k++) {
            const char *name = epi_format(cx, "%s.%s", whole.name, w.array->fields[k].label);
            add_elements(cx, list, (epi_named_term){name, 0, whole.channel},
                         w.array->fields[k].value);
        }
        return;
    }
    const int columns = w.array ? w.array->columns : 0;
    for (int i = 0; i < element_count(w); i++) {
        const char *name = columns
                               ? epi_format(cx, "%s(%d, %d)", whole.name, i / columns, i % columns)
                           : w.array ? epi_format(cx, "%s(%d)", whole.name, i)
                                     : whole.name;
        EPI_APPEND(cx, *list, (epi_named_term){name, element_of(w, i), whole.channel});
    }
}

typedef struct {
    epi_scope scope;
    const epi_node *owner;
    const epi_model *model;
} follower_scope;

static bool bind(const epi_scope *scope, const char *name, epi_binding *binding) {
    const follower_scope *s = (const follower_scope *)scope;
    const epi_node *node =
        strchr(name, '.') ? epi_find_object(s->owner, name) : epi_find_in_scope(s->owner, name);
    if (!node || !epi_node_is_variable(node) || node->slot < 0) return false;
    const epi_param *param = &s->model->params.items[node->slot];
    *binding = param->varies ? (epi_binding){EPI_BOUND_PARAM, node->slot, .type = param->type.type}
                             : (epi_binding){EPI_BOUND_CONSTANT, .value = param->value};
    return true;
}

typedef struct {
    epi_symbolic_source source;
    epi_lowering *l;
} follower_source;

static epi_symbolic find(const epi_symbolic_source *source, const epi_binding *binding,
                         const epi_symbolic *arguments, int count) {
    return epi_lower_variable(((const follower_source *)source)->l, binding->index);
}

static void tie_follower(epi_dynamics *d, int slot) {
    epi_lowering *l = d->l;
    const epi_run *run = l->director->run;
    const epi_param *param = &run->model->params.items[slot];
    if (d->follows_input[slot] || run->pinned[slot]) return;
    d->follows_input[slot] = true;
    const epi_node *node = param->node;
    if (node->role != EPI_ROLE_EXPRESSION) return;
    const epi_symbolic leaves = epi_lower_variable(l, slot);
    const epi_symbolic values =
        epi_symbolic_of_expr(d->cx, l->tape, epi_expr_parse(d->cx, node->text, node->dialect),
                             &(follower_scope){{bind}, node, run->model}.scope,
                             &(follower_source){{find, run->model}, l}.source);
    for (int i = 0; i < element_count(leaves) && element_of(leaves, i); i++) {
        const epi_term leaf = element_of(leaves, i);
        const epi_term value =
            element_count(values) == element_count(leaves) ? element_of(values, i) : 0;
        EPI_APPEND(d->cx, l->ties,
                   (epi_tie){EPI_TIE_LOOP, leaf,
                             value ? epi_tape_op(l->tape, EPI_OP_SUBTRACT, leaf, value, 0) : 0,
                             epi_tape_constant(l->tape, 1), NULL,
                             epi_site_path(d->cx, &node->site)});
    }
}

static epi_symbolic port_symbolic(const epi_dynamics *d, const char *name) {
    const epi_actor *top = d->l->director;
    for (int i = 0; i < top->child_count; i++) {
        const char *port = epi_held_port(top->children[i]->unit);
        const epi_holds_list *holds = &d->l->children[i]->holds;
        if (port && epi_same(port, name) && holds->count)
            return holds->items->array ? (epi_symbolic){holds->items->kind, 0, holds->items->array}
                                       : (epi_symbolic){holds->items->kind, holds->items->term};
    }
    return absent;
}

static void add_inputs(epi_dynamics *d) {
    const epicycle_analysis *a = d->analysis;
    const epi_model *model = &a->model->core;
    int *slots = EPI_NEW(d->cx, int, a->inputs.count);
    d->follows_input = EPI_NEW(d->cx, bool, model->params.count);
    for (int i = 0; i < a->inputs.count; i++) {
        const epi_analysis_input *in = &a->inputs.items[i];
        slots[i] = in->is_port ? -1 : epi_node_find(model->tree, EPI_PROPERTY, in->name)->slot;
        const epi_symbolic w =
            in->is_port ? port_symbolic(d, in->name) : epi_lower_variable(d->l, slots[i]);
        const epi_kind kind = w.array ? w.array->element : w.kind;
        if (kind != EPI_DOUBLE && kind != EPI_INT)
            epi_raise(d->cx, "the input '%s' is not a real number that is present at all times",
                      in->name);
        /* Of an array it is the length that counts. */
        if (!in->is_port && !w.array && model->params.items[slots[i]].structural)
            epi_raise(d->cx, "'%s' shapes the model as it is loaded, so it cannot be an input",
                      in->name);
        if (!in->is_port) d->follows_input[slots[i]] = true;
        add_elements(d->cx, &d->inputs, (epi_named_term){in->name}, w);
    }
    for (int i = 0; i < a->inputs.count; i++)
        for (int k = 0; slots[i] >= 0 && k < model->params.items[slots[i]].followers.count; k++)
            tie_follower(d, model->params.items[slots[i]].followers.items[k]);
}

static void add_outputs(epi_dynamics *d, const epi_named_terms *outputs) {
    const epi_lowering *l = d->l;
    for (const epi_named_term *y = outputs->items; y < outputs->items + outputs->count; y++) {
        const int index = y->channel->index - l->first_receiver;
        const bool is_seen = index >= 0 && index < l->receivers &&
                             epi_shares_steps(epi_channel_director(y->channel));
        const epi_symbolic w = is_seen ? l->symbolics[index] : absent;
        if (epi_symbolic_is_absent(w))
            epi_raise_at(d->cx, EPI_FAULT_UNSUPPORTED, NULL,
                         "the output '%s' is absent between events; name a continuous signal",
                         y->name);
        if (w.kind == EPI_UNKNOWN) epi_refuse_unknown(d, y->channel->reader);
        add_elements(d->cx, &d->outputs, *y, w);
    }
}

/* Values */

static void tie_delays(const epi_dynamics *d) {
    epi_lowering *l = d->l;
    for (int rank = 0; rank < l->director->child_count; rank++)
        for (int i = 0; i < l->children[rank]->pasts.count; i++) {
            epi_lowering_turn_to(l, rank);
            const epi_lowered_past *p = &l->child->pasts.items[i];
            /* At rest the polynomial is its constant term. */
            for (int k = 0; k < EPI_WINDOW_TERMS; k++)
                EPI_APPEND(
                    d->cx, l->ties,
                    (epi_tie){EPI_TIE_DELAY, epi_lower_held(l, &p->past->window.c[k]).term,
                              k ? epi_tape_op(l->tape, EPI_OP_SUBTRACT, p->input, p->input, 0)
                                : p->input,
                              p->active, p->actor, "a delayed signal"});
        }
}

static void load_holds(const epi_dynamics *d, const epi_holds_list *holds) {
    for (int i = 0; i < holds->count; i++)
        epi_hold_read(d->l, &holds->items[i], epi_dynamics_at(d, holds->items[i].term));
}

static void load_leaves(const epi_dynamics *d) {
    const epi_lowering *l = d->l;
    const epi_actor *top = l->director;
    load_holds(d, &l->params);
    for (int i = 0; i < top->child_count; i++) load_holds(d, &l->children[i]->holds);
    for (int i = 0; i < l->variables.count; i++)
        *epi_dynamics_at(d, l->variables.items[i].state) =
            l->variables.items[i].variable->committed;
    if (l->time) *epi_dynamics_at(d, l->time) = epi_seconds(top, top->inside->now.time);
}

void epi_dynamics_evaluate(const epi_dynamics *d) {
    double *m = d->magnitudes;
    for (epi_term term = 1; term < d->size; term++) {
        const epi_tape_node *node = epi_tape_at(d->l->tape, term);
        const epi_term *x = node->operands;
        double v[3], *value = epi_dynamics_at(d, term);
        for (int k = 0; k < 3; k++) v[k] = x[k] ? *epi_dynamics_at(d, x[k]) : 0;
        if (!epi_op_is_leaf(node->op)) *value = epi_op_value(node->op, v[0], v[1], v[2]);
        switch (node->op) {
        case EPI_OP_ADD:
        case EPI_OP_SUBTRACT: m[term] = m[x[0]] + m[x[1]]; break;
        case EPI_OP_MULTIPLY: m[term] = fmax(m[x[0]] * fabs(v[1]), m[x[1]] * fabs(v[0])); break;
        case EPI_OP_DIVIDE: m[term] = m[x[0]] / fabs(v[1]); break;
        case EPI_OP_SELECT: m[term] = m[x[v[0] != 0 ? 1 : 2]]; break;
        default: m[term] = fabs(*value);
        }
    }
}

/* The equations */

static void index_ties(epi_dynamics *d) {
    d->ties = EPI_NEW(d->cx, const epi_tie *, d->size);
    for (epi_tie *tie = d->l->ties.items; tie < d->l->ties.items + d->l->ties.count; tie++) {
        if (*epi_dynamics_at(d, tie->active) == 0) continue;
        /* What is assigned twice in a tick has no one value at rest. */
        if (d->ties[tie->leaf]) tie->term = 0;
        d->ties[tie->leaf] = tie;
    }
}

static epi_term residual_of(const epi_dynamics *d, const epi_tie *tie, const epi_term *residuals) {
    epi_ctx *cx = d->cx;
    const bool is_dynamic = d->analysis->question == EPICYCLE_LINEARIZE;
    if (tie->kind == EPI_TIE_DELAY && is_dynamic)
        epi_refuse_part(
            d, tie->actor,
            "a delay has no finite set of states; put a lag or a Padé approximation in its place");
    if (tie->kind == EPI_TIE_SAMPLE &&
        (is_dynamic || !tie->term || epi_tape_at(d->l->tape, tie->leaf)->op == EPI_OP_STATE))
        epi_refuse_part(
            d, tie->actor,
            epi_format(cx, "%s is sampled by `every`; put a continuous equation in its place",
                       tie->name));
    if (!tie->term && tie->actor) epi_refuse_unknown(d, tie->actor);
    if (!tie->term)
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, NULL,
                     "'%s' follows an input by a function that has no derivative here", tie->name);
    return residuals[tie - d->l->ties.items];
}

/* Follows the rates and the outputs to their leaves, but not into the branches of other modes. */
static void find_unknowns(epi_dynamics *d, const epi_term *residuals) {
    epi_ints stack = {0};
    epi_names names = {0};
    for (int i = 0; i < d->states.count; i++) {
        EPI_APPEND(d->cx, names, d->states.items[i].name);
        EPI_APPEND(d->cx, stack, d->states.items[i].term);
        EPI_APPEND(d->cx, stack, d->rows.items[i]);
    }
    for (int i = 0; i < d->outputs.count; i++) EPI_APPEND(d->cx, stack, d->outputs.items[i].term);
    d->is_needed = EPI_NEW(d->cx, bool, d->size);
    while (stack.count) {
        const epi_term term = stack.items[--stack.count];
        if (!term || d->is_needed[term]) continue;
        d->is_needed[term] = true;
        const epi_tape_node *node = epi_tape_at(d->l->tape, term);
        const epi_term *x = node->operands;
        if (node->op == EPI_OP_SELECT && !d->moves[x[0]])
            EPI_APPEND(d->cx, stack, x[*epi_dynamics_at(d, x[0]) != 0 ? 1 : 2]);
        else
            for (int k = 0; k < 3; k++) EPI_APPEND(d->cx, stack, x[k]);
        if (d->samplers[term])
            epi_refuse_part(d, d->samplers[term],
                            "it is a sampled block, whose events carry a state or an input; put a "
                            "continuous block in its place");
        const epi_tie *tie = d->ties[term];
        if (!tie || !d->moves[term]) continue;
        const epi_term residual = residual_of(d, tie, residuals);
        if (tie->kind != EPI_TIE_LOOP) d->memory = tie;
        EPI_APPEND(d->cx, d->leaves, term);
        EPI_APPEND(d->cx, d->rows, residual);
        EPI_APPEND(d->cx, d->rest_rows, residual);
        EPI_APPEND(d->cx, names, tie->name);
        EPI_APPEND(d->cx, stack, residual);
    }
    d->names = names.items;
    d->unknowns = names.count;
}

static void add_states(epi_dynamics *d, const epi_term *pulled) {
    const epi_lowering *l = d->l;
    for (int i = 0; i < l->variables.count; i++) {
        const epi_lowered_variable *v = &l->variables.items[i];
        if (v->active && *epi_dynamics_at(d, v->active) == 0) continue;
        if (!v->active || !v->rate) epi_refuse_unknown(d, v->actor);
        EPI_APPEND(d->cx, d->states,
                   (epi_named_term){epi_variable_name(v->actor, v->variable), v->state});
        EPI_APPEND(d->cx, d->leaves, v->state);
        EPI_APPEND(d->cx, d->rows, v->rate);
        EPI_APPEND(d->cx, d->rest_rows, pulled[i]);
    }
}

epi_dynamics *epi_dynamics_of(epicycle_analysis *a, const epi_named_terms *outputs) {
    epi_run *run = a->run->core;
    epi_dynamics *d = EPI_NEW(&run->cx, epi_dynamics, 1);
    *d = (epi_dynamics){&run->cx, a};
    epi_engine_flush(epi_engine_of(run->actors));
    lower_children(d, run->actors);
    add_phases(d, run->actors);
    add_inputs(d);
    add_outputs(d, outputs);
    tie_delays(d);
    epi_tape *tape = d->l->tape;
    epi_term *residuals = EPI_NEW(d->cx, epi_term, d->l->ties.count);
    for (int i = 0; i < d->l->ties.count; i++) {
        const epi_tie *tie = &d->l->ties.items[i];
        residuals[i] = tie->kind == EPI_TIE_LOOP || !tie->term
                           ? tie->term
                           : epi_tape_op(tape, EPI_OP_SUBTRACT, tie->term, tie->leaf, 0);
    }
    const epi_term *pulled = pulled_rates(d);
    d->size = epi_tape_size(tape);
    d->registers = epi_tape_seal(tape);
    d->magnitudes = EPI_NEW(d->cx, double, d->size);
    load_leaves(d);
    epi_dynamics_evaluate(d);

    index_ties(d);
    epi_find_movement(d);
    add_states(d, pulled);
    find_unknowns(d, residuals);
    for (int i = 0; i < d->inputs.count; i++) EPI_APPEND(d->cx, d->leaves, d->inputs.items[i].term);
    for (int i = 0; i < d->outputs.count; i++) EPI_APPEND(d->cx, d->rows, d->outputs.items[i].term);
    d->jacobian = epi_jacobian_new(d->cx, tape, &d->rows, &d->leaves);
    d->rest_jacobian = d->system.surfaces.count
                           ? epi_jacobian_new(d->cx, tape, &d->rest_rows, &d->leaves)
                           : d->jacobian;
    return d;
}
