/* The library's classes that are written as equations, and what transitions' actions can name. */
#include "tests/equations/written.h"

#define DRIVEN(stop, block, input)                                                                 \
    AMONG(stop, "<entity name='B' class=" block                                                    \
                "/>" TEXT("u = " input) "<connect from='u' to='B.input'/>")

TEST(a_pid_has_its_three_terms) {
    CHECK_END(DRIVEN("1", "'FilteredPID' Kp='2' Ki='4' Kd='3' filter='0.5'", "time"), "B.output",
              4 + 3 * (1 - exp(-2)), 1e-6);
    CHECK_END(DRIVEN("0.25", "'SampledPID' Kp='2' Ki='10' Kd='3'", "time"), "B.output",
              0.4 + 0.3 + 3, 1e-9);
}

TEST(a_limited_pid_does_not_wind_up) {
    CHECK_END(DRIVEN("30", "'FilteredPID' Ki='1' upper='2'", "1"), "B.integral", 2, 1e-6);
    CHECK_END(DRIVEN("30", "'SampledPID' Ki='2.5' upper='2'", "1"), "B.integral", 1, 1e-9);
}

TEST(a_limited_integrator_leaves_its_limit_when_the_input_turns) {
    CHECK_END(DRIVEN("3", "'LimitedIntegrator' upper='0.5'", "cos(time)"), "B.output", sin(3) - 0.5,
              1e-6);
}

TEST(nonlinearities_have_their_shapes) {
    CHECK_END(DRIVEN("1", "'RateLimiter' rising='2'", "5"), "B.output", 2, 1e-6);
    CHECK_END(DRIVEN("1", "'DeadZone'", "-2*time"), "B.output", -1.5, 1e-9);
    CHECK_NEAR(final_value(solved(DRIVEN("3", "'Backlash'", "sin(time)"), NULL), "B.output"), 0.5,
               1e-6);
    CHECK_END(DRIVEN("3.5", "'Relay'", "sin(time)"), "B.output", 1, 0);
    CHECK_END(DRIVEN("6.5", "'Relay'", "sin(time)"), "B.output", 0, 0);
    CHECK_END(DRIVEN("1.5", "'Relay'", "cos(time)"), "B.output", 1, 0);
    CHECK_END(DRIVEN("0.5", "'Table1D' x='{0, 1}' y='{2, 4}'", "time"), "B.output", 3, 1e-9);
}

TEST(a_large_state_space_is_one_product) {
    const char *model =
        AMONG("1", "<entity name='S' class='LinearStateSpace' A='-identityMatrixDouble(20)' "
                   "B='zeroMatrixDouble(20, 1) + 1' "
                   "C='zeroMatrixDouble(1, 20) + 1' D='[3]' initialStates='zeroMatrixDouble(1, "
                   "20)'/><entity name='u' class='Const' value='1'/>"
                   "<entity name='D' class='Display'/><connect from='u' to='S.input'/><connect "
                   "from='S.output' to='D'/>");
    CHECK_END(model, "D.input[0]", 23 - 20 * exp(-1), 1e-6);
}

#define MACHINE(actions)                                                                           \
    UNDER(                                                                                         \
        "'SDF' iterations='3'",                                                                    \
        "<entity name='S' class='Ramp' init='1'/><entity name='F' class='FSMActor' "               \
        "total='0'><port name='u' direction='input'/>"                                             \
        "<port name='y' direction='output'/><state name='s'/><transition from='s' to='s' " actions \
        "/></entity>"                                                                              \
        "<entity name='D' class='Display'/><connect from='S' to='F.u'/><connect from='F.y' "       \
        "to='D'/>")

TEST(actions_read_local_names_and_their_own_outputs) {
    CHECK_TEXT(values_of(simulate(MACHINE("output='e = 2*u; y = e + total' set='total = total + e; "
                                          "f = y; total = total + f'"),
                                  NULL),
                         "D.input[0]"),
               "2 8 22");
    CHECK_CONTAINS(simulate(MACHINE("output='yy = u'"), NULL).error, "did you mean 'y'");
}

#define PLANT(rest)                                                                                \
    AMONG(                                                                                         \
        "1",                                                                                       \
        PARAMETER("d",                                                                             \
                  "0.0") "<entity name='P' class='LinearStateSpace' A='[-1]' D='[d]'/>"            \
                         "<connect from='u' to='P.input'/><connect from='P.output' to='y'/>" rest)
#define SETS_D                                                                                     \
    "<entity name='At' class='SingleEvent' time='0.5' value='2.0'/>"                               \
    "<entity name='Set' class='SetVariable' variableName='d'/><connect from='At' to='Set.input'/>"

TEST(a_state_space_is_fed_back_if_it_can_never_feed_through) {
    CHECK_END(PLANT(TEXT("u = 1 - y \n z = y")), "z", (1 - exp(-2)) / 2, 1e-7);
    CHECK_END(PLANT(TEXT("u = 1 \n z = y") SETS_D), "z", 3 - exp(-1), 1e-7);
    CHECK_CONTAINS(solved(PLANT(TEXT("u = 1 - y") SETS_D), "auto").error, "loop");
}
