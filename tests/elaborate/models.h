/* Pieces of the small models that these tests are built from. */
#ifndef EPI_TESTS_ELABORATE_MODELS_H
#define EPI_TESTS_ELABORATE_MODELS_H

#include "tests/support/simulate.h"

#define SDF(iterations, body)                                                                      \
    "<model name='m'><director class='SDF' allowDisconnectedGraphs='true' "                        \
    "iterations='" #iterations "'/><entity name='Out' class='Recorder'/>" body "</model>"
#define DE(body)                                                                                   \
    "<model name='m'><director class='DE' stopTime='2'/><entity name='Out' "                       \
    "class='Recorder'/>" body "</model>"
#define OPAQUE "<director class='SDF' allowDisconnectedGraphs='true'/>"
#define SET(name, value) "<property name='" name "' value='" value "'/>"
#define ACTOR(name, class, attributes) "<entity name='" name "' class='" class "' " attributes "/>"
#define CONST(name, value) ACTOR(name, "Const", "value='" value "'")
#define SUB(name, body) "<entity name='" name "'>" body "</entity>"
#define PORT(name, direction, attributes)                                                          \
    "<port name='" name "' direction='" direction "' " attributes "/>"
#define WIRE(from, to) "<connect from='" from "' to='" to "'/>"
#define RELATION(name, attributes) "<relation name='" name "' " attributes "/>"
#define LINK(port, relation) "<link port='" port "' relation='" relation "'/>"
#define SHOW(value) CONST("Shown", value) WIRE("Shown.output", "Out.input")
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline const char *shown(const char *model) {
    return values_of(simulate(model, NULL), "Out.input[0]");
}

static inline const char *refusal(const char *model) {
    const outcome o = simulate(model, NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    return o.error;
}

#endif
