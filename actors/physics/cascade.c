/* Which impacts the next microstep has, by an arbiter's policy. */
#include "actors/physics/arbiter.h"

typedef enum { LEFT, RIGHT, ANY, PARALLEL, POISSON, NEWTON, HERTZ } policy;

/* Once a pair has had so many hits, the rest of a cascade is sent as one sum. */
enum { SHOWN_HITS = 8 };
/* A pair that still closes after so many hits, however slowly, would never have finished. */
enum { ENDLESS_HITS = 4, PLASTIC_HITS = 2 };

/* Spheres of one material are as stiff as the root of their reduced radius. Points are all alike.
 */
static void find_stiffnesses(const epi_actor *a, const epi_cluster *c) {
    bool has_point = false;
    for (epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        t->stiffness = 1 / sqrt(1 / radius_of(a, t->bodies[0]) + 1 / radius_of(a, t->bodies[1]));
        has_point |= t->stiffness == 0;
    }
    for (int i = 0; has_point && i < c->count; i++) c->touches[i].stiffness = 1;
}

static epi_cluster all_touching(const epi_actor *a) {
    const epi_scene *scene = epi_scene_of(a);
    const contact *contacts = contacts_of(a->state);
    double *mobilities = EPI_NEW(a->cx, double, scene->bodies + scene->walls);
    for (int i = 0; i < scene->bodies; i++)
        mobilities[i] = 1 / epi_scene_property(&(epi_viewer){a}, EPI_MASSES, i).value;
    int count = 0;
    for (int i = 0; i < contact_count(a); i++) count += contacts[i].touching;
    epi_cluster c = {0, scene->bodies + scene->walls, EPI_NEW(a->cx, epi_touch, count), mobilities};
    for (int i = 0; i < contact_count(a); i++) {
        if (!contacts[i].touching) continue;
        const epi_measures m = measure(a, i);
        const epi_pair pair = pair_of(a, i);
        c.touches[c.count++] = (epi_touch){i,
                                           {pair.bodies[0], pair.bodies[1]},
                                           {m.normal[0].value, m.normal[1].value},
                                           epi_scene_restitution(a, pair),
                                           .closing = m.closing.value};
    }
    return c;
}

static bool should_warn(state *s) {
    const bool is_first = !s->has_warned;
    s->has_warned = true;
    return is_first;
}

static bool begin_cascade(epi_actor *a, state *s) {
    contact *contacts = contacts_of(s);
    bool some_meet = false;
    s->has_passing = false;
    for (int i = 0; i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        contacts[i].passing = contacts[i].passing && closes(a, m.closing.value);
        s->has_passing |= contacts[i].passing;
        some_meet |= meets(a, i, &m);
    }
    for (int i = 0; some_meet && i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        contacts[i].touching = m.gap.value <= slack(a, &m) && !contacts[i].passing;
    }
    return some_meet;
}

static void take_impulses(state *s, const epi_cluster *c) {
    epi_vector *kicks = epi_list_at(&s->kicks, 0);
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        contacts_of(s)[t->contact].impulse = t->impulse;
        for (int side = 0; side < 2; side++)
            for (int axis = 0; axis < EPI_MOST_AXES && c->mobilities[t->bodies[side]] > 0; axis++)
                kicks[t->bodies[side]][axis] += (side ? t->impulse : -t->impulse) * t->normal[axis];
    }
}

static epi_ints closing_touches(const epi_actor *a, const epi_cluster *c) {
    epi_ints found = {0};
    for (int i = 0; i < c->count; i++)
        if (closes(a, c->touches[i].closing)) EPI_APPEND(a->cx, found, i);
    return found;
}

static int choose_touch(epi_actor *a, const epi_cluster *c, epi_ints due) {
    const char **labels = EPI_NEW(a->cx, const char *, due.count);
    for (int i = 0; i < due.count; i++)
        labels[i] = epi_scene_label(a, pair_of(a, c->touches[due.items[i]].contact));
    return due.items[epi_choose(a, labels, due.count)];
}

static bool is_plastic(const epi_cluster *c) {
    for (int i = 0; i < c->count; i++)
        if (c->touches[i].restitution > 0) return false;
    return true;
}

static void ring(epi_actor *a, const epi_cluster *c) {
    find_stiffnesses(a, c);
    if (c->count == 1)
        epi_cluster_strike(c, c->touches);
    else if (is_plastic(c))
        epi_cluster_compress(a->cx, c);
    else if (!epi_cluster_ring(a->cx, c, epi_param_real(a, EPI_SPEED_TOLERANCE)))
        epi_fail(a, "the impact of %s never ends: they are wedged in, and lose too little energy",
                 epi_scene_name(a, pair_of(a, c->touches->contact)));
}

static void strike_apart(epi_actor *a, const epi_cluster *c, epi_ints due) {
    bool *is_struck = EPI_NEW(a->cx, bool, c->bodies);
    for (const int *i = due.items; i < due.items + due.count; i++) {
        const int *bodies = c->touches[*i].bodies;
        if (is_struck[bodies[0]] || is_struck[bodies[1]]) continue;
        epi_cluster_strike(c, &c->touches[*i]);
        for (int side = 0; side < 2; side++)
            is_struck[bodies[side]] = c->mobilities[bodies[side]] > 0;
    }
}

static phase strike_groups(epi_actor *a, const epi_clusters *groups, policy how) {
    for (const epi_cluster *c = groups->items; c < groups->items + groups->count; c++) {
        if (!closing_touches(a, c).count) continue;
        if (how == HERTZ)
            ring(a, c);
        else
            epi_cluster_compress(a->cx, c);
        take_impulses(a->state, c);
    }
    return how == HERTZ ? IMPACT : COMPRESSION;
}

static bool finish_cascade(epi_actor *a, const epi_cluster *c, policy how) {
    bool is_long = false;
    for (int i = 0; i < c->count; i++) is_long |= c->touches[i].hits >= SHOWN_HITS;
    if (!is_long || (how != LEFT && how != RIGHT && how != PARALLEL)) return false;
    epi_cluster_cascade(a->cx, c,
                        how == LEFT    ? EPI_FIRST_NEXT
                        : how == RIGHT ? EPI_LAST_NEXT
                                       : EPI_IN_ROUNDS,
                        epi_param_real(a, EPI_SPEED_TOLERANCE), epi_param_int(a, EPI_MOST_HITS));
    take_impulses(a->state, c);
    /* The next commit counts the last hit. */
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++)
        contacts_of(a->state)[t->contact].hits = t->hits - (t->impulse != 0 && t->restitution < 1);
    return true;
}

static phase strike(epi_actor *a, const epi_cluster *c, epi_ints due) {
    const policy how = (policy)epi_param_choice(a, EPI_POLICY);
    if (finish_cascade(a, c, how)) return IMPACT;
    switch (how) {
    case LEFT: epi_cluster_strike(c, &c->touches[due.items[0]]); break;
    case RIGHT: epi_cluster_strike(c, &c->touches[due.items[due.count - 1]]); break;
    case ANY: epi_cluster_strike(c, &c->touches[choose_touch(a, c, due)]); break;
    case PARALLEL: strike_apart(a, c, due); break;
    case NEWTON:
        for (int i = 0; i < due.count; i++) epi_cluster_strike(c, &c->touches[due.items[i]]);
        break;
    case POISSON:
    case HERTZ: {
        const epi_clusters groups = epi_cluster_split(a->cx, c);
        return strike_groups(a, &groups, how);
    }
    }
    take_impulses(a->state, c);
    return how == NEWTON ? SUPERPOSITION : IMPACT;
}

/* Returns false if nothing rebounds. */
static bool expand(epi_actor *a, const epi_cluster *all) {
    const epi_clusters groups = epi_cluster_split(a->cx, all);
    bool rebounds = false;
    for (const epi_cluster *c = groups.items; c < groups.items + groups.count; c++) {
        for (epi_touch *t = c->touches; t < c->touches + c->count; t++)
            t->impulse = contacts_of(a->state)[t->contact].impulse;
        if (is_plastic(c)) continue;
        epi_cluster_expand(a->cx, c);
        take_impulses(a->state, c);
        for (int i = 0; i < c->count; i++) rebounds |= c->touches[i].impulse != 0;
    }
    return rebounds;
}

static phase let_pass(epi_actor *a, state *s, const epi_cluster *c, epi_ints due) {
    for (int i = 0; i < due.count; i++)
        contacts_of(s)[c->touches[due.items[i]].contact].passing = true;
    s->has_passing |= due.count > 0;
    if (due.count && should_warn(s))
        epi_warn(a->cx, a->site,
                 "at time %.9g the policy 'newton' leaves %s closing, so they pass through each "
                 "other",
                 epi_seconds(a, epi_now(a)),
                 epi_scene_name(a, pair_of(a, c->touches[due.items[0]].contact)));
    return NOTHING;
}

/* A touch whose hits go on and on, or have only become too faint to count; or NULL. */
static const epi_touch *endless_touch(const epi_actor *a, const epi_cluster *c, bool is_quiet) {
    /* On a line plastic impacts have the same limit in any order, so there is nothing to wait for.
     */
    const bool is_settled = epi_scene_of(a)->axes == 1 && is_plastic(c);
    const int most = is_settled ? PLASTIC_HITS : epi_param_int(a, EPI_MOST_HITS);
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        const int hits = t->hits;
        if (is_quiet ? hits >= ENDLESS_HITS && t->closing > 0
                     : hits >= most && closes(a, t->closing))
            return t;
    }
    return NULL;
}

/* Only those bodies that act on the culprit take part. */
static phase collapse(epi_actor *a, state *s, const epi_cluster *all, int culprit) {
    if (should_warn(s))
        epi_warn(a->cx, a->site,
                 "inelastic collapse at time %.9g: %s still close after %d impacts in one instant, "
                 "so a plastic impact ends it",
                 epi_seconds(a, epi_now(a)), epi_scene_name(a, pair_of(a, culprit)),
                 contacts_of(s)[culprit].hits);
    const epi_clusters groups = epi_cluster_split(a->cx, all);
    for (const epi_cluster *c = groups.items; c < groups.items + groups.count; c++) {
        bool has_culprit = false;
        for (int i = 0; i < c->count; i++) has_culprit |= c->touches[i].contact == culprit;
        if (!has_culprit) continue;
        for (int i = 0; i < c->count; i++) contacts_of(s)[c->touches[i].contact].hits = 0;
        epi_cluster_compress(a->cx, c);
        take_impulses(s, c);
    }
    return IMPACT;
}

static phase plan(epi_actor *a, state *s) {
    const epi_cluster c = all_touching(a);
    memset(epi_list_at(&s->kicks, 0), 0, (size_t)epi_scene_of(a)->bodies * sizeof(epi_vector));
    if (s->phase == COMPRESSION && expand(a, &c)) return IMPACT;
    for (epi_touch *t = c.touches; t < c.touches + c.count; t++) {
        contact *own = &contacts_of(s)[t->contact];
        t->hits = own->hits += own->impulse != 0 && t->restitution < 1;
        own->impulse = 0;
    }
    const epi_ints due = closing_touches(a, &c);
    if (s->phase == SUPERPOSITION) return let_pass(a, s, &c, due);
    const epi_touch *culprit = endless_touch(a, &c, !due.count);
    if (culprit) return collapse(a, s, &c, culprit->contact);
    return due.count ? strike(a, &c, due) : NOTHING;
}

void epi_arbiter_plan(epi_actor *a, state *s) {
    if (s->phase == NOTHING && !begin_cascade(a, s)) return;
    s->phase = plan(a, s);
    if (s->phase != NOTHING) return;
    for (contact *c = contacts_of(s); c < contacts_of(s) + contact_count(a); c++)
        *c = (contact){.passing = c->passing};
}
