/* What is wrong with a text is said with its line and column. */
#include "tests/equations/written.h"

#include <stdio.h>

static const char *error_of(const char *text) {
    static char model[999];
    snprintf(model, sizeof model, UNTIL("1", "\n%s\n"), text);
    return simulate(model, NULL).error;
}

TEST(names_must_be_defined_once) {
    CHECK_CONTAINS(error_of("x' = -k*x"), "\n    x' = -k*x\n          ^");
    CHECK_CONTAINS(error_of("speed' = -sped"), "speed");
    CHECK_CONTAINS(error_of("x' = 1\nx' = 2"), "x is defined twice");
    CHECK_CONTAINS(error_of("x' = 1\nx = 2"), "x is defined twice");
    CHECK_CONTAINS(error_of("y = 1\nwhen time > 1: y := 2"), "y cannot be assigned");
    CHECK_CONTAINS(error_of("u(0)' = 1\nu(2)' = u(1)"), "u(1)");
}

TEST(syntax_is_explained) {
    CHECK_CONTAINS(error_of("x' = 1\nintial x = 2"), "initial");
    CHECK_CONTAINS(error_of("x' = 1\nwhen x > 1: x = 0"), ":=");
    CHECK_CONTAINS(error_of("x' = 1\nwhen x > 1 x := 0"), ":3:");
    CHECK_CONTAINS(error_of("x'' = -x"), ":2:");
    CHECK_CONTAINS(error_of("x' = (1 +* 2)"), "expected a value");
    CHECK_CONTAINS(error_of("x' = 1\nkeep x: x := 0"), ">=");
    CHECK_CONTAINS(error_of("every 0: x := 0"), "positive");
    CHECK_CONTAINS(simulate(AMONG("1", "<equations>assert 0 < 1</equations>"), NULL).error,
                   "CDATA");
}

TEST(an_index_must_be_in_range) {
    CHECK_CONTAINS(error_of("u(i)' = u(i+1) for i = 0..3"), "4 is out of range for i = 3");
    CHECK_CONTAINS(error_of("u(i)' = u(i-1) for i = 0..3"), "-1");
    CHECK_CONTAINS(error_of("initial u = {1, 2}\nevery 0.1: x := u(floor(9*time))"), "index");
}

TEST(a_solver_names_the_state_that_it_fails_on) {
    CHECK_CONTAINS(error_of("x' = 1\ny' = 1/x"), "for y, its derivative");
}

TEST(equations_and_unknowns_must_match) {
    CHECK_CONTAINS(error_of("0 = a + b\nunknown a = 0\nunknown b = 0"), "2 unknowns");
    CHECK_CONTAINS(error_of("x' = v\nv' = f\n0 = x - sin(time)\nunknown f = 0"), "index");
    CHECK_CONTAINS(error_of("0 = z^2 + 1\nunknown z = 1"), "z");
}

TEST(an_index_that_leaves_its_range_between_events_is_named) {
    CHECK_CONTAINS(simulate(UNTIL("2", "x' = 1 \n y = {1, 2}(floor(2*x))"), NULL).error,
                   "the index is 2");
    CHECK_CONTAINS(simulate(UNTIL("2", "x' = {1, 2}(floor(2*time))"), NULL).error,
                   "the index is 2");
    CHECK_STEPPED(UNTIL("2", "x' = time < 1 ? {1, 2}(floor(2*time)) : 0"), "x", 1.5, 1e-8);
}
