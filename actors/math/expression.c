/* Actors that evaluate an expression over their inputs. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/equations/equations.h"
#include "kernel/expr/jets.h"
#include "kernel/lower/lowering.h"
#include "kernel/lower/symbolic.h"
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { OUTPUT, FIRST_ADDED };
enum { EXPRESSION, MESSAGE };
/* The locals of the code: these two, then one for each port by its index. */
enum { TIME, ITERATION, FIRST_PORT };

enum { REMEMBERED_TYPINGS = 4, MOST_TRIES = 4 };

/* A large model says the same few things many times, so actors that are alike share one. */
typedef struct formula {
    epi_scope scope;
    epi_unit *unit; /* one of them; while types are inferred, the one in question */
    const epi_unit
        *namer; /* any whose ports have the same names, so that few need be in the cache */
    const epi_expr *expr;
    const epi_code *code; /* NULL if the run may assign the text */
    int port_count;
    bool reads_time, reads_iteration;
    int *passes_to; /* of an Assert, by input: its output, or -1 */
    /* Only for elaboration: */
    epi_elab *inferring;   /* while types are being inferred, else NULL */
    struct formula *other; /* of the same text: an earlier one, and later one for other types */
    struct sharing *sharing;
} formula;

/* What a formula takes from the scope, and the latest types that it has given. */
typedef struct sharing {
    epi_ctx *cx;
    const epi_unit *unit;
    EPI_VECTOR(const char *) names;
    epi_nodes parameters; /* by name; NULL where there is none */
    bool calls_eval;
    /* Rows of the result, then the types of the added ports and of those parameters. */
    const epi_type **typings;
    int typing_count;
} sharing;

static bool is_input(const epi_unit *unit, int port) { return unit->ports[port].flags & EPI_IN; }

static bool bind(epi_binding *binding, int local, const epi_type *type) {
    *binding = (epi_binding){.where = EPI_BOUND_LOCAL, .index = local, .type = type};
    return true;
}

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    const formula *f = (const formula *)scope;
    if (epi_same(name, "time")) return bind(binding, TIME, epi_type_basic(EPI_DOUBLE));
    if (epi_same(name, "iteration")) return bind(binding, ITERATION, epi_type_basic(EPI_INT));
    const int index = epi_unit_port(f->namer, name);
    if (index < 0 || !is_input(f->unit, index)) return false;
    epi_port *port = &f->unit->ports[index];
    if (port->flags & EPI_PARAMETER) return false;
    /* An unconnected port leaves its name to any parameter that has it. */
    if (!port->receivers && epi_find_in_scope(f->unit->node, name)) return false;
    if (!port->receivers && port->default_param < 0 && f->inferring)
        epi_raise_at(epi_elab_ctx(f->inferring), EPI_FAULT_MODEL, &port->node->site,
                     "the expression uses '%s', but nothing is connected to that port", name);
    return bind(binding, FIRST_PORT + index,
                f->inferring ? epi_elab_type(f->inferring, &port->type) : port->type.type);
}

static void suggest(const epi_scope *scope, epi_near *near) {
    const epi_unit *unit = ((const formula *)scope)->unit;
    epi_near_offer(near, "time");
    epi_near_offer(near, "iteration");
    for (int p = FIRST_ADDED; p < unit->port_count; p++)
        if (is_input(unit, p)) epi_near_offer(near, unit->ports[p].node->site.name);
}

static void note_name(void *user, const char *name) {
    formula *f = user;
    const bool anything = !f->code || epi_same(name, "eval");
    f->reads_time |= anything || epi_same(name, "time");
    f->reads_iteration |= anything || epi_same(name, "iteration");
}

static bool are_same_types(const epi_type *a, const epi_type *b) {
    return a == b || (a && b && epi_type_equal(a, b));
}

static const epi_type *infer(epi_elab *e, formula *f, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_site *site = cx->site;
    cx->site = &unit->node->site;
    f->unit = unit;
    const epi_type *type = epi_expr_type(cx, f->expr, &f->scope);
    cx->site = site;
    return type;
}

static const epi_type *result_type(epi_elab *e, void *user) {
    epi_unit *unit = user;
    formula *f = (formula *)unit->plan;
    sharing *s = f->sharing;
    if (!s || !s->typings) return infer(e, f, unit);
    const int width = f->port_count + s->parameters.count;
    const epi_type **row = s->typings + (ptrdiff_t)REMEMBERED_TYPINGS * width;
    for (int p = FIRST_ADDED; p < f->port_count; p++)
        row[p] = epi_elab_type(e, &unit->ports[p].type);
    for (int i = 0; i < s->parameters.count; i++) {
        const epi_node *parameter = s->parameters.items[i];
        if (parameter && parameter->slot >= 0)
            row[f->port_count + i] = epi_elab_type(e, epi_elab_param_type(e, parameter));
    }
    for (const epi_type **known = s->typings; known < row && *known; known += width) {
        int i = FIRST_ADDED;
        while (i < width && are_same_types(known[i], row[i])) i++;
        if (i == width) return *known;
    }
    *row = infer(e, f, unit);
    memcpy(s->typings + (ptrdiff_t)(s->typing_count++ % REMEMBERED_TYPINGS) * width, row,
           (size_t)width * sizeof *row);
    return *row;
}

static void note_parameter(void *user, const char *name) {
    sharing *s = user;
    s->calls_eval |= epi_same(name, "eval");
    const int port = epi_unit_port(s->unit, name);
    if (strchr(name, '.') || (port >= 0 && s->unit->ports[port].receivers &&
                              !(s->unit->ports[port].flags & EPI_PARAMETER)))
        return;
    EPI_APPEND(s->cx, s->names, name);
    EPI_APPEND(s->cx, s->parameters, epi_find_in_scope(s->unit->node, name));
}

static bool has_like_ports(const epi_unit *a, const epi_unit *b) {
    if (a->def != b->def || a->port_count != b->port_count) return false;
    for (int p = FIRST_ADDED; p < a->port_count; p++) {
        const epi_port *x = &a->ports[p], *y = &b->ports[p];
        if (x->flags != y->flags || !x->receivers != !y->receivers ||
            (x->default_param < 0) != (y->default_param < 0) ||
            !epi_same(x->node->site.name, y->node->site.name))
            return false;
    }
    return true;
}

/* Whether every name means to the unit what it does in the formula. */
static bool can_share(epi_ctx *cx, formula *f, const epi_unit *unit) {
    if (!f->sharing) {
        *(f->sharing = EPI_NEW(cx, sharing, 1)) = (sharing){cx, f->unit};
        epi_expr_names(cx, f->expr, note_parameter, f->sharing);
    }
    sharing *s = f->sharing;
    for (int i = 0; i < s->names.count; i++)
        if (epi_find_in_scope(unit->node, s->names.items[i]) != s->parameters.items[i])
            return false;
    if (!s->calls_eval && !s->typings)
        s->typings = EPI_NEW(cx, const epi_type *,
                             (REMEMBERED_TYPINGS + 1) * (f->port_count + s->parameters.count));
    return !s->calls_eval;
}

static formula *new_formula(epi_elab *e, epi_unit *unit, const epi_expr *expr) {
    formula *f = EPI_NEW(epi_elab_ctx(e), formula, 1);
    *f = (formula){{find, NULL, suggest, epi_elab_scope(e, unit->node)},
                   unit,
                   unit,
                   expr,
                   .port_count = unit->port_count};
    return f;
}

static formula *formula_for(epi_elab *e, epi_unit *unit, const char *text, epi_dialect dialect) {
    static const char dialects[2] = {0};
    epi_ctx *cx = epi_elab_ctx(e);
    formula *latest = epi_table_get(epi_elab_cache(e), &dialects[dialect], text), *f = latest;
    const epi_unit *namer = unit;
    for (int tries = 0; f && tries < MOST_TRIES; tries++, f = f->other) {
        if (!has_like_ports(f->namer, unit)) continue;
        if (can_share(cx, f, unit)) return f;
        namer = f->namer;
        break;
    }
    const epi_expr *expr = latest ? latest->expr : epi_expr_parse(cx, text, dialect);
    if (!expr) return NULL;
    f = new_formula(e, unit, expr);
    f->namer = namer;
    f->inferring = e;
    f->other = latest;
    epi_table_put(cx, epi_elab_cache(e), &dialects[dialect], text, f);
    return f;
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    for (int p = FIRST_ADDED; p < unit->port_count; p++) {
        const epi_site *port = &unit->ports[p].node->site;
        if (epi_same(port->name, "time") || epi_same(port->name, "iteration"))
            epi_raise_at(cx, EPI_FAULT_MODEL, port,
                         "'%s' already has a meaning in the expression; rename the port",
                         port->name);
    }
    const epi_value text = epi_elab_param(e, unit, EXPRESSION);
    const epi_dialect dialect = unit->node->members[EPI_PROPERTY].items[EXPRESSION]->dialect;
    unit->plan = epi_is_present(text) ? formula_for(e, unit, epi_chars(cx, text), dialect) : NULL;
    if (!unit->plan) epi_raise(cx, "the expression is empty; set the parameter 'expression'");
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, result_type, unit);
}

static bool has_like_types(const epi_unit *a, const epi_unit *b) {
    for (int p = FIRST_ADDED; p < a->port_count; p++)
        if (!are_same_types(a->ports[p].type.type, b->ports[p].type.type)) return false;
    return true;
}

static void prepare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    formula *const first = (formula *)unit->plan, *f = first;
    const bool is_assigned =
        epi_elab_model(e)->params.items[unit->first_param + EXPRESSION].assigned;
    if (first->inferring) {
        first->inferring = NULL;
        first->other = NULL;
        first->unit = unit;
        if (first->sharing) first->scope.outer = epi_elab_scope(e, unit->node);
    } else {
        for (int tries = 0; f && !is_assigned && tries < MOST_TRIES; tries++, f = f->other) {
            unit->plan = f;
            if (f->code && has_like_types(f->unit, unit)) return;
        }
        unit->plan = f = new_formula(e, unit, first->expr);
        f->namer = first->namer;
        f->passes_to = first->passes_to;
        f->other = first->other;
        first->other = f;
    }
    if (is_assigned) {
        note_name(f, "");
        return;
    }
    f->code = epi_expr_compile(cx, f->expr, &f->scope);
    epi_expr_names(cx, f->expr, note_name, f);
}

static void start(epi_actor *a, void *commits) { *(uint32_t *)commits = 0; }

static void commit(epi_actor *a, void *commits) {
    *(uint32_t *)commits += ((const formula *)a->plan)->reads_iteration;
}

/* The cache is the jet code, made when a smooth token first comes, or the actor if it has none. */
static epi_jet_code *jets_of(epi_actor *a) {
    if (!a->cache) {
        const formula *f = a->plan;
        epi_arena *heap = epi_use_arena(a->cx, &a->run->fixed);
        epi_jet_code *jets = f->code ? epi_jet_compile(a->cx, f->code) : NULL;
        epi_use_arena(a->cx, heap);
        a->cache = jets ? (void *)jets : a;
    }
    return a->cache == a ? NULL : a->cache;
}

static epi_value evaluate(epi_actor *a, const uint32_t *commits) {
    const formula *f = a->plan;
    const int ports = f->port_count;
    epi_value locals[FIRST_PORT + ports];
    if (f->reads_time) locals[TIME] = epi_double(epi_seconds(a, epi_now(a)));
    locals[ITERATION] = epi_int((int32_t)(*commits + 1));
    const epi_value *params = a->run->params;
    bool any_smooth = false;
    for (int p = FIRST_ADDED; p < ports; p++) {
        const int fallback = a->ports[p].receivers ? -1 : a->unit->ports[p].default_param;
        locals[FIRST_PORT + p] = fallback < 0 ? epi_in(a, p) : params[fallback];
        any_smooth |= locals[FIRST_PORT + p].kind == EPI_SMOOTH;
    }
    const epi_frame frame = {.params = params, .locals = locals};
    if (any_smooth && jets_of(a)) {
        const epi_value v = epi_jet_run(a->cx, a->cache, &frame);
        if (epi_is_present(v)) return v;
    }
    if (f->code) return epi_code_run(a->cx, f->code, &frame);
    return epi_eval(a->cx, epi_param_chars(a, EXPRESSION), f->expr->dialect, &f->scope, &frame);
}

static void fire(epi_actor *a, void *commits) { epi_send(a, OUTPUT, evaluate(a, commits)); }

typedef struct {
    epi_symbolic_source source;
    epi_lowering *l;
    const epi_actor *a;
} names;

static epi_symbolic find_symbolic(const epi_symbolic_source *source, const epi_binding *binding,
                                  const epi_symbolic *arguments, int count) {
    const names *n = (const names *)source;
    if (binding->where == EPI_BOUND_PARAM) return epi_lower_variable(n->l, binding->index);
    if (binding->index == TIME) return epi_lower_time(n->l);
    if (binding->index == ITERATION) return epi_symbolic_unknown();
    const int index = binding->index - FIRST_PORT;
    if (!epi_width(n->a, index))
        return epi_lower_variable(n->l, n->a->unit->ports[index].default_param);
    return epi_lower_in(n->l, index, 0);
}

static const char *obstacle_in(const formula *f, const names *n) {
    enum { LONGEST_QUOTE = 80 };
    epi_ctx *cx = n->l->cx;
    if (f->reads_iteration)
        return "it reads `iteration` or calls `eval`, which need a firing; use `time`";
    const epi_expr *part = epi_symbolic_obstacle(cx, n->l->tape, f->expr, &f->scope, &n->source);
    const int length = (int)(part->to - part->from);
    return epi_format(cx,
                      "`%.*s%s` is not arithmetic that the tape has; write the formula as "
                      "<equations>, which take any index, or give the "
                      "actor only events and hold its output",
                      length < LONGEST_QUOTE ? length : LONGEST_QUOTE, part->from,
                      length > LONGEST_QUOTE ? "..." : "");
}

static epi_symbolic result_symbolic(epi_lowering *l, epi_actor *a) {
    const formula *f = a->plan;
    const names n = {{find_symbolic, a->run->model}, l, a};
    const epi_symbolic result =
        f->reads_iteration
            ? (epi_symbolic){.kind = EPI_UNKNOWN}
            : epi_symbolic_of_expr(a->cx, epi_lower_tape(l), f->expr, &f->scope, &n.source);
    if (result.kind != EPI_UNKNOWN || !l->second_pass || l->tracer) return result;
    if (epi_lower_reason(l)) *epi_lower_reason(l) = obstacle_in(f, &n);
    if (!f->code || l->manner != EPI_LOWER_SMOOTHLY) return result;
    const epi_ints pieces = epi_symbolic_pieces(a->cx, l->tape, f->expr, &f->scope, &n.source);
    for (int i = 0; i < pieces.count; i++) epi_lower_seen(l, pieces.items[i]);
    return result;
}

/* An expression declares nothing, so it has no second pass if the first has put it on the tape. */
static bool lower(epi_lowering *l, epi_actor *a) {
    if (!epi_lower_has_sent(l, OUTPUT)) epi_lower_out(l, OUTPUT, 0, result_symbolic(l, a));
    return true;
}

static const epi_port_def ports[] = {[OUTPUT] = {"output", EPI_OUT}};
static const epi_param_def params[] = {[EXPRESSION] = {"expression", "", NULL, EPI_LITERAL}};

const epi_class epi_expression_class = {
    .name = "ptolemy.actor.lib.Expression",
    .doc = "Once every input has a token, sends the value of an expression over the inputs, the "
           "parameters in scope, time and iteration. The model adds the input ports.",
    .traits = EPI_OPEN,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .added_ports = EPI_NEEDED | EPI_OPTIONAL,
    .state = EPI_SHAPE(uint32_t, 0, 0),
    .expand = epi_equations_adopt_delay,
    .declare = declare,
    .prepare = prepare,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &epi_traces_as_lowered,
};

/* Assert */

static void declare_assert(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    declare(e, unit);
    int *passes_to = ((formula *)unit->plan)->passes_to = EPI_NEW(cx, int, unit->port_count);
    for (int p = FIRST_ADDED; p < unit->port_count; p++) {
        const char *name = unit->ports[p].node->site.name;
        passes_to[p] = epi_unit_port(unit, epi_format(cx, "_correspondingOutputPort_%s", name));
        if (passes_to[p] >= 0)
            epi_type_at_least(e, &unit->ports[passes_to[p]].type, &unit->ports[p].type);
    }
}

static void fire_assert(epi_actor *a, void *commits) {
    const int *passes_to = ((const formula *)a->plan)->passes_to;
    if (!epi_truth(a->cx, evaluate(a, commits))) {
        epi_text inputs = {.cx = a->cx};
        for (int p = FIRST_ADDED; p < a->port_count; p++)
            if (epi_present(a, p))
                epi_text_printf(&inputs, ", %s = %s", a->unit->ports[p].node->site.name,
                                epi_print(a->cx, epi_in(a, p)));
        epi_fail(a, "%s (%s is false%s)", epi_param_chars(a, MESSAGE),
                 epi_param_chars(a, EXPRESSION), epi_text_chars(&inputs));
    }
    epi_send(a, OUTPUT, epi_bool(true));
    for (int p = FIRST_ADDED; p < a->port_count; p++)
        if (passes_to[p] >= 0) epi_send(a, passes_to[p], epi_in(a, p));
}

static bool lower_assert(epi_lowering *l, epi_actor *a) {
    const int *passes_to = ((const formula *)a->plan)->passes_to;
    epi_tape *tape = epi_lower_tape(l);
    epi_lower_alarm(l, epi_symbolic_unary(tape, EPI_LOGICAL_NOT, result_symbolic(l, a)));
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_constant(tape, epi_bool(true)));
    for (int p = FIRST_ADDED; p < a->port_count; p++)
        if (passes_to[p] >= 0) epi_lower_out(l, passes_to[p], 0, epi_lower_in(l, p, 0));
    return true;
}

static const epi_port_def assert_ports[] = {[OUTPUT] = {"output", EPI_OUT, "boolean"}};
static const epi_param_def assert_params[] = {
    [EXPRESSION] = {"expression", "", NULL, EPI_LITERAL},
    [MESSAGE] = {"message", "Assertion failed.", NULL, EPI_STRING_MODE},
};

const epi_class epi_assert_class = {
    .name = "ptolemy.actor.lib.Assert",
    .doc = "Ends the run with a message if an expression over its inputs is false. Otherwise each "
           "input p passes to the output _correspondingOutputPort_p.",
    .traits = EPI_OPEN | EPI_ASSERTS,
    EPI_PORTS(assert_ports),
    EPI_PARAMS(assert_params),
    .added_ports = EPI_NEEDED | EPI_OPTIONAL,
    .state = EPI_SHAPE(uint32_t, 0, 0),
    .declare = declare_assert,
    .prepare = prepare,
    .start = start,
    .fire = fire_assert,
    .commit = commit,
    .lower = lower_assert,
    .tracing = &epi_traces_as_lowered,
};
