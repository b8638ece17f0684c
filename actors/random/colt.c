/* Exponential random numbers, from the generators of the Colt library as Ptolemy II seeds them. */
#include "kernel/support/actor_parts.h"
#include "kernel/support/random.h"

#include <gsl/gsl_rng.h>
#include <stdlib.h>

enum { OUTPUT, TRIGGER };
enum { LAMBDA = EPI_SEED_PARAM_COUNT, GENERATOR };
enum { DRAND, TWISTER, RANMAR, RANLUX, RANECU };

typedef struct {
    epi_value drawn; /* in this iteration */
    epi_list words;  /* the state of a generator of GSL's */
    epi_random seed; /* only to know the seed, and when it changes */
    int64_t word;    /* the state of the others */
} source;

static const epi_port_def ports[] = {
    {"output", EPI_OUT, "double"},
    EPI_TRIGGER_PORT,
    {"lambda", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def params[] = {
    EPI_SEED_PARAMS,
    [LAMBDA] = {"lambda", "1.0", "double"},
    [GENERATOR] = {"generatorClass", "DRand", NULL, EPI_STRING_MODE,
                   "DRand|MersenneTwister (MT19937)|Ranmar|Ranlux|Ranecu", "colt"},
};

static gsl_rng gsl_generator(epi_actor *a, source *s) {
    const int choice = epi_param_choice(a, GENERATOR);
    const gsl_rng_type *type = choice == TWISTER  ? gsl_rng_mt19937
                               : choice == RANMAR ? gsl_rng_ranmar
                                                  : gsl_rng_ranlux;
    epi_list_resize(a->cx, &s->words, (epi_shape)EPI_SHAPE(uint64_t, 0, 0),
                    (int)((type->size + 7) / 8));
    return (gsl_rng){type, epi_list_at(&s->words, 0)};
}

/* Colt fills the twister with a shift that extends the sign. GSL's state begins with the words. */
static void seed_twister(const gsl_rng *generator, int32_t seed) {
    enum { WORDS = 624 };
    gsl_rng_set(generator, 1);
    unsigned long *words = generator->state;
    uint32_t w = (uint32_t)seed;
    for (uint32_t i = 0; i < WORDS; i++) {
        words[i] = w;
        w = 1812433253U * (w ^ (uint32_t)((int32_t)w >> 30)) + i + 1;
    }
}

static void seed_generator(epi_actor *a, source *s) {
    const int choice = epi_param_choice(a, GENERATOR);
    const int32_t seed = (int32_t)s->seed.seed;
    const int64_t size = llabs(seed);
    if (choice == DRAND) {
        s->word = 4 * (size >= 1073741823 ? size >> 3 : size) + 1;
    } else if (choice == RANECU) {
        s->word = size;
    } else {
        const gsl_rng generator = gsl_generator(a, s);
        if (choice == TWISTER)
            seed_twister(&generator, seed);
        else
            gsl_rng_set(&generator, (unsigned long)(choice == RANMAR ? size % 899999963 : size));
    }
}

/* In (0, 1). */
static double uniform(epi_actor *a, source *s) {
    switch (epi_param_choice(a, GENERATOR)) {
    case DRAND: s->word = 663608941 * s->word & UINT32_MAX; return (double)s->word * 0x1p-32;
    case RANECU: /* the first of L'Ecuyer's two components is stuck at zero */
        s->word = 40692 * s->word % 2147483399;
        return (double)(2147483562 - s->word) * 4.656613e-10;
    default: {
        const gsl_rng generator = gsl_generator(a, s);
        return gsl_rng_uniform_pos(&generator);
    }
    }
}

static void start(epi_actor *a, void *state) {
    source *s = state;
    s->drawn = epi_absent();
    if (epi_random_start(a, &s->seed)) seed_generator(a, s);
}

static void changed(epi_actor *a, void *state, int param) {
    if (param == GENERATOR) seed_generator(a, state);
}

static void fire(epi_actor *a, void *state) {
    source *s = state;
    if (!epi_is_present(s->drawn)) {
        if (epi_random_follow(a, &s->seed)) seed_generator(a, s);
        s->drawn = epi_double(-log(uniform(a, s)) / epi_param_real(a, LAMBDA));
    }
    epi_send(a, OUTPUT, s->drawn);
}

static void commit(epi_actor *a, void *state) { ((source *)state)->drawn = epi_absent(); }

const epi_class epi_colt_exponential_class = {
    .name = "ptolemy.actor.lib.colt.ColtExponential",
    .doc = "Sends exponentially distributed random numbers with mean 1/lambda.",
    .traits = EPI_EAGER | EPI_SEQUENCE,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(source, 1, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
    .changed = changed,
};
