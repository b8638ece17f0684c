/* Event location by bounding guards.
 *
 * One pass of interval arithmetic over the whole step clears the guards that are far from zero.
 * Each of the others is followed from left to right with Taylor models: a stretch is passed over
 * only when its bound keeps to the guard's side, and is otherwise narrowed, down to one tick. */
#include "kernel/ode/events.h"

#include "kernel/tape/graph.h"
#include "kernel/tape/updater.h"

#include <float.h>

/* After so many bounds on one guard, the step ends where they have got to. If that is less than one
 * part in LEAST_PROGRESS of it, bounds do not work on this guard, and it is sampled. */
enum { MAX_BOUNDS = 4000, LEAST_PROGRESS = 1000, BLIND_SAMPLES = 256 };
enum { NEWTON_STEPS = 6, FIRST_FINE_STRETCH = 64 /* ticks */ };
#define LOST_IN_RANGE 1e-11

typedef struct {
    epi_watch_list *watch;
    const epi_ode_step *step;
    epi_time start, span;
    double resolution;
    epi_guard *guard;
    int index;  /* of that guard */
    int bounds; /* made so far for this guard */
    epi_event_search found;
    /* A guard that is linear in the states is one polynomial over the step, and needs no tape. */
    bool is_linear;
    epi_enclosure *whole, *part;
    /* It starts so near zero that the rounding of a bound on the whole step could hide a bounce. So
     * it is bounded on short stretches first. */
    bool is_fine;
} search;

static int place_of(const epi_watch_list *watch, epi_term term) {
    return epi_tape_register(watch->tape, term);
}

void epi_watch_reserve(epi_ctx *cx, epi_watch_list *watch) {
    if (watch->ranges) return;
    watch->ranges = EPI_NEW(cx, epi_interval, epi_tape_size(watch->tape));
    watch->enclosures = EPI_NEW(cx, epi_enclosure, epi_tape_size(watch->tape));
}

void epi_watch_prepare(epi_ctx *cx, epi_watch_list *watch) {
    epi_ints terms = {0};
    watch->most_bounds = MAX_BOUNDS;
    watch->places = EPI_NEW(cx, int, watch->guards.count);
    watch->reached = EPI_NEW(cx, int, watch->guards.count + 1);
    watch->starts = EPI_NEW(cx, double, watch->guards.count);
    for (int i = 0; i < watch->guards.count; i++) {
        epi_guard *guard = &watch->guards.items[i];
        watch->places[i] = place_of(watch, guard->term);
        if (guard->needed) guard->is_needed = watch->registers + place_of(watch, guard->needed);
        EPI_APPEND(cx, terms, guard->term);
    }
    if (!terms.count) return;
    watch->all = epi_tape_moving_program(watch->tape, terms.items, terms.count);
    epi_watch_reserve(cx, watch);
    for (int i = 0; i < watch->all->leaf_count; i++) {
        const epi_tape_node *leaf = epi_tape_at(watch->tape, watch->all->leaves[i]);
        const int place = place_of(watch, watch->all->leaves[i]);
        watch->ranges[place] = (epi_interval){leaf->value, leaf->value};
        if (!leaf->varies && leaf->op != EPI_OP_CONSTANT) EPI_APPEND(cx, watch->held, place);
    }
}

static unsigned sides_in(epi_interval range) {
    return (range.low < 0 ? EPI_BELOW : 0) | (range.high > 0 ? EPI_ABOVE : 0) |
           (range.low <= 0 && range.high >= 0 ? EPI_ON : 0);
}

static unsigned quiet_sides(const epi_guard *guard, unsigned side) {
    return guard->from ? side : epi_switch_sides(guard->op, side);
}

static bool is_state(const search *s, int place) { return place <= s->step->ode->n; }

/* Each power of s lies between 0 and 1. A state whose first term outweighs the rest never goes back
 * past its start, where it may have just left a guard. */
EPI_INLINE void bound_states(const epi_ode_step *step, int degree, epi_interval *ranges) {
    const double *dense = step->dense;
    const ptrdiff_t stride = step->ode->stride;
    for (int i = 0; i < stride; i += EPI_LANES) {
        epi_lanes sum = {0}, size = {0};
#pragma GCC unroll 4
        for (int k = 1; k <= degree; k++) {
            const epi_lanes c = EPI_LANES_AT(dense + k * stride + i);
            sum += c;
            size += EPI_LANES_ABS(c);
        }
        const epi_lanes slope = EPI_LANES_AT(dense + stride + i);
        const epi_lane_bits may_fall = ~(2 * slope > size), may_rise = ~(2 * slope < -size);
        const epi_lanes low =
            EPI_LANES_AT(dense + i) + (epi_lanes)(may_fall & (epi_lane_bits)((sum - size) / 2));
        const epi_lanes high =
            EPI_LANES_AT(dense + i) + (epi_lanes)(may_rise & (epi_lane_bits)((sum + size) / 2));
        EPI_LANES_AT(ranges + i) = (epi_lanes){low[0], high[0], low[1], high[1]};
        EPI_LANES_AT(ranges + i + 2) = (epi_lanes){low[2], high[2], low[3], high[3]};
    }
}

EPI_INLINE void bound_all(epi_watch_list *watch, const epi_ode_step *step) {
    if (step->degree == EPI_USUAL_DEGREE)
        bound_states(step, EPI_USUAL_DEGREE, watch->ranges + 1);
    else
        bound_states(step, step->degree, watch->ranges + 1);
    for (int i = 0; i < watch->held.count; i++) {
        const int place = watch->held.items[i];
        watch->ranges[place] = (epi_interval){watch->registers[place], watch->registers[place]};
    }
    watch->ranges[watch->time_place] = (epi_interval){step->t0, step->t1};
    if (watch->all->length) epi_program_ranges(watch->all, watch->ranges);
}

static unsigned side_at(const search *s, epi_time t) {
    const epi_program *cone = s->guard->cone;
    double *registers = s->watch->registers;
    for (int i = 0; i < cone->leaf_count; i++) {
        const int place = place_of(s->watch, cone->leaves[i]);
        if (is_state(s, place))
            registers[place] = epi_ode_step_state(s->step, place - 1, t - s->start, s->span);
    }
    registers[s->watch->time_place] = epi_time_seconds(t, s->resolution);
    epi_program_interpret(cone, registers);
    return epi_side_of(registers[s->watch->places[s->index]]);
}

EPI_INLINE void recentre_of_degree(epi_enclosure *e, const double *from, ptrdiff_t stride,
                                   int degree, double centre, double radius) {
    double c[EPI_MAX_DEGREE + 1], scale = 1;
#pragma GCC unroll 5
    for (int k = 0; k <= degree; k++) c[k] = from[k * stride];
#pragma GCC unroll 5
    for (int k = 0; k <= degree; k++) {
#pragma GCC unroll 4
        for (int j = degree - 1; j >= k; j--) c[j] += centre * c[j + 1];
        e->c[k] = c[k] * scale;
        scale *= radius;
    }
    e->degree = degree;
    e->slack = 0;
    e->range = epi_polynomial_range(e->c, degree, 0);
}

/* A polynomial about another centre and on another scale. */
static void recentre(epi_enclosure *e, const double *from, ptrdiff_t stride, int degree,
                     double centre, double radius) {
    if (degree == EPI_USUAL_DEGREE)
        recentre_of_degree(e, from, stride, EPI_USUAL_DEGREE, centre, radius);
    else
        recentre_of_degree(e, from, stride, degree, centre, radius);
}

void epi_watch_enclose(const epi_watch_list *watch, const epi_program *cone,
                       const epi_ode_step *step, epi_time first, epi_time last) {
    const double span = (double)(step->end - step->start), resolution = step->ode->resolution;
    const double radius = (double)(last - first) / 2,
                 centre = (double)(first - step->start) + radius;
    const double time[] = {step->t0 + centre * resolution, radius * resolution};
    for (int i = 0; i < cone->leaf_count; i++) {
        const int place = place_of(watch, cone->leaves[i]);
        if (place <= step->ode->n)
            recentre(&watch->enclosures[place], step->dense + place - 1, step->ode->stride,
                     step->degree, centre / span, radius / span);
        else if (place == watch->time_place)
            watch->enclosures[place] = epi_enclosure_of(time, 1);
        else
            watch->enclosures[place] = epi_enclosure_of(&watch->registers[place], 0);
    }
    epi_program_enclose(cone, watch->enclosures);
}

static const epi_enclosure *enclose_by_tape(search *s, epi_time first, epi_time last) {
    epi_watch_enclose(s->watch, s->guard->cone, s->step, first, last);
    return &s->watch->enclosures[s->watch->places[s->index]];
}

/* Multiplied out, factors that are near zero lose the digits that tell their roots apart. */
static bool has_product(const epi_program *cone, const epi_enclosure *e) {
    const epi_instruction *i = cone->code;
    for (int k = 0; k < cone->batch_count; k++)
        for (; i < cone->code + cone->batches[k].end; i++)
            if (cone->batches[k].op == EPI_OP_MULTIPLY && e[i->a].degree && e[i->b].degree)
                return true;
    return false;
}

/* Dense output of a steady or a falling motion has higher terms that are only rounding. */
static void drop_rounding(epi_enclosure *e) {
    const double least = 8 * DBL_EPSILON * (e->range.high - e->range.low);
    while (e->degree > 1 && fabs(e->c[e->degree]) <= least) e->degree--;
}

static const epi_enclosure *enclose(search *s, epi_time first, epi_time last) {
    if (!s->bounds++) {
        *s->whole = *enclose_by_tape(s, s->start, s->start + s->span);
        s->is_linear = !s->is_fine && s->whole->slack == 0 &&
                       !has_product(s->guard->cone, s->watch->enclosures);
        drop_rounding(s->whole);
    }
    if (!s->is_linear) return enclose_by_tape(s, first, last);
    const double span = (double)s->span, radius = (double)(last - first) / span;
    recentre(s->part, s->whole->c, 1, s->whole->degree,
             2 * (double)(first - s->start) / span + radius - 1, radius);
    return s->part;
}

/* Whether all the movement of a difference is within the rounding of its operands. */
static bool is_noise(const search *s, const epi_enclosure *e) {
    const epi_tape_node *node = epi_tape_at(s->watch->tape, s->guard->term);
    if (node->op != EPI_OP_SUBTRACT && node->op != EPI_OP_ADD) return false;
    const epi_enclosure *operand = &s->watch->enclosures[place_of(s->watch, node->operands[0])];
    return e->range.high - e->range.low < 8 * DBL_EPSILON * fabs(operand->c[0]);
}

/* The part of a stretch, from 0 to 1, near which all zeros of a guard lie. */
typedef struct {
    double root, doubt;
} estimate;

static estimate estimate_by_line(const epi_enclosure *e) {
    double rest = e->slack;
    for (int k = 2; k <= e->degree; k++) rest += fabs(e->c[k]);
    return (estimate){(1 - e->c[0] / e->c[1]) / 2, rest / fabs(e->c[1]) / 2};
}

static double positive(double x) { return x > 0 ? x : 0; }
static double within_one(double u) { return u > 1 ? 1 : u < -1 ? -1 : u; }

/* Newton's method, if the polynomial is plainly monotonic: its least slope then bounds the error,
 * however far the iteration has got. */
static estimate estimate_by_newton(const epi_enclosure *e, estimate line) {
    double least_slope = fabs(e->c[1]), u = within_one(2 * line.root - 1);
    for (int k = 2; k <= e->degree; k++) least_slope -= k * fabs(e->c[k]);
    if (e->degree < 2 || !(least_slope > 0)) return line;
    const double noise = e->slack + 8 * DBL_EPSILON * (fabs(e->c[0]) + fabs(e->c[1]));
    for (int i = 0;; i++) {
        double value = e->c[e->degree], slope = 0;
        for (int k = e->degree - 1; k >= 0; k--) {
            slope = slope * u + value;
            value = value * u + e->c[k];
        }
        const estimate found = {(1 + u) / 2, (fabs(value) + noise) / least_slope / 2};
        if (i == NEWTON_STEPS || fabs(value) <= noise)
            return found.doubt < line.doubt ? found : line;
        u = within_one(u - value / slope);
    }
}

/* The stretch from `first` to `last` may hold a change of side. Where the guard heads steadily for
 * zero, this narrows the stretch to where it can get there. */
static void narrow(const epi_enclosure *e, unsigned sides, epi_time *first, epi_time *last) {
    const double ticks = (double)(*last - *first);
    const unsigned leaving = e->c[1] < 0 ? EPI_ABOVE : EPI_BELOW;
    const estimate near = estimate_by_newton(e, estimate_by_line(e));
    const double root = near.root, doubt = near.doubt;
    if (!e->degree || !(sides & leaving) || !(doubt < 0.2) || !(fabs(root - 0.5) < 0.5 + doubt)) {
        *last = *first + (*last - *first) / 4;
        return;
    }
    /* At least the last tick stays, and at least one goes. */
    const double from = positive((root - doubt) * ticks), to = positive((root + doubt) * ticks + 1);
    const epi_time origin = *first;
    *first = from < ticks ? origin + (epi_time)from : *last;
    *last = to < ticks ? origin + (epi_time)to : *last - (*first == origin);
}

/* The first tick after `clear` at which the guard is outside `sides`, given that it is at `last`.
 */
static epi_time bisect(const search *s, unsigned sides, epi_time clear, epi_time last) {
    while (last - clear > 1) {
        const epi_time middle = clear + (last - clear) / 2;
        *(side_at(s, middle) & sides ? &clear : &last) = middle;
    }
    return last;
}

static epi_time sample(search *s, unsigned sides, epi_time clear) {
    const epi_time end = s->found.time, gap = s->span / BLIND_SAMPLES + 1;
    s->found.blind = s->guard;
    while (clear < end) {
        const epi_time next = end - clear > gap ? clear + gap : end;
        if (!(side_at(s, next) & sides)) return bisect(s, sides, clear, next);
        clear = next;
    }
    return EPI_NEVER;
}

/* The first tick after `clear`, and not after the best so far, that is outside `sides`. */
static epi_time first_change(search *s, unsigned sides, epi_time clear) {
    const epi_time end = s->found.time;
    const bool is_cut = s->is_fine && end - clear > FIRST_FINE_STRETCH;
    for (epi_time last = is_cut ? clear + FIRST_FINE_STRETCH : end; clear < end;) {
        if (s->bounds > s->watch->most_bounds) {
            if (clear - s->start <= s->span / LEAST_PROGRESS) return sample(s, sides, clear);
            s->found = (epi_event_search){clear, NULL, s->found.blind, true};
            break;
        }
        epi_time first = clear + 1;
        const epi_enclosure *e = last - first > 1 ? enclose(s, first, last) : NULL;
        if (e && sides_in(e->range) & ~sides && !is_noise(s, e)) {
            narrow(e, sides, &first, &last);
            clear = first - 1;
            continue;
        }
        if (!e && first < last && !(side_at(s, first) & sides)) return first;
        if ((!e || sides_in(e->range) & ~sides) && !(side_at(s, last) & sides))
            return bisect(s, sides, clear, last);
        const epi_time width = last - clear;
        clear = last;
        last = (end - clear) / 4 > width ? clear + 4 * width : end;
    }
    return EPI_NEVER;
}

/* Bounds hold only up to rounding, so they may clear the very tick of a change. Before a jump that
 * matters, since the step has to end while the old value can still be seen. */
static epi_time first_jump(search *s, unsigned sides, epi_time clear) {
    const epi_time t = first_change(s, sides, clear);
    const epi_time before = t == EPI_NEVER ? s->found.time : t - 1;
    return before <= clear || side_at(s, before) & sides ? t : bisect(s, sides, clear, before);
}

static bool is_lost_in(double value, epi_interval range) {
    return fabs(value) < LOST_IN_RANGE * (range.high - range.low);
}

/* The first range is wide for a difference of states that move together, and the second is not. */
static bool starts_finely(search *s) {
    const epi_watch_list *watch = s->watch;
    const int place = watch->places[s->index];
    if (s->span <= FIRST_FINE_STRETCH || !is_lost_in(watch->starts[s->index], watch->ranges[place]))
        return false;
    side_at(s, s->start + FIRST_FINE_STRETCH);
    const double value = watch->registers[place];
    return is_lost_in(value, watch->ranges[place]) &&
           is_lost_in(value, enclose_by_tape(s, s->start, s->start + s->span)->range) &&
           !is_noise(s, &watch->enclosures[place]);
}

/* A detector compares the two ends of a step. So if its input goes the way that it ignores and then
 * comes back, the step must end in between. */
static void follow(search *s) {
    epi_guard *guard = s->guard;
    if (!guard->cone) guard->cone = epi_tape_moving_program(s->watch->tape, &guard->term, 1);
    s->bounds = 0;
    s->is_fine = starts_finely(s);
    unsigned side = epi_side_of(s->watch->starts[s->index]);
    for (epi_time since = s->start;;) {
        const epi_time t =
            (guard->jumps ? first_jump : first_change)(s, quiet_sides(guard, side), since);
        if (t == EPI_NEVER) return;
        const unsigned next = side_at(s, t);
        if (guard->may_be_passed && s->watch->passes_kinks &&
            first_change(s, quiet_sides(guard, next), t) == EPI_NEVER)
            return;
        if (guard->from && (!(side & guard->from) || next == EPI_NOWHERE)) {
            since = t;
            side = next;
            continue;
        }
        if (since != s->start) {
            s->found.time = since + (t - since) / 2;
            s->found.guard = NULL;
        } else if (t < s->found.time || !s->found.guard || guard->jumps) {
            s->found.time = t;
            s->found.guard = guard;
        }
        return;
    }
}

/* The first guard from `i` on whose range may hold an event, or their count. */
EPI_INLINE int next_suspect(const epi_watch_list *watch, int i) {
    const epi_interval *ranges = watch->ranges;
    const int *places = watch->places, count = watch->guards.count;
    for (; i < count; i++) {
        const epi_interval range = ranges[places[i]];
        const epi_guard *guard = &watch->guards.items[i];
        if (range.low <= 0 && range.high >= 0 && !epi_guard_is_idle(guard) &&
            sides_in(range) & ~quiet_sides(guard, epi_side_of(watch->starts[i])))
            break;
    }
    return i;
}

__attribute__((noinline)) static epi_event_search search_from(epi_watch_list *watch,
                                                              const epi_ode_step *step, int first) {
    epi_enclosure whole, part;
    search s = {watch,
                step,
                step->start,
                step->end - step->start,
                step->ode->resolution,
                .index = first,
                .found = {step->end},
                .whole = &whole,
                .part = &part};
    for (; s.index<watch->guards.count; s.index = s.span> 1 ? next_suspect(watch, s.index + 1)
                                                            : s.index + 1) {
        s.guard = &watch->guards.items[s.index];
        if (!epi_guard_is_idle(s.guard)) follow(&s);
    }
    return s.found;
}

EPI_WIDE epi_event_search epi_watch_search(epi_watch_list *watch, const epi_ode_step *step) {
    if (step->end - step->start <= 1) return search_from(watch, step, 0);
    bound_all(watch, step);
    const int first = next_suspect(watch, 0);
    return first < watch->guards.count ? search_from(watch, step, first)
                                       : (epi_event_search){step->end};
}

int epi_watch_count_events(epi_watch_list *watch) {
    epi_program_call(watch->all, watch->registers);
    int count = 0;
    for (int i = 0; i < watch->guards.count; i++) {
        const double value = watch->registers[watch->places[i]];
        const epi_guard *guard = &watch->guards.items[i];
        if (!(value * watch->starts[i] <= 0) || epi_guard_is_idle(guard)) continue;
        const unsigned side = epi_side_of(watch->starts[i]);
        watch->reached[count] = i;
        count += !(epi_side_of(value) & quiet_sides(guard, side)) &&
                 (!guard->from || side & guard->from);
    }
    return count;
}
