/* Saying what keeps the children of a root director off the tape, and what to write instead. */
#include "directors/continuous/explain.h"

#include "directors/continuous/continuous.h"
#include "kernel/trace/tracer.h"

enum { MOST_NAMED = 20, FEW = 5, MANY_ACTORS = 20000 };

typedef struct {
    epi_lowering *l;
    epi_text *out;
    int obstacles, recorders;
} explanation;

static bool is_unknown(const explanation *x, const epi_channel *c) {
    return epi_lower_channel(x->l, c).kind == EPI_UNKNOWN;
}

static bool has_unknown_input(const explanation *x, const epi_actor *a) {
    for (int i = 0; i < a->input_count; i++)
        if (is_unknown(x, &a->inputs[i])) return true;
    return false;
}

static bool records(const epi_actor *a) {
    for (int i = 0; i < a->port_count; i++)
        if (a->ports[i].flags & EPI_RECORDED) return true;
    return false;
}

static const char *usual_reason(const epi_actor *a) {
    if (a->inside && epi_domain_of_director(a) == EPI_DOMAIN_MODAL)
        return "a guard or an action of this state machine is no plain arithmetic, or it acts "
               "between events; keep to numbers and booleans in its guards, and give continuous "
               "outputs in its states";
    if (a->inside)
        return "its director has to be run at every step; feed it only with events, from a "
               "PeriodicSampler or a LevelCrossingDetector";
    const char *dot = strrchr(a->def->name, '.');
    return epi_format(
        a->cx,
        "%s has no formula for what it does here between events; write that as "
        "<equations>, or give it only events and hold its output with a ZeroOrderHold",
        dot ? dot + 1 : a->def->name);
}

static void name_obstacle(explanation *x, const epi_actor *a, const char *reason) {
    if (x->obstacles++ >= MOST_NAMED) return;
    const char *path = epi_site_path(a->cx, a->site);
    epi_text_printf(x->out, "%s: %s: %s\n", epi_site_place(a->cx, a->site), path, reason);
}

/* Those that only follow from another go unnamed. Returns whether the actor has declined. */
static bool explain_actor(explanation *x, const epi_actor *a) {
    const epi_verdict *verdict = &x->l->verdicts[a->unit->index];
    bool has_cause_within = false;
    for (int i = 0; i < a->child_count; i++) has_cause_within |= explain_actor(x, a->children[i]);
    if (!verdict->has_declined) return false;
    if (records(a)) {
        x->recorders++;
        return false;
    }
    if (verdict->reason)
        name_obstacle(x, a, verdict->reason);
    else if (!has_cause_within && !has_unknown_input(x, a))
        name_obstacle(x, a, usual_reason(a));
    return true;
}

/* A loop is at fault itself if nothing else in it is, and all that comes into it is known. */
static void explain_component(explanation *x, const epi_actor *root, const epi_slot *first) {
    const epi_schedule *schedule = &epi_plan_of(root)->schedule;
    const int before = x->obstacles;
    const epi_actor *declining = NULL;
    bool is_fed_well = true;
    for (int position = first->first; position <= first->last; position++) {
        const epi_actor *a = root->children[schedule->firing[position]];
        if (explain_actor(x, a)) declining = a;
        for (int i = 0; i < a->input_count; i++) {
            const int source = schedule->sources[a->inputs[i].index - root->unit->first_receiver];
            is_fed_well &= !is_unknown(x, &a->inputs[i]) ||
                           (source >= 0 && schedule->slots[source].first == first->first);
        }
    }
    if (declining && is_fed_well && x->obstacles == before)
        name_obstacle(x, declining,
                      "it is in a loop with no state, which is iterated at every step; write the "
                      "loop as <equations>, which solves a linear one once");
}

static bool has_events(const explanation *x, const epi_actor *a) {
    for (int port = 0; port < a->port_count; port++) {
        const epi_live_port *p = &a->ports[port];
        for (int i = 0; p->flags & EPI_IN && epi_is_fed(a, port) && i < p->receivers; i++)
            if (epi_symbolic_is_absent(epi_lower_channel(x->l, &p->in[i]))) return true;
        if ((p->flags & (EPI_OUT | EPI_EVENTS | EPI_CONTINUOUS)) == (EPI_OUT | EPI_EVENTS) &&
            p->senders)
            return true;
    }
    return false;
}

static void find_fired(const explanation *x, const epi_actor *composite, epi_text *names,
                       int *count) {
    for (int i = 0; i < composite->child_count; i++) {
        const epi_actor *a = composite->children[i];
        const epi_domain own = epi_domain_of_director(a);
        const bool is_discrete = own == EPI_DOMAIN_DE || own == EPI_DOMAIN_SDF;
        if (own != EPI_DOMAIN_CONTINUOUS && epi_domain_of(a) == EPI_DOMAIN_CONTINUOUS &&
            !has_events(x, a))
            continue;
        const bool is_traced = epi_can_trace_events(a, x->l->director);
        if (own == EPI_DOMAIN_CONTINUOUS || (is_discrete && is_traced))
            find_fired(x, a, names, count);
        else if (!is_traced && (*count)++ < FEW)
            epi_text_printf(names, "%s%s", *count > 1 ? ", " : "", epi_site_path(a->cx, a->site));
    }
}

static void explain_events(const explanation *x, const epi_actor *root) {
    epi_text names = {.cx = root->cx};
    int count = 0;
    find_fired(x, root, &names, &count);
    if (count > FEW) epi_text_printf(&names, " and %d more", count - FEW);
    if (count)
        epi_text_printf(
            x->out,
            "  Events that reach %s cannot be compiled; if they are many, write what they do as "
            "<equations>.\n",
            epi_text_chars(&names));
}

static void summarise(const explanation *x, const epi_actor *root) {
    const epi_lowering *l = x->l;
    int actors = 0, states = 0;
    for (int rank = 0; rank < root->child_count; rank++) {
        const epi_lowered_child *c = l->children[rank];
        actors += !c->is_described && !records(root->children[rank]);
        states += c->is_described ? 0 : c->variable_count;
    }
    if (x->obstacles > MOST_NAMED)
        epi_text_printf(x->out, "and %d more\n", x->obstacles - MOST_NAMED);
    epi_text_printf(x->out, "%s: %d of %d state%s on the fast path",
                    epi_site_place(root->cx, &root->unit->director_node->site),
                    l->variables.count - states, l->variables.count,
                    l->variables.count == 1 ? " is" : "s are");
    if (actors)
        epi_text_printf(
            x->out, "; %d actor%s fired in every %s", actors, actors == 1 ? " is" : "s are",
            states ? "stage of a step, and a stiff solver has no exact Jacobian" : "step");
    epi_text_printf(x->out, "\n");
    if (x->recorders)
        epi_text_printf(x->out, "  Continuous signals are recorded at every step; in a long run, a "
                                "PeriodicSampler before the recorder saves that.\n");
    if (epi_solver_of(root)->family == EPI_SOLVES_ODE && !root->parent && !actors)
        explain_events(x, root);
    if (root->parent)
        epi_text_printf(x->out,
                        "  Events are compiled only under a Continuous director at the top; "
                        "if they are many, put this one there.\n");
    if (epi_solver_of(root)->family == EPI_SOLVES_AS_PTOLEMY)
        epi_text_printf(x->out, "  %s rejects most of its steps; --solver auto is faster.\n",
                        epi_solver_of(root)->name);
    if (root->child_count > MANY_ACTORS)
        epi_text_printf(x->out,
                        "  %d actors take long to load; a `for` in <equations> is faster.\n",
                        root->child_count);
}

bool epi_continuous_explain(epi_actor *a, epi_text *out) {
    if (epi_domain_of_director(a) != EPI_DOMAIN_CONTINUOUS || !a->status.started ||
        epi_plan_of(a)->placement == EPI_NESTED)
        return false;
    epi_lowering *l =
        epi_lowering_new(a, epi_stepper_of(a)->locates ? EPI_LOWER_SMOOTHLY : EPI_LOWER_EXACTLY);
    l->verdicts = EPI_NEW(a->cx, epi_verdict, a->run->model->units.count);
    epi_lower_in_order(l, a, epi_lowering_outputs);
    for (int i = 0; i < a->child_count; i++) epi_lowering_declarations(l, a->children[i]);

    explanation x = {l, out};
    const epi_schedule *schedule = &epi_plan_of(a)->schedule;
    for (int position = 0; position < schedule->count; position++) {
        const epi_slot *slot = &schedule->slots[schedule->firing[position]];
        if (slot->first == position) explain_component(&x, a, slot);
    }
    summarise(&x, a);
    return true;
}
