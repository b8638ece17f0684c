/* Predicts, from the derivatives of a smooth signal, when it will cross zero. */
#include "kernel/director.h"
#include "kernel/quantized/quantized.h"
#include "kernel/quantized/roots.h"

enum { INPUT, OUTPUT };
enum { LEVEL, VALUE, DIRECTION, TOLERANCE };
enum { BOTH, RISING, FALLING };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MANUAL, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};
static const epi_param_def params[] = {
    [LEVEL] = {"level", "0.0", "double"},
    [VALUE] = {"value", "level", "double"},
    [DIRECTION] = {"direction", "both", "string", EPI_STRING_MODE, "both|rising|falling"},
    [TOLERANCE] = {"errorTolerance", "1e-4", "double", EPI_POSITIVE},
};

typedef struct {
    epi_smooth sample;
    epi_time wake_up;
    int64_t has_sample;
} state;

static void setup(epi_actor *a, void *data) {
    if (epi_domain_of(a) != EPI_DOMAIN_DE)
        epi_fail(a, "a SmoothZeroCrossingDetector needs a QSS or DE director; under Continuous use "
                    "a LevelCrossingDetector");
}

static void start(epi_actor *a, void *data) { *(state *)data = (state){.wake_up = EPI_NEVER}; }

/* Whether a signal that leaves `from` towards zero goes in a direction that counts. */
static bool is_watched(const epi_actor *a, double from) {
    const int direction = epi_param_choice(a, DIRECTION);
    return (from < 0 && direction != FALLING) || (from > 0 && direction != RISING);
}

static double delay_to_zero(const epi_actor *a, const double *d) {
    if (d[2] == 0 && d[3] == 0)
        return is_watched(a, d[0]) && d[1] != 0 && (d[0] < 0) == (d[1] > 0) ? -d[0] / d[1]
                                                                            : INFINITY;
    const double tolerance = epi_param_real(a, TOLERANCE);
    const double root =
        epi_least_positive_root((const double[]){d[0], d[1], d[2] / 2, d[3] / 6}, tolerance, 0);
    return root < tolerance ? INFINITY : root;
}

static void wake_at(epi_actor *a, state *s, epi_time t) {
    if (s->wake_up != EPI_NEVER) {
        if (t != EPI_NEVER && fabs(epi_seconds(a, t - s->wake_up)) < epi_param_real(a, TOLERANCE))
            return;
        epi_withdraw(a, s->wake_up);
    }
    s->wake_up = t;
    if (t != EPI_NEVER) epi_request(a, t);
}

static void fire(epi_actor *a, void *data) {
    state *s = data;
    epi_smooth sample;
    if (epi_has_new(a, INPUT, 0)) {
        const epi_value v = epi_take(a, INPUT, 0);
        if (v.kind != EPI_SMOOTH)
            epi_fail(a, "its input must be a smooth token, but is the plain %s",
                     epi_print(a->cx, v));
        sample = *epi_smooth_of(v);
    } else if (s->has_sample && s->wake_up == epi_now(a)) {
        sample = epi_smooth_at(&s->sample, epi_now(a), a->run->resolution);
        sample.d[0] = 0;
    } else {
        s->has_sample = false;
        wake_at(a, s, EPI_NEVER);
        return;
    }
    const double before = s->sample.d[0];
    if (s->has_sample && is_watched(a, before) &&
        (before < 0 ? sample.d[0] >= 0 : sample.d[0] <= 0))
        epi_send(a, OUTPUT, epi_param_value(a, VALUE));
    wake_at(a, s, epi_after(a, delay_to_zero(a, sample.d)));
    s->sample = sample;
    s->has_sample = true;
}

const epi_class epi_smooth_zero_crossing_class = {
    .name = "ptolemy.domains.qss.lib.SmoothZeroCrossingDetector",
    .doc = "Sends `value` when a smooth input crosses zero, at the time its derivatives predict. "
           "`level` is only the default of `value`.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 0, 0),
    .setup = setup,
    .start = start,
    .fire = fire,
    .quantizing =
        &(const epi_quantizing){EPI_QUANTIZED_GUARD, INPUT, OUTPUT, VALUE, .direction = DIRECTION},
};
