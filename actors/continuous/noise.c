/* Gaussian noise in continuous time. */
#include "actors/continuous/segment.h"
#include "kernel/stepping.h"
#include "kernel/support/random.h"

enum { OUTPUT };
enum { MEAN = EPI_SEED_PARAM_COUNT, DEVIATION, BANDWIDTH, INTERPOLATE = BANDWIDTH };
typedef struct {
    epi_segment segment;
    epi_random random;
    double target; /* the latest draw */
    epi_time knot; /* BandlimitedNoise: when it reaches the target; Noise: the last commit */
    bool drawn;    /* Noise: for the step in progress */
} noise;

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS, "double"},
    EPI_TRIGGER_PORT,
    {"mean", EPI_IN | EPI_PARAMETER},
    {"standardDeviation", EPI_IN | EPI_PARAMETER},
};
#define GAUSSIAN_PARAMS                                                                            \
    EPI_SEED_PARAMS, [MEAN] = {"mean", "0.0", "double"},                                           \
                     [DEVIATION] = {"standardDeviation", "1.0", "double"}

static void setup(epi_actor *a, void *state) { epi_need_continuous(a); }

static void draw(epi_actor *a, noise *s) {
    epi_random_follow(a, &s->random);
    s->target =
        epi_random_gaussian(&s->random) * epi_param_real(a, DEVIATION) + epi_param_real(a, MEAN);
}

/* Draws a value, and heads for it from `from`. */
static void head_for_draw(epi_actor *a, noise *s, epi_time origin, double from, double duration) {
    draw(a, s);
    s->segment = epi_cubic(epi_seconds(a, origin), from, (s->target - from) / duration, 0, 0);
}

static void begin(epi_actor *a, noise *s) {
    epi_random_start(a, &s->random);
    draw(a, s);
    s->segment = epi_cubic(0, s->target, 0, 0, 0);
    s->knot = epi_now(a);
    s->drawn = false;
}

static void send(epi_actor *a, void *state) {
    epi_send_real(a, OUTPUT, epi_segment_now(a, &((const noise *)state)->segment));
}

/* BandlimitedNoise */

static const epi_param_def bandlimited_params[] = {
    GAUSSIAN_PARAMS,
    [BANDWIDTH] = {"bandwidth", "10.0", "double", EPI_POSITIVE},
};

static void bandlimited_commit(epi_actor *a, void *state) {
    noise *s = state;
    if (epi_now(a) < s->knot) return;
    s->knot = epi_after(a, 1 / epi_param_real(a, BANDWIDTH));
    if (s->knot == epi_now(a)) epi_fail(a, "bandwidth is too high for the time resolution");
    head_for_draw(a, s, epi_now(a), s->target, epi_seconds(a, epi_time_add(s->knot, -epi_now(a))));
    epi_request(a, s->knot);
}

static void bandlimited_start(epi_actor *a, void *state) {
    begin(a, state);
    bandlimited_commit(a, state);
}

static bool bandlimited_lower(epi_lowering *l, epi_actor *a) {
    for (int port = OUTPUT + 1; port < EPI_COUNT(ports); port++)
        if (epi_is_fed(a, port)) return false;
    epi_lower_out(l, OUTPUT, 0, epi_segment_lower(l, &((const noise *)a->state)->segment));
    return true;
}

const epi_class epi_bandlimited_noise_class = {
    .name = "ptolemy.domains.continuous.lib.BandlimitedNoise",
    .doc = "Joins, by straight lines, Gaussian values drawn every 1/bandwidth. The signal does not "
           "depend on the solver's steps.",
    EPI_PORTS(ports),
    EPI_PARAMS(bandlimited_params),
    .state = EPI_SHAPE(noise, EPI_SEGMENT_TOKENS, 0),
    .setup = setup,
    .start = bandlimited_start,
    .fire = send,
    .commit = bandlimited_commit,
    .lower = bandlimited_lower,
};

/* Noise */

static const epi_param_def noise_params[] = {
    GAUSSIAN_PARAMS,
    [INTERPOLATE] = {"linearlyInterpolate", "true", "boolean"},
};

static void noise_start(epi_actor *a, void *state) { begin(a, state); }

static void noise_fire(epi_actor *a, void *state) {
    noise *s = state;
    const double size = epi_step_of(a)->size;
    if (size > 0 && !s->drawn) {
        s->drawn = true;
        head_for_draw(a, s, s->knot, s->segment.coefficients[0].real,
                      epi_param_bool(a, INTERPOLATE) ? size : INFINITY);
    }
    send(a, s);
}

static void noise_commit(epi_actor *a, void *state) {
    noise *s = state;
    const bool jumps = s->drawn && !epi_param_bool(a, INTERPOLATE);
    s->segment = epi_cubic(0, jumps ? s->target : epi_segment_now(a, &s->segment), 0, 0, 0);
    s->knot = epi_now(a);
    s->drawn = false;
    if (jumps) epi_request(a, s->knot);
}

const epi_class epi_noise_class = {
    .name = "ptolemy.domains.continuous.lib.Noise",
    .doc = "Draws a Gaussian value for each step of the solver, so its spectrum depends on the "
           "steps; BandlimitedNoise's does not.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(noise_params),
    .state = EPI_SHAPE(noise, EPI_SEGMENT_TOKENS, 0),
    .setup = setup,
    .start = noise_start,
    .fire = noise_fire,
    .commit = noise_commit,
};
