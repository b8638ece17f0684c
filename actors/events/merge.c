/* Several streams of events into one. */
#include "kernel/director.h"
#include "kernel/lower.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };
enum { DISCARD };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {[DISCARD] = {"discardEvents", "false", "boolean"}};

typedef struct {
    epi_list later;   /* under Continuous, the tokens that wait for later microsteps */
    epi_tag rests_at; /* the tag at which it left tokens for the next microstep */
} merge_state;

static void start(epi_actor *a, void *state) {
    merge_state *s = state;
    epi_list_clear(&s->later);
    s->rests_at = (epi_tag){EPI_LONG_AGO, 0};
}

static void migrate(epi_actor *a, void *state, const void *old, int version) {
    ((merge_state *)state)->rests_at = *(const epi_tag *)old;
}

static bool ready(epi_actor *a, void *state) {
    const epi_tag rests_at = ((const merge_state *)state)->rests_at;
    return rests_at.time != epi_now(a) || rests_at.microstep != epi_microstep(a);
}

/* The lowest channel from `channel` on that has a token, or the width. */
static int next_channel(const epi_actor *a, int channel) {
    while (channel < epi_width(a, INPUT) && !epi_has_new(a, INPUT, channel)) channel++;
    return channel;
}

static void fire(epi_actor *a, void *state) {
    const int width = epi_width(a, INPUT), first = next_channel(a, 0);
    const epi_list *later = &((const merge_state *)state)->later;
    if (epi_list_count(later)) epi_send(a, OUTPUT, *epi_list_token(later, 0));
    if (first == width || epi_list_count(later)) return;
    /* Where inputs are not queued, the other channels' tokens cannot wait. */
    const bool queued = !epi_inputs_persist(a);
    do {
        epi_send(a, OUTPUT, epi_take(a, INPUT, first));
    } while (queued && epi_has_new(a, INPUT, first));
    if (!queued || next_channel(a, first) == width) return;
    if (epi_param_bool(a, DISCARD)) {
        for (int channel = first; (channel = next_channel(a, channel)) < width;)
            epi_take(a, INPUT, channel);
    } else {
        ((merge_state *)state)->rests_at = (epi_tag){epi_now(a), epi_microstep(a)};
        epi_request_tag(a, epi_now(a), 1);
    }
}

static void commit(epi_actor *a, void *state) {
    if (epi_domain_of(a) != EPI_DOMAIN_CONTINUOUS || epi_param_bool(a, DISCARD) ||
        epi_has_quirk(a, EPI_QUIRK_MERGE_MISCOUNTS))
        return;
    epi_list *later = &((merge_state *)state)->later;
    for (int channel = 0; (channel = next_channel(a, channel)) < epi_width(a, INPUT); channel++)
        epi_list_push_token(a->cx, later, epi_take(a, INPUT, channel));
    if (epi_list_count(later)) epi_list_shift(later);
    if (epi_list_count(later)) epi_request(a, epi_now(a));
}

/* Only for events that come one at a time. */
static bool react(epi_lowering *l, epi_actor *a) {
    int count = 0;
    for (int channel = 0; channel < epi_width(a, INPUT); channel++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, channel);
        if (!epi_symbolic_is_absent(x) && !count++) epi_lower_out(l, OUTPUT, 0, x);
    }
    return count <= 1;
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_merge_class = {
    .name = "ptolemy.domains.de.lib.Merge",
    .doc = "Sends the events of all its input channels. Simultaneous ones leave a microstep apart, "
           "lowest channel first; with discardEvents, or under SR, only that one's do.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(merge_state, 0, 1),
    .state_version = 1,
    .migrate = migrate,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
    .tracing = &tracing,
};
