/* The shipped models with entities, and the distributions, against closed forms. */
#include "tests/entities/flows.h"

static void check_within_interval(const summary *s, const char *name, double exact, double widest) {
    char interval[64];
    snprintf(interval, sizeof interval, "%s.ci95", name);
    CU_ASSERT(figure(s, interval) < widest);
    CU_ASSERT(fabs(figure(s, name) - exact) <= figure(s, interval));
}

TEST(markovian_queues) {
    const char *model = "models/queue_mmck.xml";
    const double rho = 0.8;
    check_within_interval(summary_of(model, NULL, NULL), "Exit.meanAge", 1 / (1 - rho), 0.3);
    check_within_interval(summary_of(model, "room", "5"), "Line.lossShare",
                          (1 - rho) * pow(rho, 5) / (1 - pow(rho, 6)), 0.005);
    check_within_interval(summary_of(model, "servers", "2"), "Line.meanWait",
                          rho * rho / (4 - rho * rho), 0.02);
    check_within_interval(summary_of(model, "room", "1"), "Line.lossShare", rho / (1 + rho), 0.005);
}

TEST(the_furnace_restarts_in_no_time) {
    const outcome o = simulate("models/furnace_line.xml", &(simulation){.clone_every = 3});
    const sample *admitted, *finished, *heat;
    CU_ASSERT_EQUAL_FATAL(samples_of(o, "Counts.input[1]", &admitted), 5);
    CU_ASSERT_EQUAL_FATAL(samples_of(o, "Counts.input[2]", &finished), 6);
    for (int i = 1; i <= 5; i++) CHECK_NEAR(finished[i].time / (i * 10 * log(4.9)), 1, 1e-6);
    for (int i = 1; i < 5; i++) CHECK_NEAR(admitted[i].time, finished[i].time, 0);
    double first = NAN, last = NAN;
    for (int i = samples_of(o, "Temperature.input[0]", &heat); i--;) {
        if (heat[i].time != admitted[1].time) continue;
        first = heat[i].value;
        if (isnan(last)) last = first;
    }
    CHECK_NEAR(first, 800, 1e-6);
    CHECK_NEAR(last, 20, 0);
}

static double value_at(outcome o, const char *signal, double time) {
    const sample *s;
    int count = samples_of(o, signal, &s);
    while (count && s[count - 1].time > time) count--;
    return count ? s[count - 1].value : NAN;
}

TEST(the_train_keeps_its_timetable_and_its_passengers) {
    const outcome o = simulate("models/prt_train.xml", &(simulation){.clone_every = 7});
    static const double times[] = {35.157158351, 81.366970388, 90.767042973, 110.813449847,
                                   137.002599985};
    const sample *v, *people;
    const int count = samples_of(o, "Train.Speed.input[0]", &v);
    int seen = 0;
    for (int i = 1; i < count && seen < EPI_COUNT(times); i++)
        if (v[i].microstep == 1 && v[i].time == v[i - 1].time && v[i].time > 0 &&
            fabs(v[i].time / times[seen] - 1) < 1e-6)
            seen++;
    CU_ASSERT_EQUAL(seen, EPI_COUNT(times));
    CHECK_NEAR(value_at(o, "Train.Distance.input[0]", 150) / 2197.584955, 1, 1e-6);
    CHECK_NEAR(value_at(o, "Train.Speed.input[0]", 150), 0, 0);
    CU_ASSERT(final_value(o, "People.input[3]") > 0);
    for (int t = 0; t <= 600; t++)
        CHECK_NEAR(value_at(o, "People.input[1]", t) + value_at(o, "People.input[2]", t) +
                       value_at(o, "People.input[3]", t),
                   value_at(o, "People.input[0]", t), 0);
    for (int i = 0; i < samples_of(o, "People.input[2]", &people); i++)
        CU_ASSERT(people[i].value <= 6);
}

#define DRAWS(seed) DE(1e4, SOURCE(10000, "seed='" seed "'") WIRE(G, End) LOGGED("uniform(0, 1)"))

TEST(distributions_have_their_means_and_variances) {
    static const struct {
        const char *call;
        double mean, variance;
    } cases[] = {
        {"exponential(2)", 2, 4},
        {"uniform(1, 7)", 4, 3},
        {"normal(-1, 3)", -1, 9},
        {"lognormal(0, 0.25)", 1.031743, 0.068654},
        {"triangular(0, 1, 5)", 2, 21 / 18.0},
        {"gamma(3, 2)", 6, 12},
        {"erlang(4, 2)", 2, 1},
        {"weibull(2, 3)", 2.658681, 1.931417},
        {"beta(2, 6)", 0.25, 1 / 48.0},
        {"pareto(11, 2)", 2.2, 44 / 900.0},
        {"bernoulli(0.2) ? 1 : 0", 0.2, 0.16},
        {"poisson(3)", 3, 3},
        {"binomial(10, 0.3)", 3, 2.1},
        {"geometric(0.25)", 4, 12},
        {"uniformInt(1, 6)", 3.5, 35 / 12.0},
        {"discrete({1, 0, 3})", 1.5, 0.75},
    };
    for (int i = 0; i < EPI_COUNT(cases); i++) {
        char setting[64];
        snprintf(setting, sizeof setting, "End.expression=%s", cases[i].call);
        const char *const overrides[] = {setting, NULL};
        const sample *x;
        const int n = samples_of(simulate(DRAWS("7L"), &(simulation){.model.overrides = overrides}),
                                 "Log.input[0]", &x);
        double sum = 0, squares = 0;
        for (int k = 0; k < n; k++) {
            sum += x[k].value;
            squares += pow(x[k].value - cases[i].mean, 2);
        }
        CHECK_NEAR(sum / n, cases[i].mean, 4 * sqrt(cases[i].variance / n));
        CHECK_NEAR(squares / n / cases[i].variance, 1, 0.15);
    }
}

static double last_draw(const char *model, int run_seed) {
    const simulation how = {.run = {.has_seed = run_seed > 0, .seed = (uint64_t)run_seed}};
    return final_value(simulate(model, &how), "Log.input[0]");
}

TEST(the_seed_of_a_run_overrides_the_models) {
    CU_ASSERT(last_draw(DRAWS("1L"), 0) == last_draw(DRAWS("1L"), 0));
    CU_ASSERT(last_draw(DRAWS("1L"), 0) != last_draw(DRAWS("2L"), 0));
    CU_ASSERT(last_draw(DRAWS("1L"), 5) == last_draw(DRAWS("2L"), 5));
    CU_ASSERT(last_draw(DRAWS("1L"), 5) != last_draw(DRAWS("1L"), 6));
}

/* Drawing again after each refusal would favour the branch that never blocks. */
TEST(blocking_does_not_bias_a_random_route) {
    const summary *s = summary_of(DE(1e5, SOURCE(10000, "seed='1L'") BLOCK(Q, EntityQueue, "")
                                              BLOCK(W, OutputSwitch, "route='discrete({1, 1})'")
                                                  BLOCK(S, EntityServer, "serviceTime='5'")
                                                      BLOCK(K, EntitySink, "") WIRE(G, Q) WIRE(Q, W)
                                                          WIRE(W, S) WIRE(W, K) WIRE(S, K)),
                                  NULL, NULL);
    CHECK_NEAR(figure(s, "S.arrivals"), 5000, 200);
}
