/* Small models, from which FMUs for the tests are made. A variable's value reference is its index.
 * The continuous states come first, and then their derivatives. */
#ifndef EPI_TESTS_FMU_SPECIMEN_H
#define EPI_TESTS_FMU_SPECIMEN_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_VARIABLES = 24, MOST_ELEMENTS = 4, LONGEST_TEXT = 32 };

typedef enum { LOCAL, STATE, OUTPUT, INPUT, FIXED, TUNABLE, STRUCTURAL } role;

typedef struct {
    const char *name;
    role role;
    const char *type; /* as FMI 3.0 calls it; NULL for a continuous Float64 */
    double start;
    int source; /* of an output: the input that it depends on, or 0 */
    bool is_array;
    int first_source;   /* of a state: the input that it starts at, or 0 */
    const char *extras; /* attributes */
} variable;

enum { IN_RATES, IN_GETTING, IN_SETTING, FATALLY };

/* All that changes in a model. */
typedef struct {
    double time, event_time;
    double values[MOST_VARIABLES][MOST_ELEMENTS];
    char texts[MOST_VARIABLES][LONGEST_TEXT];
    double tolerance;
    bool again, terminate, is_initializing;
    int letter; /* the first of its resource */
} data;

typedef struct {
    const char *name;
    variable variables[MOST_VARIABLES];
    int states, length; /* how many variables are states; which one sizes the arrays, or 0 */
    void (*compute)(data *d);
    void (*update)(data *d);
    bool (*wants_event)(const data *d); /* after a step */
    double (*indicator)(const data *d);
    /* The variables that give the longest step that it takes, and the time at which it fails; or 0.
     */
    int longest, failure;
    int manner; /* the variable that tells in which call it objects, and how badly it fails; or 0 */
    double nominals[2];
    double inner_step;      /* if its results come only at multiples of that */
    const char *experiment; /* attributes, in place of the usual ones */
} specimen;

/* The name may be followed by "-plain", or by "-secret" for one that does not declare its inner
 * step. NULL if there is none. */
const specimen *specimen_named(const char *name);
/* Whether it is without states to go back to, variable steps and an event mode. */
bool specimen_is_plain(const char *name);
/* NULL if FMI 2.0 lacks the type. */
const char *specimen_old_type(const variable *v);

#endif
