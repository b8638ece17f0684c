/* Smooth pulses that are narrower than a step, and that no stage of it would see.
 *
 * Such a pulse comes from an exponential, a high power, a tanh or a denominator, of time or of a
 * state or two. Each of those is bounded over the step. If it may have changed by a large factor
 * where it is not negligible, the step is taken again, only as far as it has not. */
#include "kernel/ode/integrator.h"

#include "kernel/tape/sums.h"

/* Natural logarithms, of a large factor and of what is negligible beside 1. */
enum { LARGE = 6, NEGLIGIBLE = 50, HIGH_POWER = 8 };
enum { FARTHEST = 64, REST = 16 }; /* steps */

typedef struct epi_pulse {
    enum { EXPONENT, SIGMOID, POWER, DENOMINATOR } kind;
    epi_term term; /* that is bounded */
    int place;
    epi_program *cone; /* made when first needed */
} pulse;

/* The leaves that vary and that a term depends on, if there are at most two; 0 for none. */
typedef struct {
    epi_term first, second;
} support;
enum { MANY = -1 };
static const support many_leaves = {MANY, MANY};

static support with_leaf(support s, epi_term leaf) {
    if (!leaf || leaf == s.first || leaf == s.second) return s;
    if (leaf == MANY || s.second) return many_leaves;
    return s.first ? (support){s.first, leaf} : (support){leaf};
}

static support join(support a, support b) { return with_leaf(with_leaf(a, b.first), b.second); }

/* Whether a term is a product of nothing but `base`. */
static bool is_power_of(const epi_tape *tape, epi_term term, epi_term base, int depth) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return term == base || (node->op == EPI_OP_MULTIPLY && depth &&
                            is_power_of(tape, node->operands[0], base, depth - 1) &&
                            is_power_of(tape, node->operands[1], base, depth - 1));
}

/* The term that this is the square of, or 0. */
static epi_term root_of(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return node->op == EPI_OP_MULTIPLY && node->operands[0] == node->operands[1] ? node->operands[0]
                                                                                 : 0;
}

/* As `^` multiplies one out: an eighth power, alone or times a lower one. */
static bool is_high_product(const epi_tape *tape, epi_term term) {
    const epi_term *x = epi_tape_at(tape, term)->operands;
    const epi_term factors[] = {term, x[0], x[1]};
    for (int k = 0; k < EPI_COUNT(factors); k++) {
        const epi_term base = root_of(tape, root_of(tape, root_of(tape, factors[k])));
        if (base && is_power_of(tape, term, base, 4)) return true;
    }
    return false;
}

/* Its term is 0 if the operation makes no pulse. */
static pulse pulse_of(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    const epi_term *x = node->operands;
    double power = HIGH_POWER;
    switch (node->op) {
    case EPI_OP_EXP:
    case EPI_OP_EXPM1: return (pulse){EXPONENT, x[0]};
    case EPI_OP_TANH: return (pulse){SIGMOID, x[0]};
    case EPI_OP_DIVIDE: return (pulse){DENOMINATOR, x[1]};
    case EPI_OP_MULTIPLY: return (pulse){POWER, is_high_product(tape, term) ? term : 0};
    case EPI_OP_POW:
        epi_tape_is_constant(tape, x[1], &power);
        return (pulse){POWER, power < 0 || power >= HIGH_POWER ? term : 0};
    default: return (pulse){0};
    }
}

static bool is_narrow(pulse p, support s) {
    return s.first > 0 && !(s.second && p.kind == DENOMINATOR);
}

/* Lanes that are left out of a sum have NaN in their rows. */
static support support_of_lane(const epi_tape *tape, const epi_body *body, int lane,
                               const support *supports) {
    support own[EPI_LONGEST_BODY], last = {0};
    double mask[EPI_LONGEST_BODY];
    for (int i = 0; i < body->count; own[i++] = last) {
        const struct epi_body_part *part = &body->parts[i];
        const epi_tape_node *node = epi_tape_at(tape, part->term);
        last = (support){0};
        if (node->op == EPI_OP_ROW) {
            const epi_term item = epi_row_item(tape, part->term, lane);
            mask[i] = epi_tape_at(tape, item)->value;
            last = isnan(mask[i]) ? many_leaves : supports[item];
        }
        for (int k = 0; k < 3 && node->op != EPI_OP_ROW; k++)
            if (node->op != EPI_OP_SELECT || k == (mask[part->operands[0]] != 0 ? 1 : 2))
                last = join(last, part->operands[k] < 0 ? supports[node->operands[k]]
                                                        : own[part->operands[k]]);
    }
    return last;
}

static void add_pulse(epi_integrator *it, pulse p) {
    p.term = epi_tape_unroll(it->watch.tape, p.term);
    EPI_APPEND(it->ode.cx, it->pulses.terms, p);
}

/* Each lane of a wide term is a pulse of its own, or none. */
static void add_lanes(epi_integrator *it, pulse p, const support *supports) {
    epi_tape *tape = it->watch.tape;
    epi_body body;
    body.count = 0;
    epi_body_add(tape, &body, p.term);
    support common = {0}; /* to all lanes, which a branch's is not */
    for (int i = 0; i < body.count; i++) {
        const epi_tape_node *node = epi_tape_at(tape, body.parts[i].term);
        if (node->op == EPI_OP_SELECT) common = (support){0};
        for (int k = 0; k < 3 && node->op < EPI_OP_SELECT; k++)
            if (body.parts[i].operands[k] < 0) common = join(common, supports[node->operands[k]]);
    }
    if (common.first && !is_narrow(p, common)) return;
    for (int lane = 0; lane < (int)epi_tape_at(tape, p.term)->value; lane++)
        if (is_narrow(p, support_of_lane(tape, &body, lane, supports)))
            add_pulse(it, (pulse){p.kind, epi_body_lane(tape, &body, lane)});
}

void epi_pulses_find(epi_integrator *it, const epi_ints *roots) {
    epi_ctx *cx = it->ode.cx;
    epi_tape *tape = it->watch.tape;
    const epi_term *cone;
    const int size = epi_tape_any_cone(tape, roots->items, roots->count, &cone);
    bool has_any = false;
    for (int i = 0; i < size && !has_any; i++)
        has_any = epi_tape_at(tape, pulse_of(tape, cone[i]).term)->varies;
    if (!has_any) return;

    const int terms = epi_tape_size(tape);
    support *supports = EPI_NEW(cx, support, terms);
    for (int i = 0; i < size; i++) {
        const epi_tape_node *node = epi_tape_at(tape, cone[i]);
        support *own = &supports[cone[i]];
        if (node->varies && epi_op_is_leaf(node->op)) *own = (support){cone[i]};
        for (int k = 0; k < 3; k++) *own = join(*own, supports[node->operands[k]]);
        const pulse p = pulse_of(tape, cone[i]);
        if (epi_is_wide(epi_tape_at(tape, p.term)))
            add_lanes(it, p, supports);
        else if (is_narrow(p, supports[p.term]))
            add_pulse(it, p);
    }
    epi_discard(supports, (size_t)terms * sizeof *supports);
}

epi_ints epi_pulses_terms(const epi_integrator *it) {
    epi_ints terms = {0};
    for (int i = 0; i < it->pulses.terms.count; i++)
        EPI_APPEND(it->ode.cx, terms, it->pulses.terms.items[i].term);
    return terms;
}

void epi_pulses_prepare(epi_integrator *it) {
    epi_ctx *cx = it->ode.cx;
    epi_tape *tape = it->watch.tape;
    const epi_ints terms = epi_pulses_terms(it);
    for (int i = 0; i < terms.count; i++)
        it->pulses.terms.items[i].place = epi_tape_register(tape, terms.items[i]);
    if (!terms.count) return;
    it->pulses.all = epi_tape_moving_program(tape, terms.items, terms.count);
    epi_watch_reserve(cx, &it->watch);
    for (int i = 0; i < it->pulses.all->leaf_count; i++) {
        const epi_term leaf = it->pulses.all->leaves[i];
        const int place = epi_tape_register(tape, leaf);
        if (epi_tape_at(tape, leaf)->varies)
            EPI_APPEND(cx, it->pulses.moving, (epi_pulse_leaf){place, {NAN, NAN}});
        else
            EPI_APPEND(cx, it->pulses.held, place);
    }
}

static bool may_hide(const pulse *p, epi_interval range) {
    const double low = fabs(range.low), high = fabs(range.high), most = low > high ? low : high;
    const double least = range.low * range.high <= 0 ? 0 : low < high ? low : high;
    switch (p->kind) {
    case EXPONENT:
        return range.high - range.low > LARGE && range.high > -NEGLIGIBLE && range.low < NEGLIGIBLE;
    case SIGMOID: return range.high - range.low > LARGE && 2 * least < NEGLIGIBLE;
    default:
        return most > least * exp(LARGE) && (p->kind == DENOMINATOR || most > exp(-NEGLIGIBLE));
    }
}

/* Cheaply, as if each state went straight from one end of the step to the other. */
static epi_interval travel_of(const epi_integrator *it, int place) {
    const epi_ode_step *step = &it->step;
    if (place > it->ode.n) return (epi_interval){step->t0, step->t1};
    const double a = step->x0[place - 1], b = step->x1[place - 1];
    return a < b ? (epi_interval){a, b} : (epi_interval){b, a};
}

/* Over the step, and over so many more like it, before `limit`. */
static void bound_roughly(const epi_integrator *it, double steps, epi_time limit) {
    const epi_watch_list *watch = &it->watch;
    const epi_pulses *pulses = &it->pulses;
    for (int i = 0; i < pulses->held.count; i++) {
        const int place = pulses->held.items[i];
        watch->ranges[place] = (epi_interval){watch->registers[place], watch->registers[place]};
    }
    for (int i = 0; i < pulses->moving.count; i++) {
        const int place = pulses->moving.items[i].place;
        epi_interval range = travel_of(it, place);
        const double more = steps > 0 ? steps * (range.high - range.low) : 0;
        const bool is_time = place > it->ode.n;
        range = (epi_interval){is_time ? range.low : range.low - more, range.high + more};
        if (is_time && range.high > (double)limit * it->ode.resolution)
            range.high = (double)limit * it->ode.resolution;
        watch->ranges[place] = range;
    }
    epi_program_ranges(pulses->all, watch->ranges);
}

/* What cannot hide in wide ranges cannot in narrow ones, so one bound can clear many steps. That
 * only saves time: no step depends on it. */
bool epi_pulses_are_cleared(const epi_integrator *it) {
    for (int i = 0; i < it->pulses.moving.count; i++) {
        const epi_pulse_leaf *leaf = &it->pulses.moving.items[i];
        const epi_interval range = travel_of(it, leaf->place);
        if (!(range.low >= leaf->cleared.low && range.high <= leaf->cleared.high)) return false;
    }
    return it->pulses.has_cleared;
}

static bool clear_ahead(epi_integrator *it, epi_time limit) {
    epi_pulses *pulses = &it->pulses;
    pulses->reach += pulses->reach < FARTHEST;
    if (pulses->reach < 1) return false;
    bound_roughly(it, pulses->reach, limit);
    for (int i = 0; i < pulses->terms.count; i++) {
        const pulse *p = &pulses->terms.items[i];
        const epi_interval range = it->watch.ranges[p->place];
        if (isfinite(range.high - range.low) && !may_hide(p, range)) continue;
        pulses->reach = pulses->reach > 1 ? pulses->reach / 2 - 1 : -REST;
        return false;
    }
    for (int i = 0; i < pulses->moving.count; i++)
        pulses->moving.items[i].cleared = it->watch.ranges[pulses->moving.items[i].place];
    return pulses->has_cleared = true;
}

static bool hides(epi_integrator *it, pulse *p, epi_time first, epi_time last) {
    const epi_watch_list *watch = &it->watch;
    if (!p->cone) p->cone = epi_tape_moving_program(watch->tape, &p->term, 1);
    epi_watch_enclose(watch, p->cone, &it->step, first, last);
    return may_hide(p, watch->enclosures[p->place].range);
}

/* A term that changes that much within a tick, as a denominator does at zero, is beyond help. */
static epi_time last_in_sight(epi_integrator *it, pulse *p, epi_time end) {
    const epi_time start = it->step.start, whole = end;
    if (!hides(it, p, start, end) || hides(it, p, start, start + 1)) return end;
    epi_time seen = start + 1;
    while (end - seen > (end - start) / 64 + 1) {
        const epi_time middle = seen + (end - seen) / 2;
        *(hides(it, p, start, middle) ? &end : &seen) = middle;
    }
    /* Nearly as far is as good, unless the pulse is in the rest. */
    const bool is_near = seen - start > (whole - start) / 4 * 3 && seen - start > 4;
    return is_near && !hides(it, p, seen, whole) ? whole : seen;
}

epi_time epi_pulses_check(epi_integrator *it, epi_time limit) {
    const epi_ode_step *step = &it->step;
    epi_time end = step->end;
    if (end - step->start < 2 || epi_pulses_are_cleared(it) || clear_ahead(it, limit)) return end;
    bound_roughly(it, 0, end);
    for (int i = 0; i < it->pulses.terms.count; i++) {
        pulse *p = &it->pulses.terms.items[i];
        if (!may_hide(p, it->watch.ranges[p->place])) continue;
        epi_integrator_interpolate(it);
        end = last_in_sight(it, p, end);
    }
    return end;
}
