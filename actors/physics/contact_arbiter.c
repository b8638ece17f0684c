/* Decides, microstep by microstep, which bodies of a row strike each other.
 *
 * At each commit it looks at the velocities and plans the impulses of the next microstep. The
 * bodies apply them, so a cascade of impacts is a sequence of the director's own microsteps. */
#include "actors/physics/impacts.h"
#include "kernel/stepping.h"
#include "kernel/support/actor_parts.h"

enum { X, V, IMPULSE };
enum { MASSES, RADII, RESTITUTION, POLICY, GAP_TOLERANCE, SPEED_TOLERANCE, MOST_HITS };
typedef enum { LEFT, RIGHT, ANY, PARALLEL, POISSON, NEWTON } policy;

static const epi_port_def ports[] = {
    [X] = {"x", EPI_IN | EPI_MULTI | EPI_LATE, "double"},
    [V] = {"v", EPI_IN | EPI_MULTI | EPI_LATE, "double"},
    [IMPULSE] = {"impulse", EPI_OUT | EPI_MULTI | EPI_EVENTS, "double",
                 .ignores = EPI_BIT(X) | EPI_BIT(V)},
};
static const epi_param_def params[] = {
    [MASSES] = {"masses", "1.0"},
    [RADII] = {"radii", "0.5"},
    [RESTITUTION] = {"restitution", "1.0", "double", EPI_NON_NEGATIVE},
    [POLICY] = {"policy", "left", "string", EPI_STRING_MODE,
                "left|right|any|parallel|poisson|newton"},
    [GAP_TOLERANCE] = {"gapTolerance", "1e-9", "double", EPI_POSITIVE},
    [SPEED_TOLERANCE] = {"speedTolerance", "1e-9", "double", EPI_POSITIVE},
    [MOST_HITS] = {"maxHits", "1000", "int", EPI_POSITIVE},
};

/* A cascade starts at this part of gapTolerance: close enough to leave the time of an impact as it
 * is, and clear of the rounding in the positions of bodies that touch. */
#define TRIGGER_GAP 1e-3
/* A pair that still closes after so many hits, however slowly, would never have finished. */
enum { ENDLESS_HITS = 4, PLASTIC_HITS = 2 };

/* What the impulses now being sent are. */
typedef enum { NOTHING, IMPACT, COMPRESSION, SUPERPOSITION } phase;

typedef struct {
    epi_list contacts;
    phase phase;
    bool has_passing, has_warned;
} state;

static int contact_count(const epi_actor *a) { return epi_width(a, X) - 1; }
static epi_contact *contacts_of(const state *s) { return epi_list_at(&s->contacts, 0); }

/* One number serves for all bodies. */
static double of_body(const epi_actor *a, int param, int body) {
    const epi_elements values = epi_param_elements(a, param);
    return epi_real(a->cx, values.items[values.count > 1 ? body : 0]);
}

static void check_bodies(const epi_actor *a, int param) {
    const int bodies = epi_width(a, X), count = epi_param_elements(a, param).count;
    if (count != bodies && (count != 1 || epi_param_value(a, param).kind == EPI_ARRAY))
        epi_fail(a, "there are %d bodies and %d %s; give one for each body, or a single number",
                 bodies, count, params[param].name);
    for (int i = 0; i < count; i++) {
        const double x = of_body(a, param, i);
        if (!isfinite(x) || x < 0 || (x == 0 && param == MASSES))
            epi_fail(a, "%s must be finite and %s, but that of body %d is %g", params[param].name,
                     param == MASSES ? "positive" : "not negative", i + 1, x);
    }
}

static void changed(epi_actor *a, void *data, int param) {
    if (param == MASSES || param == RADII) check_bodies(a, param);
    if (param == RESTITUTION && epi_param_real(a, RESTITUTION) > 1)
        epi_fail(a, "the restitution is %g; it must lie between 0 (plastic) and 1 (elastic)",
                 epi_param_real(a, RESTITUTION));
}

static void setup(epi_actor *a, void *data) {
    epi_need_continuous(a);
    const int bodies = epi_width(a, X);
    if (!bodies || epi_width(a, V) != bodies || epi_fanout(a, IMPULSE) != bodies)
        epi_fail(a,
                 "x, v and impulse have %d, %d and %d channels; connect each to every body, from "
                 "left to right",
                 bodies, epi_width(a, V), epi_fanout(a, IMPULSE));
    for (int param = 0; param < EPI_COUNT(params); param++) changed(a, data, param);
}

static void start(epi_actor *a, void *data) {
    state *s = data;
    memset(s, 0, sizeof *s);
    /* The spare contact, right of the last body, never has an impulse. */
    epi_list_resize(a->cx, &s->contacts, (epi_shape)EPI_SHAPE(epi_contact, 0, 0), epi_width(a, X));
}

/* Looking at the bodies */

static double reading(const epi_actor *a, int port, int body) {
    const epi_value v = epi_in_at(a, port, body);
    return epi_is_present(v) ? epi_real(a->cx, v) : NAN;
}

static double reach(const epi_actor *a, int i) {
    return of_body(a, RADII, i) + of_body(a, RADII, i + 1);
}

static double gap(const epi_actor *a, int i) {
    return reading(a, X, i + 1) - reading(a, X, i) - reach(a, i);
}

static double closing(const epi_actor *a, int i) { return reading(a, V, i) - reading(a, V, i + 1); }

static double trigger_gap(const epi_actor *a) {
    return TRIGGER_GAP * epi_param_real(a, GAP_TOLERANCE);
}

static bool closes(const epi_actor *a, int i) {
    return closing(a, i) > epi_param_real(a, SPEED_TOLERANCE);
}

static bool meets(const epi_actor *a, int i) {
    return closes(a, i) && gap(a, i) <= trigger_gap(a) && !contacts_of(a->state)[i].passing;
}

/* Time comes in ticks, so whatever meets within one counts as simultaneous. */
static double slack(const epi_actor *a, int i) {
    return epi_param_real(a, GAP_TOLERANCE) + fabs(closing(a, i)) * a->run->resolution;
}

static epi_chain chain_of(const epi_actor *a) {
    const int bodies = epi_width(a, X);
    double *masses = EPI_NEW(a->cx, double, bodies), *velocities = EPI_NEW(a->cx, double, bodies);
    for (int i = 0; i < bodies; i++) {
        masses[i] = of_body(a, MASSES, i);
        velocities[i] = reading(a, V, i);
    }
    return (epi_chain){bodies - 1, contacts_of(a->state), masses, velocities};
}

/* Planning a microstep */

static bool should_warn(state *s) {
    const bool is_first = !s->has_warned;
    s->has_warned = true;
    return is_first;
}

static bool begin_cascade(epi_actor *a, state *s) {
    epi_contact *contacts = contacts_of(s);
    bool some_meet = false;
    s->has_passing = false;
    for (int i = 0; i < contact_count(a); i++) {
        contacts[i].passing = contacts[i].passing && closes(a, i);
        s->has_passing |= contacts[i].passing;
        some_meet |= meets(a, i);
    }
    for (int i = 0; some_meet && i < contact_count(a); i++)
        contacts[i].touching = gap(a, i) <= slack(a, i) && !contacts[i].passing;
    return some_meet;
}

static epi_ints closing_contacts(const epi_actor *a, const epi_chain *chain) {
    epi_ints found = {0};
    for (int i = 0; i < chain->count; i++)
        if (chain->contacts[i].touching && closes(a, i)) EPI_APPEND(a->cx, found, i);
    return found;
}

static int choose_contact(epi_actor *a, epi_ints due) {
    const char **labels = EPI_NEW(a->cx, const char *, due.count);
    for (int i = 0; i < due.count; i++)
        labels[i] = epi_format(a->cx, "%d-%d", due.items[i] + 1, due.items[i] + 2);
    return due.items[epi_choose(a, labels, due.count)];
}

static phase strike(epi_actor *a, const epi_chain *chain, epi_ints due) {
    const double e = epi_param_real(a, RESTITUTION);
    const policy how = (policy)epi_param_choice(a, POLICY);
    switch (how) {
    case LEFT: epi_chain_strike(chain, due.items[0], e); break;
    case RIGHT: epi_chain_strike(chain, due.items[due.count - 1], e); break;
    case ANY: epi_chain_strike(chain, choose_contact(a, due), e); break;
    case POISSON: epi_chain_compress(a->cx, chain); return COMPRESSION;
    case PARALLEL:
    case NEWTON:
        for (const int *i = due.items; i < due.items + due.count; i++)
            if (how == NEWTON || *i == 0 || chain->contacts[*i - 1].impulse == 0)
                epi_chain_strike(chain, *i, e);
    }
    return how == NEWTON ? SUPERPOSITION : IMPACT;
}

static phase let_pass(epi_actor *a, state *s, epi_ints due) {
    for (int i = 0; i < due.count; i++) contacts_of(s)[due.items[i]].passing = true;
    s->has_passing |= due.count > 0;
    if (due.count && should_warn(s))
        epi_warn(a->cx, a->site,
                 "at time %.9g the policy 'newton' leaves bodies %d and %d closing, so they pass "
                 "through each other",
                 epi_seconds(a, epi_now(a)), due.items[0] + 1, due.items[0] + 2);
    return NOTHING;
}

/* A contact whose hits go on and on, or that have only become too faint to count; or -1. */
static int endless_contact(const epi_actor *a, const epi_chain *chain, bool is_quiet) {
    /* Plastic impacts have the same limit in any order, so there is nothing to wait for. */
    const bool is_plastic = epi_param_real(a, RESTITUTION) == 0;
    const int most = is_plastic ? PLASTIC_HITS : epi_param_int(a, MOST_HITS);
    for (int i = 0; i < chain->count; i++) {
        const int hits = chain->contacts[i].hits;
        const bool is_endless = is_quiet ? hits >= ENDLESS_HITS && epi_closing_speed(chain, i) > 0
                                         : hits >= most && closes(a, i);
        if (is_endless) return i;
    }
    return -1;
}

static phase collapse(epi_actor *a, const epi_chain *chain, int culprit) {
    if (should_warn(a->state))
        epi_warn(a->cx, a->site,
                 "inelastic collapse at time %.9g: bodies %d and %d still close after %d impacts "
                 "in one instant, so all that press on each other take a common velocity",
                 epi_seconds(a, epi_now(a)), culprit + 1, culprit + 2,
                 chain->contacts[culprit].hits);
    for (int i = 0; i < chain->count; i++) chain->contacts[i].hits = 0;
    epi_chain_compress(a->cx, chain);
    return IMPACT;
}

static phase plan(epi_actor *a, state *s) {
    const epi_chain chain = chain_of(a);
    const double e = epi_param_real(a, RESTITUTION);
    if (s->phase == COMPRESSION && e > 0) {
        for (int i = 0; i < chain.count; i++) chain.contacts[i].impulse *= e;
        return IMPACT;
    }
    for (epi_contact *c = chain.contacts; c < chain.contacts + chain.count; c++) {
        c->hits += c->impulse != 0 && e < 1;
        c->impulse = 0;
    }
    const epi_ints due = closing_contacts(a, &chain);
    if (s->phase == SUPERPOSITION) return let_pass(a, s, due);
    const int culprit = endless_contact(a, &chain, !due.count);
    if (culprit >= 0) return collapse(a, &chain, culprit);
    return due.count ? strike(a, &chain, due) : NOTHING;
}

static void fire(epi_actor *a, void *data) {
    const epi_contact *contacts = contacts_of(data);
    for (int i = 0; i < epi_width(a, X); i++) {
        const double gained = i ? contacts[i - 1].impulse : 0, lost = contacts[i].impulse;
        epi_send_at(a, IMPULSE, i, gained == lost ? epi_absent() : epi_double(gained - lost));
    }
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    if (s->phase == NOTHING && !begin_cascade(a, s)) return;
    s->phase = plan(a, s);
    if (s->phase != NOTHING) {
        epi_request(a, epi_now(a));
        return;
    }
    for (epi_contact *c = contacts_of(s); c < contacts_of(s) + contact_count(a); c++) {
        c->hits = 0;
        c->touching = false;
    }
}

/* Finding the time of an impact */

static int guards(epi_actor *a, double *values) {
    for (int i = 0; values && i < contact_count(a); i++)
        values[i] =
            fmax(gap(a, i) - trigger_gap(a), epi_param_real(a, SPEED_TOLERANCE) - closing(a, i));
    return contact_count(a);
}

static bool objects(epi_actor *a, double *size) {
    const double taken = *size;
    for (int i = 0; i < contact_count(a); i++) {
        if (!meets(a, i) || gap(a, i) >= -2 * slack(a, i)) continue;
        const double late = (-gap(a, i) - slack(a, i)) / closing(a, i);
        if (late < taken) *size = fmin(*size, taken - late);
    }
    return *size < taken;
}

static epi_symbolic difference(epi_lowering *l, int port, int body, int other) {
    return epi_symbolic_binary(epi_lower_tape(l), EPI_SUBTRACT, epi_lower_in(l, port, body),
                               epi_lower_in(l, port, other));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    if (!epi_lower_is_second_pass(l)) return true;
    const state *s = a->state;
    epi_tape *tape = epi_lower_tape(l);
    epi_lower_assume(l, &s->has_passing, sizeof s->has_passing);
    for (int i = 0; i < contact_count(a); i++) {
        const epi_symbolic apart = epi_symbolic_binary(
            tape, EPI_SUBTRACT, difference(l, X, i + 1, i), epi_symbolic_real(tape, reach(a, i)));
        const epi_symbolic touches = epi_symbolic_binary(tape, EPI_LESS_EQUAL, apart,
                                                         epi_symbolic_real(tape, trigger_gap(a)));
        const epi_symbolic nears = epi_symbolic_binary(
            tape, EPI_GREATER, difference(l, V, i, i + 1), epi_lower_param(l, SPEED_TOLERANCE));
        epi_lower_alarm(l, epi_symbolic_select(tape, nears, touches, nears));
        const epi_symbolic velocities[] = {epi_lower_in(l, V, i), epi_lower_in(l, V, i + 1)};
        const epi_symbolic pushes[] = {epi_symbolic_real(tape, -1 / of_body(a, MASSES, i)),
                                       epi_symbolic_real(tape, 1 / of_body(a, MASSES, i + 1))};
        if (epi_param_choice(a, POLICY) != NEWTON)
            epi_lower_contact(l, apart, velocities, pushes, 2);
    }
    return !s->has_passing && !epi_param_varies(a, RADII) && !epi_param_varies(a, GAP_TOLERANCE);
}

static const epi_stepping stepping = {.guards = guards, .objects = objects};

const epi_class epi_contact_arbiter_class = {
    .name = "epicycle.ContactArbiter",
    .doc = "Watches bodies on a line, a channel each from left to right, and sends them the "
           "impulses of their impacts, in successive microsteps. When several touching pairs "
           "close at once, `policy` says what happens. `masses` and `radii` are arrays, or one "
           "number for all. An endless cascade ends as a plastic impact, with a warning.",
    .traits = EPI_NON_STRICT | EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .widths = "impulse = x",
    .state = EPI_SHAPE(state, 0, 1),
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .changed = changed,
    .lower = lower,
    .stepping = &stepping,
};
