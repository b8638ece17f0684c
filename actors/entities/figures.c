/* A block's statistics. Each is an output, sent when it changes, and a line of the summary. */
#include "actors/entities/block.h"
#include "kernel/director.h"

typedef enum {
    ARRIVALS,
    DEPARTURES,
    LOSSES,
    TIMEOUTS,
    PREEMPTIONS,
    COUNT,
    LENGTH,
    IN_USE,
    MAX_LENGTH, /* the last that is a count */
    MEAN_LENGTH,
    UTILISATION,
    THROUGHPUT,
    LOSS_SHARE,
    MEAN_WAIT,
    MEAN_AGE,
    MEAN_ELAPSED,
    FIGURES
} figure;

static const char *const names[FIGURES] = {
    "arrivals",  "departures", "losses",    "timeouts",    "preemptions", "count",
    "length",    "inUse",      "maxLength", "meanLength",  "utilisation", "throughput",
    "lossShare", "meanWait",   "meanAge",   "meanElapsed",
};

static figure figure_at(const epi_class *def, int port) {
    int f = 0;
    while (f < FIGURES && !epi_same(def->ports[port].name, names[f])) f++;
    return (figure)f;
}

void epi_block_watch(epi_ctx *cx, const epi_unit *unit, epi_block_plan *plan) {
    plan->time_port = -1;
    plan->has_loss_share = epi_unit_port(unit, names[LOSS_SHARE]) >= 0;
    plan->has_wait = epi_unit_port(unit, names[MEAN_WAIT]) >= 0;
    plan->watched = EPI_NEW(cx, struct epi_watched, unit->def->port_count);
    for (int port = 0; port < unit->def->port_count; port++) {
        if (!unit->ports[port].senders) continue;
        const char *name = unit->def->ports[port].name;
        if (epi_same(name, "wait") || epi_same(name, "age") || epi_same(name, "elapsed"))
            plan->time_port = port;
        const figure f = figure_at(unit->def, port);
        if (f < FIGURES) plan->watched[plan->watched_count++] = (struct epi_watched){port, (int)f};
    }
}

static double throughput(const epi_actor *a, const epi_block *b, epi_time now) {
    const bool holds = !epi_class_of_block(a)->passes && epi_plan_of_block(a)->paths->count;
    const int64_t count = holds ? b->left[EPI_ONWARD] : b->arrivals;
    return now > b->began ? (double)count / epi_seconds(a, now - b->began) : 0;
}

static double utilisation(const epi_actor *a, const epi_block *b, epi_time now) {
    const double capacity = epi_param_real(a, epi_class_of_block(a)->capacity);
    return capacity > 0 ? epi_gauge_mean(b->busy, b->began, now) / capacity : 0;
}

static double value_of(const epi_actor *a, const epi_block *b, figure f, epi_time now) {
    switch (f) {
    case ARRIVALS: return (double)b->arrivals;
    case DEPARTURES: return (double)b->left[EPI_ONWARD];
    case LOSSES: return (double)(b->left[EPI_LOST] + b->left[EPI_EARLY]);
    case TIMEOUTS: return (double)b->left[EPI_EARLY];
    case PREEMPTIONS: return (double)b->preemptions;
    case COUNT: return (double)b->turn;
    case LENGTH: return (double)b->length.level;
    case IN_USE: return (double)b->busy.level;
    case MAX_LENGTH: return fmax((double)b->length.peak, (double)b->length.level);
    case MEAN_LENGTH: return epi_gauge_mean(b->length, b->began, now);
    case UTILISATION: return utilisation(a, b, now);
    case THROUGHPUT: return throughput(a, b, now);
    case LOSS_SHARE: return epi_tally_mean(&b->losses);
    default: return epi_tally_mean(&b->times);
    }
}

void epi_block_publish(epi_actor *a, epi_block *b) {
    const epi_block_plan *plan = a->plan;
    for (int i = 0; i < plan->watched_count; i++) {
        const figure f = (figure)plan->watched[i].figure;
        const double x = value_of(a, b, f, epi_now(a));
        const epi_value v = f <= MAX_LENGTH ? epi_int((int32_t)fmin(x, INT32_MAX)) : epi_double(x);
        if (epi_identical(*epi_list_token(&b->published, i), v)) continue;
        *epi_list_token(&b->published, i) = v;
        epi_send(a, plan->watched[i].port, v);
    }
}

/* The clock of a director inside another stands at its last firing. */
static epi_time end_time(const epi_actor *a) {
    const epi_actor *director = a->parent;
    if (!director->parent || epi_domain_of(director) == EPI_DOMAIN_MODAL) return epi_now(a);
    return epi_local_time(director, end_time(director));
}

/* The block that this one waits for, if nothing else can make room in it. */
static const epi_actor *awaited(const epi_actor *a) {
    const epi_block *b = a->state;
    const bool is_stuck =
        b->ready[EPI_ONWARD] && b->blocker > 0 && !b->kept.count && b->due == EPI_NEVER;
    return is_stuck ? &a->run->actors[b->blocker] : NULL;
}

/* The first block of a circle speaks for it. */
static void warn_of_deadlock(const epi_actor *a) {
    const epi_actor *at = awaited(a);
    for (int i = 0; at && at > a && i < a->parent->child_count; i++) at = awaited(at);
    if (at != a) return;
    epi_text circle = {.cx = a->cx};
    do {
        at = awaited(at);
        epi_text_printf(&circle, " -> %s", at->site->name);
    } while (at != a);
    epi_warn(a->cx, a->site,
             "deadlock: full blocks wait for each other (%s%s); give the loop more room, or let a "
             "queue in it lose entities",
             a->site->name, epi_text_chars(&circle));
}

void epi_block_report(epi_actor *a, void *state) {
    const epi_block *b = state;
    warn_of_deadlock(a);
    const epi_observer *observer = &a->run->observer;
    for (int port = 0; observer->statistic && port < a->def->port_count; port++) {
        const figure f = figure_at(a->def, port);
        if (f == FIGURES) continue;
        observer->statistic(observer->user, a->unit->node, names[f],
                            value_of(a, b, f, end_time(a)));
        if (f < LOSS_SHARE) continue;
        const double margin = epi_tally_margin(f == LOSS_SHARE ? &b->losses : &b->times);
        if (margin > 0)
            observer->statistic(observer->user, a->unit->node,
                                epi_format(a->cx, "%s.ci95", names[f]), margin);
    }
}
