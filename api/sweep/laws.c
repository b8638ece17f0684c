/* The distributions from which a parameter may be drawn, by their quantile functions. */
#include "api/sweep/design.h"

#include <gsl/gsl_cdf.h>

static double normal(double p, const double *a) { return a[0] + gsl_cdf_gaussian_Pinv(p, a[1]); }
static double lognormal(double p, const double *a) { return exp(normal(p, a)); }
static double uniform(double p, const double *a) { return gsl_cdf_flat_Pinv(p, a[0], a[1]); }
static double loguniform(double p, const double *a) { return a[0] * pow(a[1] / a[0], p); }
static double exponential(double p, const double *a) { return gsl_cdf_exponential_Pinv(p, a[0]); }
static double weibull(double p, const double *a) { return gsl_cdf_weibull_Pinv(p, a[0], a[1]); }
static double integers(double p, const double *a) { return a[0] + floor(p * (a[1] - a[0] + 1)); }

static double triangular(double p, const double *a) {
    const double width = a[2] - a[0], rising = a[1] - a[0];
    return p * width < rising ? a[0] + sqrt(p * width * rising)
                              : a[2] - sqrt((1 - p) * width * (width - rising));
}

enum { ASCENDING = 1, POSITIVE = 2, SPREAD_LAST = 4, WHOLE = 8 };

static const struct epi_law {
    const char *name, *arguments;
    int count;
    unsigned rules;
    double (*quantile)(double p, const double *arguments);
} laws[] = {
    {"normal", "mean, deviation", 2, SPREAD_LAST, normal},
    {"uniform", "low, high", 2, ASCENDING, uniform},
    {"lognormal", "mu, sigma", 2, SPREAD_LAST, lognormal},
    {"loguniform", "low, high", 2, ASCENDING | POSITIVE, loguniform},
    {"triangular", "low, mode, high", 3, ASCENDING, triangular},
    {"exponential", "mean", 1, POSITIVE, exponential},
    {"weibull", "scale, shape", 2, POSITIVE, weibull},
    {"integers", "low, high", 2, ASCENDING | WHOLE, integers},
};

const char *epi_law_hint(epi_ctx *cx) {
    epi_text hint = {.cx = cx};
    for (int i = 0; i < EPI_COUNT(laws); i++)
        epi_text_printf(&hint, "%s%s", i ? ", " : "; the distributions are ", laws[i].name);
    return hint.chars;
}

/* What argument `i` should have been, or NULL. */
static const char *objection(const struct epi_law *law, const double *a, int i) {
    if (!isfinite(a[i])) return "finite numbers";
    if (law->rules & ASCENDING && i && a[i] < a[i - 1]) return "numbers in ascending order";
    if (law->rules & POSITIVE && a[i] <= 0) return "numbers above zero";
    if (law->rules & SPREAD_LAST && i && a[i] < 0) return "a spread that is not negative";
    if (law->rules & WHOLE && (a[i] != floor(a[i]) || fabs(a[i]) > INT32_MAX)) return "ints";
    return NULL;
}

static void read_arguments(epi_ctx *cx, epi_factor *f, const char *text, const char *inside) {
    const struct epi_law *law = f->law;
    const epi_pieces pieces = epi_split_outside(cx, inside, ',');
    if (pieces.count != law->count)
        epi_raise(cx, "in '%s', write %s(%s)", text, law->name, law->arguments);
    for (int i = 0; i < law->count; i++) {
        const epi_value v = epi_closed_value(cx, pieces.items[i]);
        f->arguments[i] = v.kind == EPI_INT || v.kind == EPI_DOUBLE ? epi_real(cx, v) : NAN;
        const char *wanted = objection(law, f->arguments, i);
        if (wanted)
            epi_raise(cx, "in '%s', %s(%s) needs %s", text, law->name, law->arguments, wanted);
    }
}

bool epi_law_parse(epi_ctx *cx, epi_factor *f, const char *text) {
    const char *open = strchr(text, '('), *last = text + strlen(text) - 1;
    if (!open || *last != ')') return false;
    const char *name = epi_trim(cx, epi_copy_text(cx, text, (size_t)(open - text)));
    /* As an expression this would be drawn once, and be the same in every run. */
    if (epi_same(name, "gaussian")) name = "normal";
    for (int i = 0; i < EPI_COUNT(laws) && !f->law; i++)
        if (epi_same(laws[i].name, name)) f->law = &laws[i];
    if (f->law) read_arguments(cx, f, text, epi_copy_text(cx, open + 1, (size_t)(last - open - 1)));
    return f->law != NULL;
}

const char *epi_law_draw(epi_ctx *cx, const epi_factor *f, double p) {
    const double x = f->law->quantile(p, f->arguments);
    return f->law->rules & WHOLE ? epi_format(cx, "%.0f", x + 0.0) : epi_real_text(cx, x);
}
