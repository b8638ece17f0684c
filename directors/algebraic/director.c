/* The algebraic loop director. Each input with a defaultValue is an unknown: its readers see the
 * trial value, from the port's memory, and what is sent to it is set aside as g. */
#include "kernel/director.h"
#include "directors/algebraic/solve.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/quirks.h"

enum { METHOD, MOST_EVALUATIONS, TOLERANCE };
enum { MOST_NAMED = 8 };

static const epi_param_def params[] = {
    [METHOD] = {"method", "Homotopy", "string", EPI_STRING_MODE,
                "Homotopy|NewtonRaphson|SuccessiveSubstitution"},
    [MOST_EVALUATIONS] = {"maxIterations", "1000", "int"},
    [TOLERANCE] = {"errorTolerance", "1e-4", "double"},
};
static const char *(*const methods[])(epi_loop *) = {epi_solve_by_homotopy, epi_solve_by_newton,
                                                     epi_solve_by_substitution};

typedef struct {
    int receiver;
    int tolerance; /* a parameter, by its index in the model */
    const epi_site *site;
} unknown;

typedef struct {
    EPI_VECTOR(unknown) unknowns;
    int *order; /* ranks, by depth */
} plan;

typedef struct {
    epi_list g; /* a token for each unknown */
} state;

static void find_unknowns(epi_ctx *cx, const epi_unit *unit, const epi_unit *child, plan *p,
                          bool *cut) {
    for (const epi_port *port = child->ports; port < child->ports + child->port_count; port++) {
        if (!(port->flags & EPI_IN) || port->default_param < 0) continue;
        const epi_node *own = epi_node_member(port->node, EPI_PROPERTY, "errorTolerance");
        const int tolerance = own && own->slot >= 0 ? own->slot : unit->first_param + TOLERANCE;
        for (int i = port->first_receiver; i < port->first_receiver + port->receivers; i++) {
            EPI_APPEND(cx, p->unknowns, (unknown){i, tolerance, &port->node->site});
            cut[i - unit->first_receiver] = true;
        }
    }
}

static void declare(epi_elab *e, epi_unit *unit) {
    for (int i = 0;
         i < unit->children.count && !epi_unit_has_quirk(unit, EPI_QUIRK_UNTYPED_UNKNOWNS); i++) {
        const epi_unit *child = unit->children.items[i];
        for (epi_port *port = child->ports; port < child->ports + child->port_count; port++)
            if (port->flags & EPI_IN && port->default_param >= 0)
                epi_type_declare(e, &port->type, epi_type_basic(EPI_DOUBLE));
    }
}

static void prepare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    plan *p = EPI_NEW(cx, plan, 1);
    bool *cut = EPI_NEW(cx, bool, unit->receivers);
    for (int i = 0; i < unit->children.count; i++)
        find_unknowns(cx, unit, unit->children.items[i], p, cut);
    const epi_depths depths = epi_depths_of(cx, epi_elab_model(e), unit, NULL, cut);
    if (depths.loop)
        epi_raise_at(
            cx, EPI_FAULT_MODEL, &unit->node->site,
            "this loop has no unknown to solve for; give one of its inputs a defaultValue, "
            "as the first guess:\n%s",
            depths.loop);
    p->order = epi_ranks_by_depth(cx, &depths, unit->children.count);
    unit->plan = p;
}

static epi_channel *channel_of(const epi_actor *self, int i) {
    return &self->run->channels[((const plan *)self->plan)->unknowns.items[i].receiver];
}

static void set_aside(epi_actor *self) {
    const state *s = self->state;
    for (int i = 0; i < epi_list_count(&s->g); i++) {
        epi_channel *c = channel_of(self, i);
        if (epi_is_present(c->token)) *epi_list_token(&s->g, i) = c->token;
        c->token = epi_absent();
    }
}

static void start(epi_actor *self, void *data) {
    state *s = data;
    const plan *p = self->plan;
    for (int i = 0; i < self->unit->receivers; i++)
        epi_put(epi_inside_channels(self) + i, epi_absent());
    epi_list_clear(&s->g);
    for (int i = 0; i < p->unknowns.count; i++)
        epi_list_push_token(self->cx, &s->g, channel_of(self, i)->memory);
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
}

static void read_g(epi_actor *self, double *g) {
    const state *s = self->state;
    for (int i = 0; i < epi_list_count(&s->g); i++) {
        const epi_value v = *epi_list_token(&s->g, i);
        const bool is_whole = v.kind == EPI_INT && !epi_has_quirk(self, EPI_QUIRK_UNTYPED_UNKNOWNS);
        if (v.kind != EPI_DOUBLE && v.kind != EPI_SMOOTH && !is_whole)
            epi_raise_at(self->cx, EPI_FAULT_RUN,
                         ((const plan *)self->plan)->unknowns.items[i].site,
                         "the unknown of an algebraic loop must be a double, but is %s; write its "
                         "defaultValue with a decimal point",
                         epi_print(self->cx, v));
        g[i] = epi_real(self->cx, v);
    }
}

static void evaluate(epi_loop *loop) {
    epi_actor *self = loop->user;
    const plan *p = self->plan;
    for (int i = 0; i < loop->n; i++) channel_of(self, i)->memory = epi_double(loop->x[i]);
    for (int i = 0; i < self->child_count; i++) {
        epi_actor *child = self->children[p->order[i]];
        if (epi_prefire(child)) epi_fire(child);
        set_aside(self);
    }
    read_g(self, loop->g);
}

static _Noreturn void fail_to_solve(const epi_actor *self, const epi_loop *loop, const char *why) {
    epi_text text = {.cx = self->cx};
    for (int i = 0; i < loop->n && i < MOST_NAMED; i++)
        epi_text_printf(&text, "\n  %s = %.9g, with residual %.3g (tolerance %g)",
                        epi_site_path(self->cx, ((const plan *)self->plan)->unknowns.items[i].site),
                        loop->x[i], loop->x[i] - loop->g[i], loop->tolerances[i]);
    if (loop->n > MOST_NAMED) epi_text_printf(&text, "\n  and %d more", loop->n - MOST_NAMED);
    epi_fail(self,
             "cannot solve the algebraic loop: %s after %d evaluations; try another method, a "
             "nearer defaultValue or a larger maxIterations:%s",
             why, loop->evaluations, text.chars);
}

static int first_not_finite(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i])) return i;
    return -1;
}

/* A port that has no token keeps its last one. */
static void pass_present(epi_actor *self, unsigned direction) {
    for (int i = 0; i < self->port_count; i++) {
        if ((self->ports[i].flags & (direction | EPI_PARAMETER)) != direction) continue;
        for (int j = 0; j < epi_width(self, i); j++)
            if (epi_has(self, i, j, 1)) epi_send_at(self, i, j, epi_take(self, i, j));
    }
}

static void fire(epi_actor *self, void *data) {
    const plan *p = self->plan;
    const int n = p->unknowns.count;
    double *numbers = EPI_NEW(self->cx, double, 3 * n), *tolerances = numbers + 2 * (size_t)n;
    epi_loop loop = {
        self->cx, n,   numbers, numbers + n, tolerances, 0, epi_param_int(self, MOST_EVALUATIONS),
        evaluate, self};
    for (int i = 0; i < n; i++)
        tolerances[i] = epi_real(self->cx, self->run->params[p->unknowns.items[i].tolerance]);
    pass_present(self, EPI_IN);
    set_aside(self);
    read_g(self, loop.x);
    const bool was_finite = first_not_finite(loop.x, n) < 0;
    const char *failure =
        n ? methods[epi_param_choice(self, METHOD)](&loop) : epi_solve_by_substitution(&loop);
    if (failure) fail_to_solve(self, &loop, failure);
    const int lost = first_not_finite(loop.g, n);
    if (lost >= 0 && !epi_has_quirk(self, EPI_QUIRK_LOOP_OVERFLOWS))
        fail_to_solve(self, &loop, "it has diverged");
    if (lost >= 0 && was_finite)
        epi_warn(self->cx, p->unknowns.items[lost].site,
                 "the algebraic loop has diverged, and this unknown is %g; try another method or a "
                 "nearer defaultValue",
                 loop.g[lost]);
    pass_present(self, EPI_OUT);
}

static void commit(epi_actor *self, void *data) {
    for (int i = 0; i < self->child_count; i++) epi_postfire(self->children[i]);
}

static const epi_directing directing = {.domain = EPI_DOMAIN_ALGEBRAIC, .receivers = EPI_LATEST};

const epi_class epi_algebraic_director_class = {
    .name = "ptolemy.domains.algebraic.kernel.AlgebraicLoopDirector",
    .short_name = "AlgebraicLoop",
    .doc = "Solves a delay-free loop at each firing. Every input with a `defaultValue` is an "
           "unknown, and that value is the first guess.",
    .traits = EPI_EAGER,
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 0, 1),
    .declare = declare,
    .prepare = prepare,
    .start = start,
    .fire = fire,
    .commit = commit,
    .directing = &directing,
};
