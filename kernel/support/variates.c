/* The distributions, and the checks on their arguments. */
#include "kernel/support/variates.h"

#include "kernel/elaborate/elaborate.h"

#include <float.h>
#include <gsl/gsl_randist.h>

typedef enum {
    EXPONENTIAL,
    UNIFORM,
    NORMAL,
    LOGNORMAL,
    TRIANGULAR,
    GAMMA,
    ERLANG,
    WEIBULL,
    BETA,
    PARETO,
    BERNOULLI,
    POISSON,
    BINOMIAL,
    GEOMETRIC,
    UNIFORM_INT,
    DISCRETE,
} distribution;

static const struct {
    const char *name, *usage;
    int arguments;
    epi_kind result;
} distributions[] = {
    [EXPONENTIAL] = {"exponential", "(mean), with mean >= 0", 1, EPI_DOUBLE},
    [UNIFORM] = {"uniform", "(low, high), with low <= high", 2, EPI_DOUBLE},
    [NORMAL] = {"normal", "(mean, deviation), with deviation >= 0", 2, EPI_DOUBLE},
    [LOGNORMAL] = {"lognormal", "(mu, sigma), with sigma >= 0", 2, EPI_DOUBLE},
    [TRIANGULAR] = {"triangular", "(low, mode, high), in rising order", 3, EPI_DOUBLE},
    [GAMMA] = {"gamma", "(shape, scale), both positive", 2, EPI_DOUBLE},
    [ERLANG] = {"erlang", "(phases, mean), both positive", 2, EPI_DOUBLE},
    [WEIBULL] = {"weibull", "(shape, scale), both positive", 2, EPI_DOUBLE},
    [BETA] = {"beta", "(a, b), both positive", 2, EPI_DOUBLE},
    [PARETO] = {"pareto", "(shape, minimum), both positive", 2, EPI_DOUBLE},
    [BERNOULLI] = {"bernoulli", "(p), with 0 <= p <= 1", 1, EPI_BOOL},
    [POISSON] = {"poisson", "(mean), with 0 <= mean <= 1e9", 1, EPI_INT},
    [BINOMIAL] = {"binomial", "(trials, p), with whole trials >= 0 and 0 <= p <= 1", 2, EPI_INT},
    [GEOMETRIC] = {"geometric", "(p), with 1e-7 <= p <= 1", 1, EPI_INT},
    [UNIFORM_INT] = {"uniformInt", "(low, high), whole and with low <= high", 2, EPI_INT},
    [DISCRETE] = {"discrete", "({weights}), with none negative and some positive", 1, EPI_INT},
};

bool epi_variates_find(const epi_node *owner, const char *name, epi_binding *binding) {
    for (int i = 0; i < EPI_COUNT(distributions); i++) {
        if (!epi_same(name, distributions[i].name) || epi_find_in_scope(owner, name)) continue;
        *binding =
            (epi_binding){EPI_BOUND_HOST, i, .type = epi_type_basic(distributions[i].result)};
        return true;
    }
    return false;
}

void epi_variates_suggest(epi_near *near) {
    for (int i = 0; i < EPI_COUNT(distributions); i++) epi_near_offer(near, distributions[i].name);
}

static gsl_rng generator_of(epi_variates *v) { return (gsl_rng){gsl_rng_taus2, &v->taus}; }

/* Actors' seeds may be neighbours, which a linear generator would not hide. */
static void seed_generator(epi_variates *v) {
    const gsl_rng generator = generator_of(v);
    const uint64_t hash = epi_hash(EPI_HASH_START, &v->seed.seed, sizeof v->seed.seed);
    gsl_rng_set(&generator, (uint32_t)(hash ^ hash >> 32));
}

void epi_variates_start(epi_actor *a, epi_variates *v) {
    if (epi_random_start(a, &v->seed)) seed_generator(v);
}

static bool is_within(double x, double low, double high) { return x >= low && x <= high; }
static bool is_whole(double x) { return x == rint(x) && fabs(x) <= 1e9; }

static double triangular(const gsl_rng *r, double low, double mode, double high) {
    const double width = high - low, along = gsl_rng_uniform(r) * width;
    if (along < mode - low) return low + sqrt(along * (mode - low));
    return high - sqrt((width - along) * (high - mode));
}

/* This and the next give NaN if the arguments are out of range. */
static double discrete(epi_ctx *cx, const gsl_rng *r, epi_value weights) {
    if (weights.kind != EPI_ARRAY) return NAN;
    const epi_value *items = epi_items(cx, weights);
    double total = 0, chosen = NAN;
    for (int i = 0; i < epi_length(cx, weights); i++) {
        const double weight = epi_real(cx, items[i]);
        if (!(weight >= 0) || isinf(weight)) return NAN;
        total += weight;
        if (gsl_rng_uniform(r) * total < weight) chosen = i;
    }
    return chosen;
}

static double sample(const gsl_rng *r, distribution d, double x, double y, double z) {
    const bool positive = x > 0 && y > 0;
    switch (d) {
    case EXPONENTIAL: return x >= 0 ? gsl_ran_exponential(r, x) : NAN;
    case UNIFORM: return x <= y ? gsl_ran_flat(r, x, y) : NAN;
    case NORMAL: return y >= 0 ? x + gsl_ran_gaussian_ziggurat(r, y) : NAN;
    case LOGNORMAL: return y >= 0 ? gsl_ran_lognormal(r, x, y) : NAN;
    case TRIANGULAR: return is_within(y, x, z) ? triangular(r, x, y, z) : NAN;
    case GAMMA: return positive ? gsl_ran_gamma(r, x, y) : NAN;
    case ERLANG: return positive ? gsl_ran_gamma(r, x, y / x) : NAN;
    case WEIBULL: return positive ? gsl_ran_weibull(r, y, x) : NAN;
    case BETA: return positive ? gsl_ran_beta(r, x, y) : NAN;
    case PARETO: return positive ? gsl_ran_pareto(r, x, y) : NAN;
    case BERNOULLI: return is_within(x, 0, 1) ? (double)gsl_ran_bernoulli(r, x) : NAN;
    case POISSON: return is_within(x, 0, 1e9) ? (double)gsl_ran_poisson(r, x) : NAN;
    case GEOMETRIC: return is_within(x, 1e-7, 1) ? (double)gsl_ran_geometric(r, x) : NAN;
    case BINOMIAL:
        if (!is_whole(x) || x < 0 || !is_within(y, 0, 1)) return NAN;
        return gsl_ran_binomial(r, y, (unsigned)x);
    default:
        if (!is_whole(x) || !is_whole(y) || x > y) return NAN;
        return x + (double)gsl_rng_uniform_int(r, (unsigned long)(y - x + 1));
    }
}

typedef struct {
    epi_actor *actor;
    epi_variates *variates;
} drawing;

_Noreturn static void fail_to_draw(const epi_actor *a, int index, const epi_value *arguments,
                                   int count) {
    epi_text given = {.cx = a->cx};
    for (int i = 0; i < count; i++)
        epi_text_printf(&given, "%s%s", i ? ", " : "", epi_print(a->cx, arguments[i]));
    const char *name = distributions[index].name;
    epi_fail(a, "cannot draw from %s(%s); write %s%s", name, epi_text_chars(&given), name,
             distributions[index].usage);
}

static epi_value draw_any(epi_actor *a, const gsl_rng *r, int index, const epi_value *arguments,
                          int count) {
    double x[3] = {0}, result = NAN;
    if (count == distributions[index].arguments && index == DISCRETE) {
        result = discrete(a->cx, r, arguments[0]);
    } else if (count == distributions[index].arguments) {
        for (int i = 0; i < count; i++) x[i] = epi_real(a->cx, arguments[i]);
        if (isfinite(x[0] + x[1] + x[2])) result = sample(r, (distribution)index, x[0], x[1], x[2]);
    }
    if (isnan(result)) fail_to_draw(a, index, arguments, count);
    if (distributions[index].result == EPI_DOUBLE) return epi_double(result);
    return distributions[index].result == EPI_INT ? epi_int((int32_t)result)
                                                  : epi_bool(result != 0);
}

/* The commonest draw goes a short way. */
epi_value epi_variates_draw(epi_actor *a, epi_variates *v, int index, const epi_value *arguments,
                            int count) {
    const gsl_rng generator = generator_of(v);
    if (index == EXPONENTIAL && count == 1 && arguments->kind == EPI_DOUBLE &&
        is_within(arguments->real, 0, DBL_MAX))
        return epi_double(gsl_ran_exponential(&generator, arguments->real));
    return draw_any(a, &generator, index, arguments, count);
}

static epi_value draw(const epi_frame *frame, int index, const epi_value *arguments, int count) {
    const drawing *d = frame->user;
    return epi_variates_draw(d->actor, d->variates, index, arguments, count);
}

epi_value epi_variates_run(epi_actor *a, epi_variates *v, const epi_code *code,
                           const epi_value *locals) {
    drawing d = {a, v};
    return epi_code_run(a->cx, code, &(epi_frame){a->run->params, locals, draw, &d});
}
