/* Zeno points and chattering.
 *
 * Each actor's events are followed by their gap, which spans two events so that a pattern such as
 * down and up does not hide the trend. A mark is set whenever the gap has fallen to a third. Gaps
 * that fall geometrically give the limit from two marks, and slower ones from three, which
 * the three before must confirm. */
#include "kernel/support/zeno.h"

#include <stdlib.h>

enum { MARKS = 4, SHRINKAGE = 3, LEAST_SLOW_RUN = 20, MAX_WARNINGS = 5, MAX_NAMES = 6 };
/* Gaps this short, in ticks, are about to be lost in the time resolution. */
enum { FINEST_GAP = 400, GRACE = 10000 };
/* By default a limit is reported when it is this close, as a fraction of the approach. */
#define DEFAULT_WINDOW 1e-6
/* Events chatter if on average they are fewer ticks apart than STALLED_GAP, or fewer than SLOW_GAP
 * while more than TOO_MANY of them remain. Any that leave ENDLESS are worth a warning. A flurry
 * of impacts may pass, so unless time has stalled the pace must last for LASTING_BURSTS. */
enum { DEFAULT_MAX_CHATTER = 10000, STALLED_GAP = 100, SLOW_GAP = 10000, LASTING_BURSTS = 5 };
#define TOO_MANY 1e7
#define ENDLESS 1e9

typedef struct {
    epi_time time, gap;
} mark;

/* Events whose gaps have been falling. */
typedef struct {
    epi_time began, limit;
    mark marks[MARKS];    /* latest first */
    double guess, spread; /* the latest geometric limit, and the best agreement so far, in ticks */
    int32_t events, mark_count, agreements;
    bool is_reported, is_unresolved;
} approach;

typedef struct {
    epi_time times[2]; /* latest first */
    int32_t unit;
    int16_t seen;
    uint8_t is_scheduled;
    bool is_located : 1, may_go_on : 1; /* see epi_zeno_event */
    approach approach;
} source;

static source *source_at(const epi_zeno *zeno, int i) { return epi_list_at(&zeno->sources, i); }

static inline int *place_at(epi_zeno *zeno, epi_actor *director, int index) {
    if (index >= epi_list_count(&zeno->places))
        epi_list_resize(director->cx, &zeno->places, (epi_shape)EPI_SHAPE(int, 0, 0), index + 1);
    return epi_list_at(&zeno->places, index);
}

static inline source *source_in(epi_zeno *zeno, epi_actor *director, int index,
                                const epi_actor *actor) {
    int *place = place_at(zeno, director, index);
    if (!*place) {
        *place = epi_list_count(&zeno->sources) + 1;
        epi_list_resize(director->cx, &zeno->sources, (epi_shape)EPI_SHAPE(source, 0, 0), *place);
        source_at(zeno, *place - 1)->unit = actor->unit->index;
    }
    return source_at(zeno, *place - 1);
}

static inline source *source_of(epi_zeno *zeno, epi_actor *director, const epi_actor *actor,
                                bool is_scheduled) {
    const int offset = (int)(actor - director);
    const int latest = director->run->model->units.count + offset;
    if (!is_scheduled && latest < epi_list_count(&zeno->places)) {
        const int place = *place_at(zeno, director, latest);
        if (place && source_at(zeno, place - 1)->unit == actor - director->run->actors)
            return source_at(zeno, place - 1);
    }
    return source_in(zeno, director, offset, actor);
}

void epi_zeno_tell_apart(epi_zeno *zeno, epi_actor *director, const epi_actor *actor, int guard) {
    const int units = director->run->model->units.count, unit = actor->unit->index;
    source *s = source_in(zeno, director, 2 * units + guard, actor);
    /* The guards have been numbered anew. */
    if (s->unit != unit) *s = (source){.unit = unit};
    *place_at(zeno, director, units + unit - director->unit->index) =
        *place_at(zeno, director, 2 * units + guard);
}

/* Adds an actor to a list of names, unless it is there. Returns how many it then has. */
static int add_name(epi_text *names, const epi_actor *actor, int count) {
    if (count > MAX_NAMES) return count + 1;
    const char *name = epi_format(names->cx, "'%s'", epi_site_path(names->cx, actor->site));
    if (strstr(epi_text_chars(names), name)) return count;
    if (count < MAX_NAMES) epi_text_printf(names, "%s%s", count ? ", " : "", name);
    return count + 1;
}

/* "'a', 'b'": the actors that have had an event since a time. */
static const char *names_since(const epi_zeno *zeno, const epi_actor *director, epi_time since) {
    epi_text names = {.cx = director->cx};
    int count = 0;
    for (int i = 0; i < epi_list_count(&zeno->sources); i++) {
        const source *s = source_at(zeno, i);
        if (s->times[0] >= since && s->seen >= 2 && !s->is_scheduled)
            count = add_name(&names, &director->run->actors[s->unit], count);
    }
    if (count > MAX_NAMES) epi_text_printf(&names, " and %d more", count - MAX_NAMES);
    return epi_text_chars(&names);
}

static epi_time stop_time_of(const epi_actor *director) {
    const epi_time top = director->run->actors->inside->stop;
    return top < director->inside->stop ? top : director->inside->stop;
}

bool epi_zeno_ends_run(const epi_actor *director, bool is_located) {
    const epi_settings *settings = &director->run->settings;
    return settings->stop_at_zeno ||
           (!settings->old_defaults &&
            (is_located || director->unit->dialect != EPI_DIALECT_PTOLEMY));
}

static void report(epi_zeno *zeno, epi_actor *director, source *s) {
    epi_run *run = director->run;
    epi_text names = {.cx = director->cx};
    /* Those that share its events are part of the same report. */
    for (int i = 0, count = 0; i < epi_list_count(&zeno->sources); i++) {
        source *other = source_at(zeno, i);
        if (other->times[0] != s->times[1] && other->times[1] != s->times[1]) continue;
        if (other->approach.events < 2) continue;
        other->approach.is_reported = true;
        count = add_name(&names, &run->actors[other->unit], count);
    }
    if (run->settings.stop_at_zeno) run->actors->inside->stop = epi_global_now(director);
    if (!run->settings.stop_at_zeno && epi_zeno_ends_run(director, s->is_located))
        epi_fail(
            &run->actors[s->unit],
            "Zeno behaviour: the events of %s accumulate at time %.9g, and %s; add a mode that "
            "takes over there, or end the run there with --zeno stop",
            epi_text_chars(&names), epi_seconds(director, s->approach.limit),
            s->may_go_on || s->is_scheduled
                ? "neither sliding nor lasting contact gives a motion after it"
                : "only the solvers auto, dopri5, rk8pd, bdf, rk4 and euler can go on from there");
    if (zeno->warnings == MAX_WARNINGS) return;
    zeno->warnings++;
    epi_warn(director->cx, run->actors[s->unit].site,
             "Zeno behaviour: the events of %s accumulate at time %.9g; %s%s",
             epi_text_chars(&names), epi_seconds(director, s->approach.limit),
             run->settings.stop_at_zeno
                 ? "the run ends here"
                 : "what follows it is not meaningful, so add a mode that takes over (such as "
                   "rest), or end the run there with --zeno stop",
             zeno->warnings == MAX_WARNINGS ? " (later Zeno points are not reported)" : "");
}

static void guess_geometrically(approach *a, mark now, epi_time previous) {
    const mark base = a->marks[a->mark_count > 1];
    if (base.gap <= now.gap) return;
    const double left =
        (double)now.gap * (double)(now.time - base.time) / (double)(base.gap - now.gap);
    const double guess = (double)(now.time - a->began) + left, spread = fabs(guess - a->guess);
    a->guess = guess;
    /* The last two single gaps make a second guess, so that four events can be enough. */
    const double late = (double)(now.time - previous), early = (double)now.gap - late;
    const bool is_confirmed = a->events == 2 && left < 20 * late &&
                              fabs(late * late / (early - late) - left) < 0.02 * left;
    if (is_confirmed) {
        a->agreements = 2;
        a->spread = INFINITY;
    } else if (spread > 0.05 * late || left > 0x1p61) {
        return;
    }
    /* A limit that has been passed was not one. */
    if (!a->agreements++ || spread <= a->spread || a->limit < now.time) {
        a->spread = spread;
        a->limit = a->began + (epi_time)guess;
    }
}

/* What starts at rest is halfway between two events. If the gaps bear that out, three are enough.
 */
static void guess_from_rest(approach *a, mark now, epi_time previous, epi_time start) {
    const double late = (double)(now.time - previous), early = (double)now.gap - late;
    const double first = 2 * (double)(a->began - start);
    if (!(2 * late < early && fabs(late * first / (early * early) - 1) < 0.02)) return;
    a->agreements = 2;
    a->spread = INFINITY;
    a->limit = now.time + (epi_time)(late * late / (early - late));
}

/* Aitken's extrapolation from three marks: the ticks left after the first, or NaN if they do not
 * converge. */
static double left_after(const mark *marks) {
    const double late = (double)(marks[0].time - marks[1].time);
    const double early = (double)(marks[1].time - marks[2].time);
    return late > 0.95 * early ? NAN : late * late / (early - late);
}

/* Gaps that level off, as between a wall and a heavy body, make the limit recede. */
static bool guess_from_marks(approach *a) {
    if (a->events < LEAST_SLOW_RUN || a->mark_count < MARKS) return false;
    const double left = left_after(a->marks);
    const double expected =
        left_after(a->marks + 1) - (double)(a->marks[0].time - a->marks[1].time);
    if (!(fabs(left - expected) <= 0.25 * left)) return false;
    a->limit = a->marks[0].time + (epi_time)left;
    return true;
}

/* Gaps that fall geometrically keep in proportion to the time that is left. Only the last ones of a
 * true approach, which the solver blurs, may fail to. */
static bool is_belied(const approach *a, mark now) {
    return a->mark_count == 1 && a->agreements &&
           (double)(now.gap - FINEST_GAP) * (double)(a->limit - a->marks[0].time) >
               2 * (double)a->marks[0].gap * (double)(a->limit - now.time);
}

/* A solver that may go on is given until a little after the limit to begin to. */
static epi_time due_of(const source *s, const epi_actor *director) {
    const epi_time limit = s->approach.limit > s->times[0] ? s->approach.limit : s->times[0];
    return s->may_go_on && !director->run->settings.stop_at_zeno ? limit + GRACE
                                                                 : s->approach.limit;
}

static void await(epi_zeno *zeno, epi_time due) {
    if (!zeno->is_due || due < zeno->due) zeno->due = due;
    zeno->is_due = true;
}

/* Whether the next bounce may be below the tolerance. Its height goes with the square of its
 * length. Events that are located are lost only near the tolerance, and are trusted to be bounces
 * only while the latest gaps point at the limit too. */
static bool may_go_unseen(const source *s, epi_zeno_event event, mark now) {
    const approach *a = &s->approach;
    const double length = (double)(a->limit - a->began), left = (double)(a->limit - now.time);
    const double least = sqrt(event.tolerance) * length;
    if (!s->is_located) return fmin((double)now.gap, left) < 30 * least;
    const bool is_on_course = a->events == 1 || fabs(a->guess - length) < left / 2;
    return (double)now.gap < 3 * least || (left < 3 * least && is_on_course);
}

static void follow(epi_zeno *zeno, epi_actor *director, source *s, epi_zeno_event event, mark now) {
    approach *a = &s->approach;
    if (!a->mark_count || now.gap - a->marks[0].gap > a->marks[0].gap / 2 + FINEST_GAP) {
        memset(a, 0, sizeof *a);
        a->began = now.time - now.gap;
    }
    a->events += a->events < INT32_MAX;
    if (a->mark_count)
        guess_geometrically(a, now, s->times[1]);
    else
        guess_from_rest(a, now, s->times[1], director->inside->start);
    if (!a->mark_count || now.gap <= a->marks[0].gap / SHRINKAGE) {
        memmove(a->marks + 1, a->marks, (MARKS - 1) * sizeof *a->marks);
        a->marks[0] = now;
        a->mark_count++;
    }
    if (is_belied(a, now)) {
        a->agreements = 0;
        a->is_unresolved = false;
    }
    const bool is_geometric = a->agreements >= 2 && a->agreements >= a->events / 4;
    a->is_unresolved &= s->may_go_on && now.gap <= FINEST_GAP;
    if (a->is_reported || !(is_geometric || guess_from_marks(a))) return;

    const double length = (double)(a->limit - a->began), set = director->run->settings.zeno_window;
    const double window = set > 0 ? set / director->run->resolution : DEFAULT_WINDOW * length;
    /* Times on a grid can agree by chance on a limit that the latest gaps no longer point to. */
    const bool is_abandoned =
        is_geometric && fabs(a->guess - length) > 10 * window + 0.05 * (double)now.gap;
    const bool is_near = fabs((double)(a->limit - now.time)) <= window && !is_abandoned;
    const bool is_there = a->mark_count >= 2 && (now.gap <= FINEST_GAP || is_near);
    if (is_there && s->may_go_on && !director->run->settings.stop_at_zeno) {
        a->is_unresolved = true;
        await(zeno, due_of(s, director));
    } else if (is_there) {
        report(zeno, director, s);
    } else if (is_geometric && !event.is_scheduled && a->limit <= stop_time_of(director)) {
        a->is_unresolved =
            may_go_unseen(s, event, now) || epi_seconds(director, now.gap) < 10 * event.blind_time;
        await(zeno, due_of(s, director));
    }
}

int64_t epi_zeno_patience(const epi_run *run) {
    return run->settings.max_chatter > 0 ? run->settings.max_chatter : DEFAULT_MAX_CHATTER;
}

static double count_left(const epi_actor *director, epi_time now, double gap) {
    const epi_time stop = stop_time_of(director);
    return stop == EPI_NEVER ? TOO_MANY : (double)(stop - now) / gap;
}

bool epi_zeno_is_stalled(const epi_actor *director, epi_time now, double gap) {
    return gap < STALLED_GAP || (gap < SLOW_GAP && count_left(director, now, gap) >= TOO_MANY);
}

bool epi_zeno_is_hopeless(const epi_actor *director, epi_time now, double gap) {
    if (stop_time_of(director) == EPI_NEVER) return gap < 2;
    return gap < STALLED_GAP && count_left(director, now, gap) >= ENDLESS;
}

static void check_pace(epi_zeno *zeno, epi_actor *director, source *s, epi_zeno_event event) {
    const int64_t most = epi_zeno_patience(director->run);
    if (zeno->burst && event.time == zeno->latest) return;
    zeno->latest = event.time;
    if (!zeno->burst++) zeno->burst_start = event.time;
    if (zeno->burst <= most) return;
    zeno->burst = 0;

    const epi_time elapsed = event.time - zeno->burst_start;
    const double gap = (double)elapsed / (double)most;
    const double left = count_left(director, event.time, gap);
    const bool stalls = epi_zeno_is_stalled(director, event.time, gap);
    if (!stalls && left < ENDLESS) {
        zeno->slow_bursts = 0;
        return;
    }
    if (zeno->slow_bursts < LASTING_BURSTS) zeno->slow_bursts++;
    if (gap >= STALLED_GAP && zeno->slow_bursts < LASTING_BURSTS) return;
    if (!stalls && zeno->has_warned_of_pace) return;
    if (stalls && s->approach.is_unresolved && !s->approach.is_reported) report(zeno, director, s);
    /* Gaps that fall slowly can bring a run to a crawl well before their limit is near. */
    if (!s->approach.is_reported && guess_from_marks(&s->approach) &&
        s->approach.limit > event.time) {
        report(zeno, director, s);
        if (director->run->settings.stop_at_zeno) return;
    }
    const char *text = epi_format(director->cx,
                                  "chattering: the guards of %s have switched %lld times in %.3g "
                                  "s, and %s; " EPI_CHATTER_ADVICE,
                                  names_since(zeno, director, event.time - elapsed / 100),
                                  (long long)most, epi_seconds(director, elapsed),
                                  event.may_go_on ? "no sliding motion fits"
                                                  : "this solver cannot slide, as auto can");
    if (stalls) epi_fail(event.actor, "%s; if this is meant, raise --max-chatter", text);
    epi_warn(director->cx, event.actor->site, "%s; at this pace the run needs %.1g more events",
             text, left);
    zeno->has_warned_of_pace = true;
}

void epi_zeno_note(epi_zeno *zeno, epi_actor *director, epi_zeno_event event) {
    source *s = source_of(zeno, director, event.actor, event.is_scheduled);
    if (s->seen && event.time <= s->times[0]) return;
    const mark now = {event.time, event.time - s->times[1]};
    s->times[1] = s->times[0];
    s->times[0] = event.time;
    s->is_scheduled = event.is_scheduled;
    s->is_located = event.blind_time == 0 && !event.is_scheduled;
    s->may_go_on = event.may_go_on && !event.is_scheduled;
    if (s->seen < 2)
        s->seen++;
    else
        follow(zeno, director, s, event, now);
    if (!event.is_scheduled) check_pace(zeno, director, s, event);
}

void epi_zeno_note_scheduled(epi_zeno *zeno, epi_actor *director, const epi_actor *actor,
                             epi_time t) {
    source *s = source_of(zeno, director, actor, true);
    approach *a = &s->approach;
    const epi_time gain = t - s->times[1] - a->marks[0].gap;
    if (!s->is_scheduled || a->mark_count != 1 || a->agreements || t <= s->times[0] || gain < -1 ||
        gain > 1 || a->marks[0].gap <= FINEST_GAP) {
        epi_zeno_note(zeno, director, (epi_zeno_event){actor, t, true});
        return;
    }
    s->times[1] = s->times[0];
    s->times[0] = t;
    a->events += a->events < INT32_MAX;
}

void epi_zeno_review(epi_zeno *zeno, epi_actor *director, epi_time now, int moving,
                     bool (*has_escaped)(const epi_actor *director, const epi_actor *a)) {
    if (moving > zeno->moving) zeno->moving = moving;
    if (now < zeno->due) return;
    zeno->is_due = false;
    for (int i = 0; i < epi_list_count(&zeno->sources); i++) {
        source *s = source_at(zeno, i);
        approach *a = &s->approach;
        if (a->is_reported || !a->is_unresolved) continue;
        if (due_of(s, director) > now) {
            await(zeno, due_of(s, director));
        } else if (moving == zeno->moving &&
                   (!s->may_go_on || director->run->settings.stop_at_zeno ||
                    has_escaped(director, &director->run->actors[s->unit]))) {
            report(zeno, director, s);
        } else {
            a->is_unresolved = false;
        }
    }
    if (!zeno->is_due) zeno->moving = 0;
}

static bool is_at_limit(const source *s, const epi_actor *director) {
    return s->approach.limit && llabs(s->approach.limit - director->inside->now.time) <= GRACE;
}

void epi_zeno_conclude(epi_zeno *zeno, epi_actor *director) {
    for (int i = 0; i < epi_list_count(&zeno->sources); i++) {
        source *s = source_at(zeno, i);
        const approach *a = &s->approach;
        const bool is_awaited =
            a->is_unresolved || (a->limit && director->run->settings.stop_at_zeno);
        if (!a->is_reported && (is_at_limit(s, director) || (zeno->is_due && is_awaited)))
            report(zeno, director, s);
    }
}

void epi_zeno_resolve(epi_zeno *zeno, const epi_actor *director) {
    for (int i = 0; i < epi_list_count(&zeno->sources); i++) {
        source *s = source_at(zeno, i);
        s->approach.is_unresolved = false;
        /* The phase may prove not to last. */
        if (is_at_limit(s, director)) continue;
        s->seen = 0;
        memset(&s->approach, 0, sizeof s->approach);
    }
    zeno->is_due = false;
    zeno->burst = zeno->moving = zeno->slow_bursts = 0;
}
