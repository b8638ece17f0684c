/* Long tables over time, such as measured signals. The tape has only the stretch that is in force,
 * and the actor asks to be woken where that ends, so a step costs the same however long they are.
 */
#include "kernel/equations/compiler.h"
#include "kernel/equations/machine.h"

enum { LONG_TABLE = 64 };

static double *constants_of(epi_eq_compiler *c, epi_eq_value v) {
    for (int i = 0; i < epi_eq_count(v); i++) {
        double x;
        if (!epi_tape_is_constant(c->tape, v.terms[i], &x) || !isfinite(x)) return NULL;
    }
    double *numbers = EPI_EQ_KEEP(c, double, epi_eq_count(v));
    for (int i = 0; i < epi_eq_count(v); i++)
        epi_tape_is_constant(c->tape, v.terms[i], &numbers[i]);
    return numbers;
}

epi_term epi_eq_add_track(epi_eq_compiler *c, epi_eq_value times, epi_eq_value values, epi_term x) {
    const int count = epi_eq_count(times);
    if (c->is_sketch || !c->plan->is_continuous || epi_eq_op_of(c, x) != EPI_EQ_NOW ||
        count < LONG_TABLE || epi_eq_count(values) != count || values.shape.is_boolean)
        return 0;
    /* A `for` may read one table many times. */
    const epi_term *known = epi_table_get(&c->meanings, values.terms, "times");
    if (known && epi_table_get(&c->meanings, known, "") == times.terms) return *known;
    const epi_eq_track track = {constants_of(c, times), constants_of(c, values), count};
    if (!track.times || !track.values) return 0;
    for (int i = 1; i < count; i++)
        if (!(track.times[i] > track.times[i - 1])) return 0;
    epi_term part[EPI_EQ_STRETCH_PARTS], *result = EPI_NEW(c->cx, epi_term, 1);
    for (int k = 0; k < EPI_EQ_STRETCH_PARTS; k++)
        part[k] = epi_eq_special(c, EPI_EQ_STRETCH, 0, c->plan->tracks.count, k);
    EPI_EQ_APPEND(c, c->plan->tracks, track);
    EPI_EQ_APPEND(c, c->plan->deadlines, part[EPI_EQ_UNTIL]);
    *result = epi_eq_op(c, EPI_OP_ADD, part[EPI_EQ_START],
                        epi_eq_op(c, EPI_OP_MULTIPLY, part[EPI_EQ_SLOPE],
                                  epi_eq_op(c, EPI_OP_SUBTRACT, x, part[EPI_EQ_FROM])));
    epi_table_put(c->cx, &c->meanings, values.terms, "times", result);
    epi_table_put(c->cx, &c->meanings, result, "", (void *)times.terms);
    return *result;
}

/* A stretch begins on the tick that is nearest to its breakpoint. */
double epi_eq_stretch(const epi_eq_machine *m, int index, int part) {
    const epi_eq_track *track = &m->plan->tracks.items[index];
    const double *xs = track->times, *ys = track->values;
    int passed = 0;
    for (int end = track->count; passed < end;) {
        const int middle = passed + (end - passed) / 2;
        if (epi_time_nearest(xs[middle], m->a->run->resolution) <= epi_now(m->a))
            passed = middle + 1;
        else
            end = middle;
    }
    const int below = passed ? passed - 1 : 0;
    if (part == EPI_EQ_START) return ys[below];
    if (part == EPI_EQ_FROM) return xs[below];
    if (part == EPI_EQ_UNTIL) return passed < track->count ? xs[passed] : INFINITY;
    return passed && passed < track->count ? (ys[passed] - ys[below]) / (xs[passed] - xs[below])
                                           : 0;
}

bool epi_eq_follow_tracks(epi_eq_machine *m) {
    const int count = m->plan->tracks.count;
    if (count && !m->stretches)
        m->stretches = EPI_EQ_NEW(m, epi_value, count * EPI_EQ_STRETCH_PARTS);
    bool has_turned = false;
    for (int i = 0; i < count; i++) {
        epi_value *parts = epi_eq_held_stretch(m, i);
        for (int k = 0; k < EPI_EQ_STRETCH_PARTS; k++)
            parts[k] = epi_double(epi_eq_stretch(m, i, k));
        has_turned |=
            epi_time_nearest(parts[EPI_EQ_FROM].real, m->a->run->resolution) == epi_now(m->a);
    }
    return has_turned;
}
