/* when, every, keep and assert; modes; and the directors that have no derivatives. */
#include "tests/equations/written.h"

TEST(a_clause_runs_when_its_condition_becomes_true) {
    CHECK_END(UNTIL("3.5", "x' = 1\nwhen x > 1: x := 0, n := n + 1"), "n", 3, 0);
    CHECK_END(UNTIL("2", "x' = 1\nwhen x >= 0: n := n + 1"), "n", 0, 0);
    CHECK_END(UNTIL("2", "x' = 1\nwhen x > 0: n := n + 1"), "n", 1, 0);
    CHECK_END(UNTIL("2", "x' = 1\nwhen x > 0.5 && x < 0.5001 || false: at := time"), "at", 0.5,
              1e-8);
    CHECK_END(UNTIL("10", "when sin(time) > 0.5: n := n + 1"), "n", 2, 0);
    CHECK_END(UNTIL("2", "x' = 1\nwhen x == 1: at := time"), "at", 1, 1e-8);
}

TEST(a_clause_on_time_is_on_time) {
    CHECK_END(UNTIL("2", "when time >= 0.7: at := time"), "at", 0.7, 1e-15);
    CHECK_END(UNTIL("2", "when time == 0.7: at := time"), "at", 0.7, 1e-15);
    CHECK_END(UNTIL("2", "when time >= 2: n := 1"), "n", 1, 0);
    CHECK_END(UNTIL("2", "when time > 0: n := n + 1"), "n", 1, 0);
    CHECK_END(UNTIL("5.5", "initial next = 1\nwhen time >= next: next := next + 1, n := n + 1"),
              "n", 5, 0);
}

TEST(commas_read_old_values_and_semicolons_new_ones) {
    CHECK_END(
        UNTIL("2",
              "initial a = 1\ninitial b = 2\ny = 10*a + b\nwhen time > 1: a := b, b := a; c := y"),
        "c", 21, 0);
}

TEST(clauses_due_together_run_in_the_order_written) {
    CHECK_END(UNTIL("2", "x' = 1\nwhen x > 1: k := 10*k + 1\nwhen x > 1: k := 10*k + 2\nwhen x > "
                         "1: k := 10*k + 3"),
              "k", 123, 0);
    CHECK_END(UNTIL("2", "x' = 1\nwhen x > 1: x := -5\nwhen x > 1: n := 1"), "n", 1, 0);
    CHECK_CONTAINS(
        trace_of(solved(UNTIL("2", "when time >= 1: k := 1\nwhen time >= 1: k := 2"), NULL), "k"),
        "1.0@(1,1) 2.0@(1,2)");
}

TEST(one_clause_sets_off_another) {
    CHECK_END(UNTIL("2", "when b > 0: c := time\nwhen a > 0: b := 1\nwhen time >= 1: a := 1"), "c",
              1, 0);
    CHECK_END(UNTIL("2", "y = 2*a\nwhen y > 1: a := 0, n := n + 1\nwhen time >= 1: a := 1"), "n", 1,
              0);
    CHECK_CONTAINS(
        solved(UNTIL("2", "when time > 1: a := 1\nwhen a > 0: a := -1\nwhen a < 0: a := 1"), NULL)
            .error,
        "microstep");
}

TEST(every_starts_at_the_start) {
    CHECK_END(UNTIL("1.05", "every 0.1: n := n + 1"), "n", 11, 0);
    CHECK_END(UNTIL("0.9", "x' = u\nevery 0.5: u := 1 - x"), "x", 0.7, 1e-8);
}

TEST(a_constraint_runs_its_law_on_impact) {
    CHECK_END(UNTIL("1.25", "x' = v\nv' = -2\ninitial x = 1\nkeep x >= 0: v := -v/2"), "v", 0.5,
              1e-6);
    CHECK_END(UNTIL("1", "x' = v\nv' = 0\ninitial v = 1\nkeep x <= 0: v := -v"), "x", -1, 1e-8);
    CHECK_END(UNTIL("1", "x' = v\nv' = 0\ninitial v = 1\nkeep x >= 0: v := -v"), "x", 1, 1e-8);
}

TEST(an_assertion_ends_the_run_when_it_first_fails) {
    const outcome o = solved(UNTIL("9", "x' = 1\nassert abs(x - 2) > 0.001"), NULL);
    CHECK_CONTAINS(o.error, "abs(x - 2) > 0.001");
    CHECK_NEAR(final_value(o, "x"), 1.999, 1e-7);
    CHECK_CONTAINS(solved(UNTIL("9", "x' = 1\nassert x > 0"), NULL).error, "false");
}

#define MODES(body) "<entity name='R' class='ModalModel'>" body "</entity>"
#define STATE(name, body) "<state name='" name "'>" body "</state>"
#define GO(from, to, guard) "<transition from='" from "' to='" to "' guard=" guard "/>"

TEST(modes_share_their_variables) {
    CHECK_END(AMONG("2.5", MODES(STATE("up", TEXT("x' = 1")) STATE("down", TEXT("x' = -2"))
                                     GO("up", "down", "'x >= 1'") GO("down", "up", "'0 >= x'"))),
              "R.x", 1, 1e-7);
    CHECK_END(AMONG("3", MODES(TEXT("x' = y") STATE("a", TEXT("y = 1")) STATE("b", TEXT("y = 3"))
                                   GO("a", "b", "'time >= 1' set='x = 10*x'"))),
              "R.x", 16, 1e-7);
    CHECK_END(AMONG("3", MODES(STATE("a", TEXT("x' = 1")) STATE("b", "") GO("a", "b", "'x >= 1'"))),
              "R.x", 1, 1e-7);
    CHECK_END(AMONG("3", MODES(STATE("a", TEXT("every 0.4: n := n + 1")) STATE("b", "")
                                   GO("a", "b", "'time >= 1'"))),
              "R.n", 3, 0);
}

#define LAG                                                                                        \
    "<class name='Lag'>" PARAMETER("tau",                                                          \
                                   "1") "<port name='u' direction='input'/><port name='y' "        \
                                        "direction='output'/>" TEXT("y' = (u - y)/tau") "</class>"

TEST(variables_are_the_ports_of_their_names) {
    CHECK_END(
        AMONG("1", LAG
              "<entity name='one' class='Const' value='1'/><entity name='L' class='Lag' tau='0.5'/>"
              "<connect from='one' to='L.u'/>"),
        "L.y", 1 - exp(-2), 1e-6);
    CHECK_END(AMONG("1", LAG TEXT("e = 1 - y") "<entity name='L' class='Lag'/><connect from='e' "
                                               "to='L.u'/><connect from='L.y' to='y'/>"),
              "e", (1 + exp(-2)) / 2, 1e-6);
}

#define ACCUMULATE                                                                                 \
    "<entity name='A' class='CompositeActor'><port name='u' direction='input'/><port name='y' "    \
    "direction='output'/>" TEXT(                                                                   \
        "y = 2*u + n\nwhen u > 1.5: n := 100") "</entity>"                                         \
                                               "<entity name='D' class='Display'/><connect "       \
                                               "from='S' to='A.u'/><connect from='A.y' to='D'/>"

TEST(equations_without_derivatives_run_under_other_directors) {
    CHECK_TEXT(values_of(simulate(UNDER("'SDF' iterations='3'",
                                        "<entity name='S' class='Ramp'/>" ACCUMULATE),
                                  NULL),
                         "D.input[0]"),
               "0.0 2.0 104.0");
    CHECK_TEXT(values_of(simulate(UNDER("'SR' iterations='3'",
                                        "<entity name='S' class='Ramp'/>" ACCUMULATE),
                                  NULL),
                         "D.input[0]"),
               "0.0 2.0 104.0");
    CHECK_NEAR(final_value(simulate(UNDER("'DE' stopTime='2.5'",
                                          "<entity name='S' class='DiscreteClock' period='1' "
                                          "values='{1, 2}' offsets='{0, 0.5}'/>" ACCUMULATE),
                                    NULL),
                           "D.input[0]"),
               104, 0);
    CHECK_NEAR(
        final_value(simulate(UNDER("'DE' stopTime='2.2'", TEXT("every 0.5: n := n + 1")), NULL),
                    "n"),
        5, 0);
    CHECK_CONTAINS(simulate(UNDER("'DE' stopTime='1'", TEXT("x' = 1")), NULL).error, "Continuous");
}
