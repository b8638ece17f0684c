/* Seeded random hybrid models give the same trace on the tape, off it, and through clones. */
#include "tests/support/simulate.h"

enum { MODELS = 60, CELLS = 4 };

typedef struct {
    epi_text text;
    uint64_t stream;
} writer;

static int pick(writer *w, int count) {
    w->stream = w->stream * 6364136223846793005U + 1442695040888963407U;
    return (int)(w->stream >> 33) % count;
}

static void add_rate(writer *w) {
    static const char *const formulas[] = {
        "-x + sin(u)",
        "cos(3.0*time) - 0.5*x",
        "u*(1.0 - x*x)/(2.0 + u*u)",
        "min(u, 0.5) - abs(x)*x",
        "x > u ? 1.0 - x : 0.5 - x",
        "k*exp(-u*u) - x^3",
        "acosh(1.5 + u*u) - tanh(x) - x + 0.1*floor(3*time)",
    };
    epi_text_printf(&w->text,
                    "<entity name='f' class='Expression' expression='%s'/>"
                    "<entity name='x' class='Integrator' initialState='%d.25'/>"
                    "<connect from='u' to='f.u'/><connect from='x.state' to='f.x, y'/>"
                    "<connect from='f.output' to='x.derivative'/>",
                    formulas[pick(w, EPI_COUNT(formulas))], pick(w, 3) - 1);
}

static void add_events(writer *w) {
    switch (pick(w, 4)) {
    case 0:
        epi_text_printf(&w->text,
                        "<entity name='e' class='LevelCrossingDetector' level='0.%d' "
                        "direction='rising'/><connect from='x.state' to='e.trigger'/>",
                        1 + pick(w, 6));
        break;
    case 1:
        epi_text_printf(&w->text, "<entity name='e' class='DiscreteClock' period='0.%d'/>",
                        3 + pick(w, 6));
        break;
    case 2:
        epi_text_printf(&w->text, "<entity name='e' class='PeriodicSampler' samplePeriod='0.7'/>"
                                  "<connect from='x.state' to='e.input'/>");
        break;
    default: return;
    }
    epi_text_printf(
        &w->text,
        "<entity name='s' class='Sampler'/><entity name='late' class='MicrostepDelay'/>"
        "<entity name='kick' class='Scale' factor='-0.5'/>"
        "<connect from='e.output' to='s.trigger'/><connect from='x.state' to='s.input'/>"
        "<connect from='s.output' to='kick.input'/>"
        "<connect from='kick.output' to='late.input'/>"
        "<connect from='late.output' to='x.%s'/>",
        pick(w, 2) ? "impulse" : "initialState");
}

static void add_modes(writer *w) {
    static const char *const guards[] = {"y > 0.4",
                                         "y &lt; 0.1",
                                         "timeout(0.6)",
                                         "y > u + 0.2",
                                         "u > 0.1 &amp;&amp; y > 0.3",
                                         "y > 0.6 || u > 0.5",
                                         "u > 0.4 || timeout(0.7)"};
    for (int i = 0; i < 2; i++) {
        epi_text_printf(&w->text, "<state name='m%d'><director class='Continuous'/>", i);
        add_rate(w);
        add_events(w);
        epi_text_printf(&w->text, "</state>");
        if (i)
            epi_text_printf(&w->text, "<transition from='m1' guard='timeout(0.%d)'",
                            2 + pick(w, 7));
        else
            epi_text_printf(&w->text, "<transition from='m0' guard='%s'",
                            guards[pick(w, EPI_COUNT(guards))]);
        epi_text_printf(&w->text, " to='m%d' history='%s' set='m%d.x.initialState = y; k = 0.%d'/>",
                        1 - i, pick(w, 2) ? "true" : "false", 1 - i, pick(w, 9));
    }
}

static void add_cell(writer *w, int i) {
    const int kind = pick(w, 3);
    epi_text_printf(&w->text,
                    "<entity name='c%d' %s><port name='u' direction='input'/>"
                    "<port name='y' direction='output'/>%s",
                    i, kind == 2 ? "class='ModalModel'" : "",
                    kind == 1 ? "<director class='Continuous' maxStepSize='0.3'/>" : "");
    if (kind == 2) {
        add_modes(w);
    } else {
        add_rate(w);
        add_events(w);
    }
    epi_text_printf(&w->text,
                    "</entity><entity name='lag%d' class='Integrator'/>"
                    "<connect from='c%d.y' to='lag%d.derivative, P.input'/>"
                    "<connect from='lag%d.state' to='c%d.u'/>",
                    i, i, i, i, (i + 1) % CELLS);
}

static const char *random_model(epi_ctx *cx, int seed) {
    writer w = {{.cx = cx}, (uint64_t)seed};
    epi_text_printf(&w.text,
                    "<model name='m'><property name='k' value='1.0'/>"
                    "<director class='Continuous' stopTime='3' ODESolver='ExplicitRK%sSolver'/>"
                    "<entity name='P' class='TimedPlotter'/>",
                    seed % 2 ? "23" : "45");
    for (int i = 0; i < CELLS; i++) add_cell(&w, i);
    epi_text_printf(&w.text, "</model>");
    return w.text.chars;
}

static bool same_samples(outcome a, outcome b, const char *signal) {
    const sample *x, *y;
    const int count = samples_of(a, signal, &x);
    if (count != samples_of(b, signal, &y)) return false;
    for (int i = 0; i < count; i++)
        if (x[i].time != y[i].time || x[i].microstep != y[i].microstep || x[i].value != y[i].value)
            return false;
    return count > 0;
}

TEST(the_tape_equals_the_plain_evaluator) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    for (int seed = 0; seed < MODELS; seed++) {
        const char *model =
            seed % 4 < 2 ? random_model(&cx, seed) : by_ptolemy(random_model(&cx, seed));
        const epi_elab_options options = {.as_ptolemy = true};
        const outcome plain = simulate(model, &(simulation){options, .run.no_tape = true});
        const outcome others[] = {simulate(model, &(simulation){options}),
                                  simulate(model, &(simulation){options, .clone_every = 7})};
        CHECK_TEXT(plain.error, "");
        for (int i = 0; i < EPI_COUNT(others); i++) {
            bool same = others[i].fault == plain.fault &&
                        others[i].counters.rejected_steps == plain.counters.rejected_steps;
            for (int cell = 0; cell < CELLS; cell++)
                same &= same_samples(plain, others[i], epi_format(&cx, "P.input[%d]", cell));
            CHECK_TEXT(same ? "" : epi_format(&cx, "%d %s %s", seed, others[i].error, model), "");
        }
    }
    epi_arena_free(&arena);
}

TEST(accurate_solvers_do_not_depend_on_who_sleeps) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    for (int seed = 0; seed < MODELS; seed++) {
        const char *model = random_model(&cx, seed);
        const char *const solvers[] = {"dopri5", "rk8pd", "bdf", "rk4"};
        simulation how = {.model.solver = solvers[seed % 4],
                          .run = {.rtol = 1e-5, .atol = 1e-7, .max_chatter = 100}};
        const outcome whole = simulate(model, &how);
        how.clone_every = 7;
        const outcome cloned = simulate(model, &how);
        CHECK_TEXT(whole.error, "");
        bool same = cloned.fault == whole.fault;
        for (int cell = 0; cell < CELLS; cell++)
            same &= same_samples(whole, cloned, epi_format(&cx, "P.input[%d]", cell));
        CHECK_TEXT(same ? "" : epi_format(&cx, "%d %s %s", seed, cloned.error, model), "");
    }
    epi_arena_free(&arena);
}
