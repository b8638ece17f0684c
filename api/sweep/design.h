/* The design of a sweep: which values and which seed each row has. Failures unwind. */
#ifndef EPI_API_SWEEP_DESIGN_H
#define EPI_API_SWEEP_DESIGN_H

#include "kernel/model.h"

/* One value, or a range of (first + i * step) * 10^exponent. */
typedef struct {
    const char *text; /* NULL for a range */
    int64_t first, step;
    int exponent;
    bool whole;
    int64_t level; /* of its first value */
} epi_stretch;

/* A parameter that is varied. Its values are texts, such as --set would be given. */
typedef struct {
    const char *path;
    const epi_param *param; /* in the model as it was loaded */
    EPI_VECTOR(epi_stretch) stretches;
    int64_t levels; /* 1 if it is drawn */
    int64_t stride; /* cases from one level to the next */
    bool joined;    /* its level is that of the factor before it */
    const struct epi_law *law;
    const char *law_text;
    double arguments[3];
} epi_factor;

/* In format 1 every row has a seed of its own, and the fingerprint leaves out data files. */
enum { EPI_TABLE_FORMAT = 2 };

typedef struct {
    int format; /* of the table */
    const epi_model *model;
    EPI_VECTOR(epi_factor) factors;
    int64_t runs; /* of each case */
    int64_t cases, rows;
    uint64_t seed;
} epi_design;

void epi_design_vary(epi_ctx *cx, epi_design *design, const char *path, const char *values);
void epi_design_add_cases(epi_ctx *cx, epi_design *design, const char *file);
/* Counts the cases and rows. */
void epi_design_settle(epi_ctx *cx, epi_design *design);

uint64_t epi_row_seed(const epi_design *design, int64_t row);
static inline int64_t epi_row_level(const epi_design *design, const epi_factor *f, int64_t row) {
    return row / design->runs / f->stride % f->levels;
}
const char *epi_level_text(epi_ctx *cx, const epi_factor *f, int64_t level);
const char *epi_row_text(epi_ctx *cx, const epi_design *design, const epi_factor *f, int64_t row);
/* Whether runs can give it a value without a model of their own. */
bool epi_is_tunable(const epi_param *param);
/* The value of a text for a parameter; absent if it has none outside of the model. */
epi_value epi_constant_for(epi_ctx *cx, const epi_param *param, const char *text);

/* Between this folder's files */

/* A factor without levels. Fails if the path is already varied or, with `hint`, unknown. */
epi_factor epi_factor_new(epi_ctx *cx, const epi_design *design, const char *path,
                          const char *hint);
/* Adds a level. A bare word for a parameter that holds a string is taken for that string. */
void epi_factor_add(epi_ctx *cx, epi_factor *f, const char *text);
/* Fails if the last level is not even an expression whose names mean something. */
void epi_factor_check_last(epi_ctx *cx, const epi_factor *f);
/* The value of an expression that needs no model; absent if it has none. */
epi_value epi_closed_value(epi_ctx *cx, const char *text);
/* The text of a double. */
const char *epi_real_text(epi_ctx *cx, double x);
/* The pieces between the separators that are outside of brackets and quotes, trimmed. */
typedef EPI_VECTOR(const char *) epi_pieces;
epi_pieces epi_split_outside(epi_ctx *cx, const char *text, char separator);

/* Returns false if `text` does not name a distribution. */
bool epi_law_parse(epi_ctx *cx, epi_factor *f, const char *text);
/* "; the distributions are ..." */
const char *epi_law_hint(epi_ctx *cx);
/* The value below which a part `p` of the distribution lies. */
const char *epi_law_draw(epi_ctx *cx, const epi_factor *f, double p);

#endif
