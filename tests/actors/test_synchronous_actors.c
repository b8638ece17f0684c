/* The actors that deal in presence and absence. */
#include "tests/directors/machines.h"

#define SR(ticks, contents) MODEL("'SR' period='1' iterations='" ticks "'", contents)
#define SHOW "<connect from='a.output' to='D.input'/>"
/* A ramp that is present only in ticks 0 and 3. */
#define SPARSE(actor, port)                                                                        \
    SR("4", "<entity name='r' class='Ramp'/><entity name='w' class='When'/>"                       \
            "<entity name='c' class='Sequence' values='{true, false, false, true}'/><entity "      \
            "name='a' class=" actor "/>"                                                           \
            "<connect from='r.output' to='w.input'/><connect from='c.output' to='w.control'/>"     \
            "<connect from='w.output' to='a." port "'/>" SHOW)

TEST(memories_differ_in_how_they_treat_absence) {
    CHECK_TEXT(shown(SPARSE("'Pre' initialValue='-1'", "input")), "-1@(0,1) 0@(3,1)");
    CHECK_TEXT(shown(SPARSE("'NonStrictDelay' initialValue='-1'", "input")), "-1@(0,1) 0@(1,1)");
    CHECK_TEXT(values(SPARSE("'Current'", "input")), "0 0 0 3");
    CHECK_TEXT(values(SPARSE("'IsPresent'", "input")), "true false false true");
    CHECK_TEXT(values(SPARSE("'Default'", "preferred")), "0 3");
}

#define COUNTER(delay)                                                                             \
    SR("3", "<entity name='one' class='Const'/><entity name='a' class='AddSubtract'/>"             \
            "<entity name='z' class='" delay                                                       \
            "' initialValue='0'/><connect from='one.output' to='a.plus'/>"                         \
            "<connect from='z.output' to='a.plus'/><connect from='a.output' to='z.input'/>" SHOW)

TEST(only_a_non_strict_delay_breaks_a_loop) {
    CHECK_TEXT(values(COUNTER("NonStrictDelay")), "1 2 3");
    CHECK_CONTAINS(error_of(COUNTER("Pre")), "loop");
}

#define GATE(logic)                                                                                \
    values(                                                                                        \
        SR("4",                                                                                    \
           "<entity name='a' class='LogicGate' logic='" logic "'/>"                                \
           "<entity name='x' class='Sequence' values='{false, false, true, true}'/>"               \
           "<entity name='y' class='Sequence' values='{false, true, false, true}'/>"               \
           "<connect from='x.output' to='a.input'/><connect from='y.output' to='a.input'/>" SHOW))

TEST(gates_have_their_truth_tables) {
    CHECK_TEXT(GATE("and"), "false false false true");
    CHECK_TEXT(GATE("or"), "false true true true");
    CHECK_TEXT(GATE("xor"), "false true true false");
    CHECK_TEXT(GATE(" NAND"), "true true true false");
    CHECK_TEXT(GATE("nor"), "true false false false");
    CHECK_TEXT(GATE("xnor"), "true false false true");
}

TEST(a_non_strict_gate_resolves_a_loop_while_one_input_decides) {
    const char *trace = shown(
        SR("3",
           "<entity name='a' class='NonStrictLogicGate' logic='or'/>"
           "<entity name='x' class='Sequence' values='{true, true, false}'/>"
           "<connect from='x.output' to='a.input'/><connect from='a.output' to='a.input'/>" SHOW));
    CHECK_CONTAINS(trace, "true@(0,1) true@(1,1)");
    CHECK_CONTAINS(trace, "loop");
}

#define COMBINE(function)                                                                          \
    values(                                                                                        \
        SR("1",                                                                                    \
           "<entity name='a' class='Combine' function='" function "'/>"                            \
           "<entity name='x' class='Const' value='3'/><entity name='y' class='Const' value='4'/>"  \
           "<connect from='x.output' to='a.input'/><connect from='y.output' "                      \
           "to='a.input'/><connect from='a.value' to='D.input'/>"))

TEST(combine_folds_its_inputs) {
    CHECK_TEXT(COMBINE("add"), "7");
    CHECK_TEXT(COMBINE("Mult"), "12");
    CHECK_TEXT(COMBINE("max"), "4");
    CHECK_TEXT(COMBINE("min"), "3");
    CHECK_TEXT(COMBINE("and"), "1");
    CHECK_TEXT(COMBINE("or"), "0");
    CHECK_TEXT(COMBINE("-5"), "-5");
    CHECK_CONTAINS(COMBINE("sum"), "use add, mult");
}

TEST(a_distributor_moves_on_in_every_tick) {
    CHECK_TEXT(
        shown(SR("5",
                 "<entity name='r' class='Ramp'/><entity name='a' class='SingleTokenDistributor'/>"
                 "<connect from='r.output' to='a.input'/>" SHOW SHOW)),
        "0@(0,1) 2@(2,1) 4@(4,1)");
}

TEST(a_disabled_composite_keeps_its_state) {
    CHECK_TEXT(shown(SR("4", SHOWN("EnabledComposite",
                                   "<entity name='r' class='Ramp'/><connect from='r.output' "
                                   "to='out'/>") "<entity name='c' class='Sequence' values='{true, "
                                                 "false, false, true}'/><connect from='c.output' "
                                                 "to='M.enable'/>")),
               "0@(0,1) 1@(3,1)");
}

TEST(a_true_gate_wakes_when_a_continuous_condition_holds) {
    CHECK_TEXT(
        shown(MODEL(
            "'Continuous' solver='ExplicitRK23Solver' stopTime='2'",
            "<entity name='late' class='Expression' expression='time > 1'/>"
            "<entity name='a' class='TrueGate'/><connect from='late.output' to='a.input'/>" SHOW)),
        "true@(1.1,0) true@(2,0) true@(2,1)");
}
