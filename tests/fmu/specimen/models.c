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

enum { X, DX, K, U, Y, LONGEST, FAILURE, MANNER };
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

/* It starts at its input, and follows it. */
enum { GOAL = 2 };
static void follow(data *d) {
    if (d->is_initializing) V(X) = V(GOAL);
    V(DX) = V(GOAL) - V(X);
}

/* Robertson's reactions, with the third species left out. */
static void react(data *d) {
    V(2) = -0.04 * V(0) + 1e4 * V(1) * (1 - V(0) - V(1));
    V(3) = -V(2) - 3e7 * V(1) * V(1);
}

static void run_on(data *d) { V(DX) = 1; }

/* The program's libraries have a function of this name too. */
unsigned long crc32(unsigned long sum, const unsigned char *bytes, unsigned size);
unsigned long crc32(unsigned long sum, const unsigned char *bytes, unsigned size) { return 42; }

/* It tells how it is treated, and at its start asks for an event at a time that it is given. */
enum { TOLERANCE, SUM, ROUNDS, ASKED, SCALED, SLOPE };
static void witness(data *d) {
    V(TOLERANCE) = d->tolerance;
    V(SUM) = (double)crc32(0, NULL, 0);
    V(SCALED) = V(SLOPE);
}
static void count_round(data *d) { d->event_time = ++V(ROUNDS) == 1 ? V(ASKED) : INFINITY; }

static const specimen specimens[] = {
    {"follower",
     {{"x", STATE, .first_source = GOAL}, {"der(x)"}, {"u", INPUT}},
     .states = 1,
     .compute = follow},
    {"reaction",
     {{"a", STATE, .start = 1}, {"b", STATE}, {"der(a)"}, {"der(b)"}},
     .states = 2,
     .compute = react,
     .nominals = {1e-4, 1e-2},
     .experiment = "stopTime='1e7' tolerance='1e-4'"},
    {"tiny",
     {{"x", STATE, .start = 1e-9}, {"der(x)"}, {"k", FIXED, .start = 1}, {"u", INPUT}, {"y"}},
     .states = 1,
     .compute = lag,
     .nominals = {1e-9}},
    {"coarse", {{"x", STATE}, {"der(x)"}}, .states = 1, .compute = run_on, .inner_step = 0.1},
    {"witness",
     {{"tolerance", OUTPUT},
      {"sum", OUTPUT},
      {"rounds", OUTPUT, "Int32"},
      {"_asked", FIXED, .start = INFINITY, .extras = "min='-1'"},
      {"y", OUTPUT, .source = SLOPE},
      {"u", INPUT, .extras = "max='10'"}},
     .compute = witness,
     .update = count_round},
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
      {"failure", FIXED, .start = INFINITY},
      {"manner", FIXED, "Int32"}},
     .states = 1,
     .compute = lag,
     .longest = LONGEST,
     .failure = FAILURE,
     .manner = MANNER},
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
