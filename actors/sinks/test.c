/* Sinks that compare their inputs with the values that they should have. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { CORRECT_VALUES, TOLERANCE, REQUIRE_ALL, TRAINING };

typedef struct {
    int checked;
    bool started, fired;
} progress;

#define TEST_PARAMS(kin)                                                                           \
    [CORRECT_VALUES] = {"correctValues", "{true}"},                                                \
    [TOLERANCE] = {"tolerance", "1.0E-9", "double"},                                               \
    [REQUIRE_ALL] = {"requireAllCorrectValues", "true", "boolean", .family = (kin)},               \
    [TRAINING] = {"trainingMode", "false", "boolean", .family = (kin)}

static bool matches(const epi_actor *a, epi_value got, epi_value want, double tolerance);

static bool members_match(const epi_actor *a, epi_value got, epi_value want, double tolerance) {
    if (got.kind != want.kind || epi_length(a->cx, got) != epi_length(a->cx, want)) return false;
    const bool by_label =
        got.kind == EPI_RECORD && (got.detail != EPI_ORDERED || want.detail != EPI_ORDERED);
    for (int i = 0; i < epi_length(a->cx, got); i++) {
        const char *label = got.kind == EPI_RECORD ? epi_record_label(got, i) : NULL;
        if (label && !by_label && !epi_same(label, epi_record_label(want, i))) return false;
        const epi_value member =
            by_label ? epi_record_get(a->cx, want, label) : epi_items(a->cx, want)[i];
        if (!epi_is_present(member) || !matches(a, epi_items(a->cx, got)[i], member, tolerance))
            return false;
    }
    return true;
}

static bool has_members(epi_value v) { return v.kind == EPI_ARRAY || v.kind == EPI_RECORD; }

/* Closeness, except that nil matches nil, and that tokens which cannot be compared just differ. */
static bool matches(const epi_actor *a, epi_value got, epi_value want, double tolerance) {
    if (got.kind == EPI_NIL || want.kind == EPI_NIL) return epi_is_nil(got) == epi_is_nil(want);
    if (has_members(got) || has_members(want)) return members_match(a, got, want, tolerance);
    if (got.kind != want.kind) {
        const epi_type *x = epi_type_of(a->cx, got), *y = epi_type_of(a->cx, want);
        if (!epi_type_fits(x, y) && !epi_type_fits(y, x)) return false;
    }
    return epi_is_close(a->cx, a->unit->dialect, got, want, tolerance);
}

static void check(epi_actor *a, const progress *p, int channel, epi_value got, epi_value want) {
    const double tolerance = epi_param_real(a, TOLERANCE);
    if (epi_is_present(got) && matches(a, got, want, tolerance)) return;
    epi_raise_at(a->cx, EPI_FAULT_TEST, a->site,
                 "value %d%s should be %s (to within %s), but is %s", p->checked + 1,
                 epi_width(a, INPUT) > 1 ? epi_format(a->cx, " of channel %d", channel) : "",
                 epi_print(a->cx, want), epi_print(a->cx, epi_double(tolerance)),
                 epi_is_present(got) ? epi_print(a->cx, got) : "absent");
}

/* A token that the port only remembers is checked, but not recorded. */
static epi_value take(epi_actor *a, int channel) {
    const bool is_new = epi_has_new(a, INPUT, channel);
    const epi_value v = epi_take(a, INPUT, channel);
    if (is_new) epi_observe(a, INPUT, channel, v);
    return v;
}

static int expected_count(epi_actor *a) {
    return epi_param_bool(a, TRAINING) ? 0 : epi_param_elements(a, CORRECT_VALUES).count;
}

static void start(epi_actor *a, void *state) { *(progress *)state = (progress){.started = true}; }

static void finish(epi_actor *a, void *state) {
    const progress *p = state;
    const int count = expected_count(a);
    if (!p->started || epi_param_bool(a, TRAINING)) return;
    if (!p->fired)
        epi_raise_at(a->cx, EPI_FAULT_TEST, a->site,
                     "the test never fired, so none of its %d values was checked", count);
    if (p->checked >= count) return;
    const char *message = epi_format(
        a->cx, "only %d of the %d expected values arrived; the next should be %s", p->checked,
        count, epi_print(a->cx, epi_param_elements(a, CORRECT_VALUES).items[p->checked]));
    if (epi_param_bool(a, REQUIRE_ALL)) epi_raise_at(a->cx, EPI_FAULT_TEST, a->site, "%s", message);
    epi_warn(a->cx, a->site, "%s", message);
}

/* Test */

static void check_channels(epi_actor *a, progress *p) {
    const epi_value *entry = &epi_param_elements(a, CORRECT_VALUES).items[p->checked];
    const epi_elements row =
        entry->kind == EPI_ARRAY ? epi_elements_of(a->cx, entry) : (epi_elements){entry, 1};
    if (row.count != epi_width(a, INPUT))
        epi_raise_at(a->cx, EPI_FAULT_TEST, a->site,
                     "entry %d of correctValues is %s, but the input has %d channel(s); give an "
                     "array with one value for each",
                     p->checked + 1, epi_print(a->cx, *entry), epi_width(a, INPUT));
    for (int i = 0; i < row.count; i++) check(a, p, i, take(a, i), row.items[i]);
    p->checked++;
}

static void fire(epi_actor *a, void *state) {
    progress *p = state;
    const int count = expected_count(a);
    p->fired = true;
    if (p->checked < count)
        check_channels(a, p);
    else
        for (int i = 0; i < epi_width(a, INPUT); i++) take(a, i);
    epi_send(a, OUTPUT, epi_bool(p->checked >= count));
}

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_RECORDED | EPI_ANY | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};
static const epi_param_def params[] = {TEST_PARAMS("Test")};

const epi_class epi_test_class = {
    .name = "ptolemy.actor.lib.Test",
    .doc = "Checks every firing's inputs against the next of correctValues, an array of one value "
           "for each channel. An absent input fails. It sends whether all have been seen.",
    .traits = EPI_EAGER | EPI_ASSERTS,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(progress, 0, 0),
    .declare = epi_wait_for_events,
    .start = start,
    .fire = fire,
    .finish = finish,
};

/* NonStrictTest */

static void commit(epi_actor *a, void *state) {
    progress *p = state;
    p->fired = true;
    if (!epi_width(a, INPUT)) epi_fail(a, "nothing is connected to the input");
    const epi_value got = take(a, 0);
    if (!epi_is_present(got) || p->checked >= expected_count(a)) return;
    const epi_value want = epi_param_elements(a, CORRECT_VALUES).items[p->checked];
    if (!epi_is_nil(want)) check(a, p, 0, got, want);
    p->checked++;
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const progress *p = a->state;
    epi_lower_assume(l, &p->fired, sizeof p->fired);
    return p->fired && epi_lower_reactive(l, a);
}

static const epi_port_def single_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MANUAL | EPI_RECORDED | EPI_ANY},
};
static const epi_param_def single_params[] = {TEST_PARAMS("NonStrictTest")};

const epi_class epi_non_strict_test_class = {
    .name = "ptolemy.actor.lib.NonStrictTest",
    .doc = "Checks each token against the next of correctValues, once its iteration is accepted. "
           "Absent inputs are skipped.",
    .traits = EPI_ASSERTS,
    EPI_PORTS(single_ports),
    EPI_PARAMS(single_params),
    .state = EPI_SHAPE(progress, 0, 0),
    .start = start,
    .commit = commit,
    .finish = finish,
    .lower = lower,
};
