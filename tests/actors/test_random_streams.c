/* Seeded streams. The expected numbers are those that Ptolemy II gives. */
#include "tests/actors/rig.h"

#define SEEDED " privateSeed='1L'"

static double draw(const char *actor, int number, const simulation *how) {
    return final_value(rig(actor, "output", number, NULL, how), "Out.input[0]");
}

TEST(distributions) {
    CHECK_NEAR(draw("Uniform" SEEDED, 3, NULL), 0.20771484130971707, 0);
    CHECK_NEAR(draw("Gaussian" SEEDED, 1, NULL), 1.561581040188955, 1e-15);
    CHECK_NEAR(draw("Gaussian" SEEDED, 4, NULL), -0.6245401364066232, 1e-15);
    CHECK_NEAR(draw("Triangular" SEEDED, 1, NULL), 0.6331745583409534, 0);
    CHECK_NEAR(draw("Triangular" SEEDED, 2, NULL), 0.45281387539043105, 0);
    CHECK_TEXT(SOURCE("Bernoulli" SEEDED, 4), "false true true true");
    CHECK_TEXT(SOURCE("RandomInteger" SEEDED, 3), "-1155869325 431529176 1761283695");
    CHECK_TEXT(SOURCE("DiscreteRandomSource pmf='{0.3, 0.3, 0.4}' values='{10, 20, 30}'" SEEDED, 4),
               "30 20 10 20");
}

#define COLT(generator) "ColtExponential generatorClass='" generator "'" SEEDED

TEST(colt_generators) {
    CHECK_NEAR(draw(COLT("DRand"), 3, NULL), 0.27934244886232457, 1e-15);
    CHECK_NEAR(draw(COLT("MersenneTwister (MT19937)"), 1, NULL), 0.7880364783381258, 1e-15);
    CHECK_NEAR(draw(COLT("Ranmar"), 1, NULL), 0.153849334350061, 1e-15);
    CHECK_NEAR(draw(COLT("Ranlux"), 1, NULL), 0.05562381865640982, 1e-15);
    CHECK_NEAR(draw(COLT("Ranecu"), 1, NULL), 1.8961659840104275e-5, 1e-18);
}

TEST(the_last_shared_seed_is_mixed_with_each_name) {
    const outcome o = simulate(
        "<model name='top'><director class='SDF' iterations='1'/>"
        "<entity name='U' class='Uniform' seed='7L'/><entity name='V' class='Uniform' seed='1L'/>"
        "<entity name='C' class='ColtExponential'/><entity name='Out' class='Recorder'/>"
        "<connect from='U.output' to='Out.input'/><connect from='V.output' to='Out.input'/>"
        "<connect from='C.output' to='Out.input'/></model>",
        NULL);
    CHECK_NEAR(final_value(o, "Out.input[0]"), 0.9062323529172924, 0);
    CHECK_NEAR(final_value(o, "Out.input[1]"), 0.9086510458656655, 0);
    CHECK_NEAR(final_value(o, "Out.input[2]"), 0.76518791287032, 1e-14);
}

TEST(the_seed_of_a_run_overrides_the_model) {
    const simulation one = {.run = {.has_seed = true, .seed = 1}},
                     two = {.run = {.has_seed = true, .seed = 2}};
    CU_ASSERT_EQUAL(draw("Uniform" SEEDED, 1, &one), draw("Uniform", 1, &one));
    CU_ASSERT_NOT_EQUAL(draw("Uniform" SEEDED, 1, &one), draw("Uniform" SEEDED, 1, &two));
}

TEST(a_poisson_clock_is_the_same_under_both_timed_directors) {
    const char *const directors[] = {"DE", "Continuous"};
    for (int i = 0; i < EPI_COUNT(directors); i++) {
        char xml[RIG_SIZE] = "";
        rig_add(xml,
                "<model name='m'><director class='%s' stopTime='2'/><entity name='A' "
                "class='PoissonClock'" SEEDED "/><entity name='Out' class='Recorder'/><connect "
                "from='A.output' to='Out.input'/></model>",
                directors[i]);
        CHECK_TEXT(trace_of(simulate(xml, NULL), "Out.input[0]"),
                   "1@(0,1) 0@(1.3125911792,1) 1@(1.8403608993,1)");
    }
}

TEST(impossible_distributions_are_refused) {
    CHECK_CONTAINS(SOURCE("Uniform lowerBound='2'", 1), "is above upperBound");
    CHECK_CONTAINS(SOURCE("Triangular mode='2'", 1), "must lie between");
    CHECK_CONTAINS(SOURCE("DiscreteRandomSource pmf='{0.5, 0.4}'", 1), "add up to 0.9");
}
