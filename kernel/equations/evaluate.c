/* The memory of equations in a run, and the interpreter of their nodes. */
#include "kernel/equations/machine.h"
#include "kernel/tape/vector.h"

#include <stdlib.h>

void *epi_eq_alloc(epi_eq_machine *m, size_t count, size_t size) {
    epi_arena *heap = epi_use_arena(m->a->cx, &m->arena);
    void *block = epi_alloc_zeroed(m->a->cx, count, size);
    epi_use_arena(m->a->cx, heap);
    return block;
}

/* Snapshots */

static void save(epi_ctx *cx, epi_list *list, epi_shape shape, const void *items, int count) {
    epi_list_resize(cx, list, shape, count);
    for (int i = 0; i < count; i++)
        memcpy(epi_list_at(list, i), (const char *)items + (size_t)i * shape.size, shape.size);
}

static void *restore(epi_eq_machine *m, const epi_list *list, size_t size, int count) {
    char *items = epi_eq_alloc(m, (size_t)count, size);
    if (list->count && (epi_list_count(list) != count || list->shape.size != size))
        epi_raise_at(m->a->cx, EPI_FAULT_USAGE, m->a->site,
                     "the saved state is damaged, or belongs to another model");
    for (int i = 0; i < epi_list_count(list); i++)
        memcpy(items + (size_t)i * size, epi_list_at(list, i), size);
    return items;
}

void epi_eq_flush(epi_actor *a, void *state) {
    const epi_eq_machine *m = a->cache;
    epi_eq_state *s = state;
    if (!m) return;
    const epi_eq_plan *plan = m->plan;
    epi_list_clear(&s->pasts);
    for (int i = 0; i < plan->delays.count; i++) epi_past_save(a->cx, &m->pasts[i], &s->pasts);
    save(a->cx, &s->states, (epi_shape)EPI_SHAPE(epi_variable, 0, 0), m->states, plan->state_count);
    save(a->cx, &s->held, EPI_TOKEN_SHAPE, m->held, plan->place_count - plan->state_count);
    save(a->cx, &s->clauses, (epi_shape)EPI_SHAPE(epi_eq_clause_state, 0, 0), m->clauses,
         plan->clauses.count);
}

epi_eq_machine *epi_eq_machine_of(epi_actor *a) {
    if (a->cache) return a->cache;
    epi_eq_machine *m = a->cache = calloc(1, sizeof *m);
    if (!m) epi_fail(a, "out of memory");
    const epi_eq_plan *plan = m->plan = a->plan;
    const epi_eq_state *s = a->state;
    m->a = a;
    m->states = restore(m, &s->states, sizeof *m->states, plan->state_count);
    m->held = restore(m, &s->held, sizeof *m->held, plan->place_count - plan->state_count);
    m->clauses = restore(m, &s->clauses, sizeof *m->clauses, plan->clauses.count);
    for (int place = plan->state_count; place < plan->place_count; place++)
        epi_eq_held(m, place)->kind = EPI_DOUBLE;
    m->pasts = EPI_EQ_NEW(m, epi_past, plan->delays.count);
    for (int i = 0; i < plan->delays.count; i++) epi_past_restore(a, &m->pasts[i], &s->pasts, i);
    m->values = EPI_EQ_NEW(m, double, plan->node_count);
    m->stamps = EPI_EQ_NEW(m, uint64_t, plan->node_count);
    m->modes = EPI_EQ_NEW(m, const epi_value *, plan->modes.count);
    for (int i = 1; i < plan->modes.count; i++) {
        epi_actor *modal = &a->run->actors[plan->modes.items[i].modal->slot];
        m->modes[i] = modal->def->directing->is_in_state(modal, plan->modes.items[i].state);
    }
    epi_eq_forget(m);
    return m;
}

void epi_eq_release(void *machine) {
    epi_eq_machine *m = machine;
    for (int i = 0; m->pasts && i < m->plan->delays.count; i++) epi_past_free(&m->pasts[i]);
    epi_arena_free(&m->arena);
    free(machine);
}

/* Nodes that are no operation of the tape */

/* A single value stands for every element. */
static double element_of(const epi_eq_machine *m, epi_value v, int element) {
    epi_ctx *cx = m->a->cx;
    if (v.kind != EPI_ARRAY && v.kind != EPI_MATRIX) return epi_eq_number(cx, v);
    if (element < 0 || element >= epi_length(cx, v))
        epi_fail(m->a, "%s is not of the shape that it had when the model was loaded",
                 epi_print(cx, v));
    return epi_eq_number(cx, epi_items(cx, v)[element]);
}

static double input(const epi_eq_machine *m, const epi_eq_node *node) {
    const epi_eq_port *port = &m->plan->ports.items[node->index];
    const epi_value v = epi_in(m->a, node->index);
    if (!epi_is_present(v)) return epi_eq_held(m, port->first_place + node->element)->real;
    if ((v.kind == EPI_ARRAY || v.kind == EPI_MATRIX) &&
        epi_length(m->a->cx, v) != epi_eq_size(port->shape))
        epi_fail(m->a,
                 "the input '%s' carries %d values, and the equations take it for %s; give its "
                 "port type=\"arrayType(double, %d)\"",
                 m->plan->variables.items[port->variable].name, epi_length(m->a->cx, v),
                 epi_eq_describe(m->a->cx, port->shape), epi_length(m->a->cx, v));
    return element_of(m, v, node->element);
}

typedef struct {
    epi_eq_machine *m;
    const epi_eq_node *node;
    double result;
} invocation;

static void invoke(void *arg) {
    invocation *job = arg;
    epi_eq_machine *m = job->m;
    epi_ctx *cx = m->a->cx;
    const epi_eq_call *call = &m->plan->calls.items[job->node->index];
    epi_value *arguments = EPI_NEW(cx, epi_value, call->count);
    const epi_eq_node *list = &m->plan->nodes[job->node->operands[0]];
    for (int i = 0; i < call->count; i++) {
        double *numbers = EPI_NEW(cx, double, epi_eq_size(call->shapes[i]));
        for (int k = 0; k < epi_eq_size(call->shapes[i]);
             k++, list = &m->plan->nodes[list->operands[1]])
            numbers[k] = m->values[list->operands[0]];
        arguments[i] = epi_eq_token(cx, call->shapes[i], numbers);
    }
    job->result =
        element_of(m, epi_code_run(cx, call->code, &(epi_frame){m->a->run->params, arguments}),
                   job->node->element);
}

static double call(epi_eq_machine *m, const epi_eq_node *node) {
    invocation job = {m, node, NAN};
    if (!epi_try(m->a->cx, invoke, &job) && !m->is_lenient)
        epi_eq_fail(m->a->cx, m->plan->calls.items[node->index].place, "%s",
                    m->a->cx->problem.message);
    return job.result;
}

static double sum(epi_eq_machine *m, const epi_eq_node *node) {
    epi_vector_code code = *m->plan->sums;
    const int *starts = m->plan->sum_starts + node->index;
    if (!m->temporaries) m->temporaries = EPI_EQ_NEW(m, double, code.temporary_count);
    code.temporaries = m->temporaries;
    code.instructions += starts[0];
    code.length = starts[1] - starts[0];
    epi_vector_code_run(&code, m->values);
    return m->values[node - m->plan->nodes];
}

static double special(epi_eq_machine *m, const epi_eq_node *node) {
    epi_actor *a = m->a;
    switch (node->op) {
    case EPI_OP_SUM: return sum(m, node);
    case EPI_EQ_STORED: return epi_eq_stored(m, node->index);
    case EPI_EQ_PARAM: {
        const epi_value v = a->run->params[node->index];
        return node->element == EPI_EQ_IS_SET ? epi_is_present(v) && v.kind != EPI_STRING
                                              : element_of(m, v, node->element);
    }
    case EPI_EQ_INPUT: return input(m, node);
    case EPI_EQ_PRESENT: return !m->ignores_presence && epi_present(a, node->index);
    case EPI_EQ_MODE: return (double)m->modes[node->index]->integer;
    case EPI_EQ_NOW: return epi_seconds(a, epi_now(a));
    case EPI_EQ_STRETCH: return epi_eq_stretch(m, node->index, node->element);
    case EPI_EQ_INSTANT: return epi_eq_instant(node->value, a->run->resolution);
    case EPI_EQ_DELAY:
        if (((const epi_eq_state *)a->state)->is_fresh)
            return epi_eq_stored(m, m->plan->delays.items[node->index].place);
        return epi_past_at(a, &m->pasts[node->index],
                           epi_seconds(a, epi_now(a)) -
                               m->values[m->plan->delays.items[node->index].delay]);
    case EPI_EQ_ITERATE: return m->iterates[node->index];
    case EPI_EQ_SOLUTION: return epi_eq_solution(m, node->index, node->element);
    case EPI_EQ_CALL: return call(m, node);
    case EPI_EQ_FAULT: {
        const epi_eq_fault *fault = &m->plan->faults.items[node->index];
        if (m->is_lenient) return NAN;
        epi_eq_fail(a->cx, fault->place, "the index is %g, and %s has the whole indices 0 to %d",
                    m->values[m->plan->nodes[node->operands[0]].operands[0]], fault->name,
                    fault->count - 1);
    }
    default: return 0;
    }
}

/* The interpreter */

static bool is_current(const epi_eq_machine *m, int node) {
    return !node || m->stamps[node] >= (m->plan->nodes[node].is_inner ? m->inner_epoch : m->epoch);
}

/* An operand that is needed and not yet computed, or 0. A branch that is not taken is not needed.
 */
static int missing_operand(const epi_eq_machine *m, const epi_eq_node *node) {
    const int32_t *x = node->operands;
    if (node->op == EPI_EQ_SOLUTION) return 0;
    if (!is_current(m, x[0])) return x[0];
    int next = x[1];
    if (node->is_wide) return !is_current(m, next) ? next : is_current(m, x[2]) ? 0 : x[2];
    if (node->op == EPI_OP_SELECT && m->values[x[0]] == 0) next = x[2];
    if ((node->op == EPI_OP_AND || node->op == EPI_OP_OR) &&
        (m->values[x[0]] != 0) == (node->op == EPI_OP_OR))
        return 0;
    return is_current(m, next) ? 0 : next;
}

double epi_eq_read(epi_eq_machine *m, int wanted) {
    double *values = m->values;
    if (is_current(m, wanted)) return values[wanted];
    const int base = m->stack.count;
    for (int top = wanted;;) {
        const epi_eq_node *node = &m->plan->nodes[top];
        const int missing = missing_operand(m, node);
        if (missing) {
            epi_eq_push(m, top);
            top = missing;
            continue;
        }
        const int32_t *x = node->operands;
        const double value =
            node->op == EPI_OP_CONSTANT ? node->value
            : node->op < EPI_OP_SUM && !node->is_wide
                ? epi_op_apply((epi_opcode)node->op, values[x[0]], values[x[1]], values[x[2]])
                : special(m, node);
        values[top] = value;
        m->stamps[top] = node->op == EPI_OP_CONSTANT ? UINT64_MAX : m->clock;
        if (m->stack.count == base) return value;
        top = m->stack.items[--m->stack.count];
    }
}
