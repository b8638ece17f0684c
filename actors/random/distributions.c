/* Sources that draw from the standard generator: once an iteration, however often they fire. */
#include "kernel/support/actor_parts.h"
#include "kernel/support/random.h"
#include "kernel/trace.h"

enum { OUTPUT, TRIGGER };

typedef struct {
    epi_value drawn; /* in this iteration */
    epi_random stream;
} source;

static void start(epi_actor *a, void *state) {
    source *s = state;
    s->drawn = epi_absent();
    epi_random_start(a, &s->stream);
}

static inline void send(epi_actor *a, source *s, epi_value (*draw)(epi_actor *, epi_random *)) {
    if (!epi_is_present(s->drawn)) {
        epi_random_follow(a, &s->stream);
        s->drawn = draw(a, &s->stream);
    }
    epi_send(a, OUTPUT, s->drawn);
}

static void commit(epi_actor *a, void *state) { ((source *)state)->drawn = epi_absent(); }

/* A reaction looks at the next number, and draws it once it is sure to be played. */

typedef struct {
    epi_tracing tracing;
    epi_value (*draw)(epi_actor *, epi_random *);
} drawing;

static epi_value draw_from(epi_actor *a, epi_random *stream) {
    return ((const drawing *)a->def->tracing)->draw(a, stream);
}

static double peek(epi_actor *a, int unused) {
    epi_random copy = ((const source *)a->state)->stream;
    const epi_value v = draw_from(a, &copy);
    return v.kind == EPI_DOUBLE ? v.real : (double)v.integer;
}

static void take(const epi_effect *effect, double value, epi_time now) {
    epi_actor *a = effect->target;
    draw_from(a, &((source *)a->state)->stream);
}

static bool react(epi_lowering *l, epi_actor *a) {
    epi_symbolic *drawn = epi_trace_note(l, a->state);
    if (!epi_symbolic_is_absent(*drawn) || epi_any_param_varies(a)) return false;
    epi_random copy = ((const source *)a->state)->stream;
    const epi_symbolic next = {draw_from(a, &copy).kind, epi_trace_peek(l, peek, a, 0)};
    epi_lower_out(l, OUTPUT, 0, next);
    if (!epi_lower_is_second_pass(l)) return true;
    *drawn = next;
    epi_trace_effect(l, (epi_effect){take, a}, 0);
    return true;
}

/* The hooks of a source whose numbers are all of one kind. */
#define DRAWS(draw)                                                                                \
    static void fire_##draw(epi_actor *a, void *state) { send(a, state, draw); }                   \
    static const drawing draw##_tracing = {{react, .is_timeless = true}, draw}

#define RANDOM_SOURCE                                                                              \
    .traits = EPI_EAGER | EPI_SEQUENCE, .state = EPI_SHAPE(source, 1, 0), .start = start,          \
    .commit = commit

static const epi_port_def plain_ports[] = {{"output", EPI_OUT}, EPI_TRIGGER_PORT};

/* Uniform */

enum { LOWER = EPI_SEED_PARAM_COUNT, UPPER };

static const epi_port_def uniform_ports[] = {
    {"output", EPI_OUT, "double"},
    EPI_TRIGGER_PORT,
    {"lowerBound", EPI_IN | EPI_PARAMETER},
    {"upperBound", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def uniform_params[] = {
    EPI_SEED_PARAMS,
    [LOWER] = {"lowerBound", "0.0", "double"},
    [UPPER] = {"upperBound", "1.0", "double"},
};

static epi_value uniform(epi_actor *a, epi_random *r) {
    const double lower = epi_param_real(a, LOWER), upper = epi_param_real(a, UPPER);
    if (lower > upper) epi_fail(a, "lowerBound, %g, is above upperBound, %g", lower, upper);
    return epi_double(epi_random_uniform(r) * (upper - lower) + lower);
}
DRAWS(uniform);

const epi_class epi_uniform_class = {
    .name = "ptolemy.actor.lib.Uniform",
    .doc = "Sends random numbers spread evenly between two bounds.",
    EPI_PORTS(uniform_ports),
    EPI_PARAMS(uniform_params),
    RANDOM_SOURCE,
    .fire = fire_uniform,
    .tracing = &uniform_tracing.tracing,
};

/* Gaussian */

enum { MEAN = EPI_SEED_PARAM_COUNT, DEVIATION };

static const epi_port_def gaussian_ports[] = {
    {"output", EPI_OUT, "double"},
    EPI_TRIGGER_PORT,
    {"mean", EPI_IN | EPI_PARAMETER},
    {"standardDeviation", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def gaussian_params[] = {
    EPI_SEED_PARAMS,
    [MEAN] = {"mean", "0.0", "double"},
    [DEVIATION] = {"standardDeviation", "1.0", "double"},
};

static epi_value gaussian(epi_actor *a, epi_random *r) {
    return epi_double(epi_random_gaussian(r) * epi_param_real(a, DEVIATION) +
                      epi_param_real(a, MEAN));
}
DRAWS(gaussian);

const epi_class epi_gaussian_class = {
    .name = "ptolemy.actor.lib.Gaussian",
    .doc = "Sends normally distributed random numbers.",
    EPI_PORTS(gaussian_ports),
    EPI_PARAMS(gaussian_params),
    RANDOM_SOURCE,
    .fire = fire_gaussian,
    .tracing = &gaussian_tracing.tracing,
};

/* Triangular */

enum { MIN = EPI_SEED_PARAM_COUNT, MAX, MODE };

static const epi_port_def triangular_ports[] = {
    {"output", EPI_OUT, "double"},    EPI_TRIGGER_PORT,
    {"min", EPI_IN | EPI_PARAMETER},  {"max", EPI_IN | EPI_PARAMETER},
    {"mode", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def triangular_params[] = {
    EPI_SEED_PARAMS,
    [MIN] = {"min", "0.0", "double"},
    [MAX] = {"max", "1.0", "double"},
    [MODE] = {"mode", "0.5", "double"},
};

static epi_value triangular(epi_actor *a, epi_random *r) {
    const double min = epi_param_real(a, MIN), max = epi_param_real(a, MAX);
    const double mode = epi_param_real(a, MODE), width = max - min;
    if (!(min <= mode && mode <= max))
        epi_fail(a, "mode, %g, must lie between min, %g, and max, %g", mode, min, max);
    const double u = epi_random_uniform(r);
    if (u <= (mode - min) / width) return epi_double(min + sqrt(u * width * (mode - min)));
    return epi_double(max - sqrt((1 - u) * width * (max - mode)));
}
DRAWS(triangular);

const epi_class epi_triangular_class = {
    .name = "ptolemy.actor.lib.Triangular",
    .doc = "Sends random numbers whose density rises from min to mode and falls to max.",
    EPI_PORTS(triangular_ports),
    EPI_PARAMS(triangular_params),
    RANDOM_SOURCE,
    .fire = fire_triangular,
    .tracing = &triangular_tracing.tracing,
};

/* Bernoulli */

enum { PROBABILITY = EPI_SEED_PARAM_COUNT };

static const epi_param_def bernoulli_params[] = {
    EPI_SEED_PARAMS,
    [PROBABILITY] = {"trueProbability", "0.5", "double"},
};

static epi_value bernoulli(epi_actor *a, epi_random *r) {
    return epi_bool(epi_random_uniform(r) < epi_param_real(a, PROBABILITY));
}
DRAWS(bernoulli);

const epi_class epi_bernoulli_class = {
    .name = "ptolemy.actor.lib.Bernoulli",
    .doc = "Sends true with a given probability, and otherwise false.",
    EPI_PORTS(plain_ports),
    EPI_PARAMS(bernoulli_params),
    .types = "output >= boolean",
    RANDOM_SOURCE,
    .fire = fire_bernoulli,
    .tracing = &bernoulli_tracing.tracing,
};

/* RandomInteger */

static const epi_param_def integer_params[] = {EPI_SEED_PARAMS};

static epi_value integer(epi_actor *a, epi_random *r) {
    return epi_int((int32_t)epi_random_bits(r, 32));
}
static void fire_integer(epi_actor *a, void *state) { send(a, state, integer); }

const epi_class epi_random_integer_class = {
    .name = "ptolemy.actor.lib.RandomInteger",
    .doc = "Sends ints, all equally likely.",
    EPI_PORTS(plain_ports),
    EPI_PARAMS(integer_params),
    .types = "output >= int",
    RANDOM_SOURCE,
    .fire = fire_integer,
};

/* DiscreteRandomSource */

enum { PMF = EPI_SEED_PARAM_COUNT, VALUES };
static const double PMF_TOLERANCE = 1e-9;

static const epi_param_def discrete_params[] = {
    EPI_SEED_PARAMS,
    [PMF] = {"pmf", "{0.5, 0.5}", "arrayType(double)"},
    [VALUES] = {"values", "{0, 1}"},
};

static epi_value discrete(epi_actor *a, epi_random *r) {
    const epi_elements pmf = epi_param_elements(a, PMF), values = epi_param_elements(a, VALUES);
    if (pmf.count != values.count)
        epi_fail(a, "pmf has %d probabilities for %d values; give one for each", pmf.count,
                 values.count);
    const double u = epi_random_uniform(r);
    double sum = 0;
    int chosen = -1;
    for (int i = 0; i < pmf.count; i++) {
        sum += epi_real(a->cx, pmf.items[i]);
        if (chosen < 0 && u <= sum) chosen = i;
    }
    if (!(fabs(sum - 1) <= PMF_TOLERANCE))
        epi_fail(a, "the probabilities in pmf add up to %.12g; make that 1", sum);
    return values.items[chosen < 0 ? values.count - 1 : chosen];
}
static void fire_discrete(epi_actor *a, void *state) { send(a, state, discrete); }

const epi_class epi_discrete_random_source_class = {
    .name = "ptolemy.actor.lib.DiscreteRandomSource",
    .doc = "Sends values(k) with probability pmf(k).",
    EPI_PORTS(plain_ports),
    EPI_PARAMS(discrete_params),
    .types = "output >= elem(values)",
    RANDOM_SOURCE,
    .fire = fire_discrete,
};
