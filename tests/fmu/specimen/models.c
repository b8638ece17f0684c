/* The equations of the specimens. */
#include "tests/fmu/specimen/specimen.h"

#include <math.h>
#include <string.h>

#define V(i) (d->values[i][0])

enum { H, SPEED, DH, DSPEED, E, BOUNCES };
static void fall(data *d) {
    V(DH) = V(SPEED);
    V(DSPEED) = -10;
}
static double height(const data *d) { return V(H); }
static void bounce(data *d) {
    if (V(H) > 0 || V(SPEED) >= 0) return;
    V(H) = 1e-300;
    V(SPEED) *= -V(E);
    V(BOUNCES)++;
}

enum { X, DX, K, U, Y, LONGEST, FAILURE };
static void lag(data *d) {
    V(DX) = V(U) - V(K) * V(X);
    V(Y) = V(X) + V(U);
}

/* The copy follows the count a round later. The period is no whole number of ticks. */
enum { COUNT, COPY, LIMIT };
static void climb(data *d) {
    V(COPY) = V(COUNT);
    d->again = d->time == d->event_time;
    V(COUNT) += d->again;
    d->event_time = (V(COUNT) + 1) / 3;
    d->terminate = V(COPY) >= V(LIMIT);
}

/* An angle that is brought back below 1 by step events. */
enum { TURNS = 2, TOTAL };
static void turn(data *d) {
    V(DX) = 1;
    V(TOTAL) = V(X) + V(TURNS);
}
static bool has_turned(const data *d) { return V(X) >= 1; }
static void wrap(data *d) {
    V(TURNS) += floor(V(X));
    V(X) -= floor(V(X));
}

enum { LETTER };
static void echo(data *d) {
    V(LETTER) = d->letter;
    for (int i = 1; i + 1 < MOST_VARIABLES; i += 2) {
        V(i + 1) = V(i);
        memcpy(d->texts[i + 1], d->texts[i], LONGEST_TEXT);
    }
}
#define PAIR(name, type, index)                                                                    \
    {name "_in", INPUT, type, 1}, { name "_out", OUTPUT, type, .source = (index) }

enum { RATES = 2, N };
static void decay(data *d) {
    for (int i = 0; i < MOST_ELEMENTS; i++)
        d->values[DX][i] = -d->values[RATES][i] * d->values[X][i];
}

static const specimen specimens[] = {
    {"ball",
     {{"h", STATE, .start = 5},
      {"v", STATE},
      {"der(h)"},
      {"der(v)"},
      {"e", TUNABLE, .start = 0.8},
      {"bounces", OUTPUT, "Int32"}},
     .states = 2,
     .compute = fall,
     .update = bounce,
     .indicator = height},
    {"lag",
     {{"x", STATE, .start = 1},
      {"der(x)"},
      {"gain.k", TUNABLE, .start = 1},
      {"u", INPUT},
      {"sum.y", OUTPUT, .source = U},
      {"longest", FIXED, .start = INFINITY},
      {"failure", FIXED, .start = INFINITY}},
     .states = 1,
     .compute = lag,
     .longest = LONGEST,
     .failure = FAILURE},
    {"stair",
     {{"count", OUTPUT, "Int32"}, {"copy", OUTPUT, "Int32"}, {"limit", FIXED, "Int32", 4}},
     .update = climb},
    {"echo",
     {{"letter", OUTPUT, "Int32"},
      PAIR("real", "Float64", 1),
      PAIR("integer", "Int32", 3),
      PAIR("boolean", "Boolean", 5),
      PAIR("option", "Enumeration", 7),
      PAIR("text", "String", 9),
      PAIR("single", "Float32", 11),
      PAIR("tiny", "Int8", 13),
      PAIR("word", "UInt16", 15),
      PAIR("huge", "UInt64", 17),
      PAIR("bytes", "Binary", 19)},
     .compute = echo},
    {"wheel",
     {{"angle", STATE}, {"der(angle)"}, {"turns", OUTPUT, "Int32"}, {"total", OUTPUT}},
     .states = 1,
     .compute = turn,
     .update = wrap,
     .wants_event = has_turned},
    {"vector",
     {{"x", STATE, .start = 1, .is_array = true},
      {"der(x)", .is_array = true},
      {"rates", FIXED, .start = 1, .is_array = true},
      {"n", STRUCTURAL, "UInt64", 2}},
     .states = 1,
     .length = N,
     .compute = decay},
};

const specimen *specimen_named(const char *name) {
    for (size_t i = 0; i < sizeof specimens / sizeof *specimens; i++)
        if (strncmp(name, specimens[i].name, strcspn(name, "-")) == 0) return &specimens[i];
    return NULL;
}

bool specimen_is_plain(const char *name) { return strstr(name, "-plain"); }

const char *specimen_old_type(const variable *v) {
    if (!v->type || strcmp(v->type, "Float64") == 0) return "Real";
    if (strcmp(v->type, "Int32") == 0) return "Integer";
    return strstr("Boolean Enumeration String", v->type) ? v->type : NULL;
}
