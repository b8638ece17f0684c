/* Inelastic collapse: impacts without end in one instant, whose limit is that of a plastic one. */
#include "kernel/nonsmooth/internal.h"

/* Some impacts of a burst are endless if what they change in a window has fallen to this part. */
#define FADED 1e-7
/* All are taken to be if that happens again and again; or if it has fallen to this part, and the
 * burst is so long in iterations times contacts. */
#define FADING 0.05
enum { MOST_FADINGS = 3, LONG_BURST = 20000 };

static bool is_immediate(const epi_constraint *c) { return c->impact && !c->impact->is_impulse; }

static void complete_collapse(epi_nonsmooth *n, epi_constraints *set, double speed) {
    epi_constraints_join(n, set);
    const epi_drifts l = epi_drifts_new(n, set);
    double *p = EPI_NEW(n->cx, double, 3 * l.count), *most = p + l.count, *slack = most + l.count;
    for (int k = 0; k < l.count; k++) l.z[k] = 0;
    epi_drifts_update(n, set, &l);
    for (int k = 0; k < l.count; k++) {
        const epi_gradient of_phi = epi_term_gradient(n, set->all.items[k].phi);
        slack[k] = 16 * epi_rounding_of(n, &of_phi) + 1e-11 * speed;
        l.a[k] = epi_term_value(n, set->all.items[k].phi) - 2 * slack[k];
        most[k] = INFINITY;
    }
    if (epi_solve_box(n->cx, &(epi_box_problem){(int)l.count, l.w, l.a, most, slack}, p))
        epi_apply_impulses(n, set, &l, p);
}

/* The most that a state has changed in the window, which begins anew. */
static double end_window(const epi_nonsmooth *n, const epi_situation *now) {
    epi_list *window = &now->memory->window;
    const bool has_begun =
        now->memory->burst > EPI_WINDOW && epi_list_count(window) == n->free->states.count;
    epi_list_resize(n->cx, window, (epi_shape)EPI_SHAPE(double, 0, 0), n->free->states.count);
    double change = 0, *x = (double *)window->items;
    for (int i = 0; i < n->free->states.count; i++) {
        change = fmax(change, fabs(now->x[i] - x[i]));
        x[i] = now->x[i];
    }
    return has_begun ? change : NAN;
}

bool epi_review_burst(epi_nonsmooth *n, const epi_situation *now) {
    epi_nonsmooth_memory *m = now->memory;
    const double change = end_window(n, now);
    if (m->burst == EPI_WINDOW) m->fadings = 0;
    m->change = m->burst == EPI_WINDOW ? 0 : fmax(m->change, change);
    const int64_t count = n->free->impacts.count + epi_list_count(&m->resets);
    const bool is_long = m->burst * count >= LONG_BURST && m->burst >= 4 * count;
    const bool takes_all = is_long && (m->fadings || change <= FADING * m->change);
    const bool has_doubled = m->burst > EPI_WINDOW && !(m->burst & (m->burst - 1));
    if (!takes_all && !has_doubled && !(change <= FADED * m->change)) return false;

    epi_nonsmooth_begin(n, now);
    epi_constraints touching = {0}, set = {0};
    epi_add_touching(n, &touching, true, m->change + 1e-300);
    double approach = 0, fastest = 0;
    for (int k = 0; k < touching.all.count; k++)
        fastest = fmax(fastest, fabs(epi_term_value(n, touching.all.items[k].phi)));
    for (const epi_constraint *c = touching.all.items; c < END(touching.all); c++) {
        const epi_standing s = epi_standing_of(n, c);
        /* An impulse that is on its way would still arrive. */
        if (c->phase.order == 1 || (now->is_discrete && !is_immediate(c))) continue;
        if (!takes_all && m->fadings < MOST_FADINGS && fabs(s.phi) > fmax(s.slow, FADED * fastest))
            continue;
        EPI_APPEND(n->cx, set.all, *c);
        approach = fmax(approach, -s.phi);
    }
    if (set.all.count < 2 || approach == 0) return false;
    complete_collapse(n, &set, approach);
    m->fadings++;
    return true;
}
