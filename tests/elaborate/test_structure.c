/* Named channels, and composites that stand for several instances. */
#include "tests/elaborate/models.h"

#define PUBLISH(name, value, attributes)                                                           \
    CONST(name, value)                                                                             \
    ACTOR(name "P", "Publisher", attributes) WIRE(name ".output", name "P.input")
#define LISTEN(class, attributes) ACTOR("L", class, attributes) WIRE("L.output", "Out.input")
#define NAMED_PORT(class, attributes)                                                              \
    "<port name='p' class='ptolemy.actor." class "' " attributes "/>"
#define RAMP_TO_PORT(class, attributes)                                                            \
    SUB("S", OPAQUE NAMED_PORT(class, "channel='x' " attributes) ACTOR("R", "Ramp", "")            \
                 WIRE("R.output", "p"))                                                            \
    LISTEN("Subscriber", "channel='x'")

TEST(transparent_levels_do_not_hide_a_channel) {
    CHECK_TEXT(shown(SDF(1, SUB("S", PUBLISH("A", "5", "channel='x'"))
                                LISTEN("Subscriber", "channel='x'"))),
               "5");
}

TEST(only_global_channels_cross_directors) {
    CHECK_CONTAINS(refusal(SDF(1, SUB("S", OPAQUE PUBLISH("A", "5", "channel='x'"))
                                      LISTEN("Subscriber", "channel='x'"))),
                   "under another director");
    CHECK_TEXT(
        shown(SDF(1,
                  SUB("S", OPAQUE SUB("T", OPAQUE PUBLISH("A", "5", "channel='x' global='true'")))
                      SUB("U", OPAQUE PORT("y", "output", "")
                                   ACTOR("L", "Subscriber", "channel='x' global='true'")
                                       WIRE("L.output", "y")) WIRE("U.y", "Out.input"))),
        "5");
}

TEST(a_subscriber_needs_exactly_one_publisher) {
    CHECK_CONTAINS(refusal(SDF(1, PUBLISH("A", "5", "channel='speed'")
                                      LISTEN("Subscriber", "channel='sped'"))),
                   "did you mean 'speed'");
    CHECK_CONTAINS(refusal(SDF(1, PUBLISH("A", "5", "channel='x'") PUBLISH("B", "6", "channel='x'")
                                      LISTEN("Subscriber", "channel='x'"))),
                   "two publishers");
}

#define THREE_CHANNELS                                                                             \
    PUBLISH("A", "5", "channel='x1'")                                                              \
    PUBLISH("B", "6", "channel='x2'") PUBLISH("C", "7", "channel='x12'")

TEST(an_aggregator_matches_whole_names) {
    CHECK_TEXT(shown(SDF(1, THREE_CHANNELS LISTEN("SubscriptionAggregator", "channel='x.'"))),
               "11");
    CHECK_TEXT(shown(SDF(1, THREE_CHANNELS SUB("S", NAMED_PORT("SubscriptionAggregatorPort",
                                                               "channel='x.*' operation='multiply'")
                                                        PORT("y", "output", "") WIRE("p", "y"))
                                WIRE("S.y", "Out.input"))),
               "210");
}

TEST(initial_and_constant_tokens) {
    CHECK_TEXT(shown(SDF(4, RAMP_TO_PORT("PublisherPort", "initialTokens='{8, 9}'"))), "8 9 0 1");
    CHECK_TEXT(shown(SDF(3, RAMP_TO_PORT("ConstantPublisherPort", "constantValue='7'"))), "7 7 7");
}

#define INSTANCES(body)                                                                            \
    "<entity name='M' class='MultiInstanceComposite' nInstances='n'>" body PORT("x", "input", "")  \
        PORT("y", "output", "") ACTOR("E", "Expression", "expression='x*(instance+1)'")            \
            WIRE("x", "E.x") WIRE("E.output", "y") "</entity>" SET("n", "3") CONST("C", "5")       \
                WIRE("C.output", "M.x")

TEST(copies_take_channels_after_those_of_the_file) {
    const outcome o = simulate(SDF(1, INSTANCES(OPAQUE) WIRE("M.y", "Out.input") SHOW("0")), NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "5");
    CHECK_TEXT(values_of(o, "Out.input[1]"), "0");
    CHECK_TEXT(values_of(o, "Out.input[2]"), "10");
    CHECK_TEXT(values_of(o, "Out.input[3]"), "15");
}

TEST(a_copy_can_be_overridden) {
    const outcome o = simulate(SDF(1, INSTANCES(OPAQUE) WIRE("M.y", "Out.input")),
                               &(simulation){{LIST("n=5", "M_4.E.expression=-x")}});
    CHECK_TEXT(values_of(o, "Out.input[3]"), "20");
    CHECK_TEXT(values_of(o, "Out.input[4]"), "-5");
}

TEST(instances_need_a_director_and_multiports) {
    CHECK_CONTAINS(refusal(SDF(1, INSTANCES(""))), "needs a director");
    CHECK_CONTAINS(
        refusal(SDF(1, INSTANCES(OPAQUE) ACTOR("G", "Scale", "") WIRE("M.y", "G.input"))),
        "G.input is not a multiport");
}
