/* Each actor's arithmetic on the tape is, bit for bit, what it does when fired. */
#include "tests/actors/rig.h"

/* The signals on offer. `x` and `y` are a rotating point; the others follow from them. */
static const char *const signals =
    "<entity name='x' class='Integrator' initialState='2.5'/><entity name='y' class='Integrator'/>"
    "<entity name='minus' class='Scale' factor='-1.0'/>"
    "<connect from='x.state' to='y.derivative, up.v, n.v'/><connect from='y.state' "
    "to='minus.input, left.v'/>"
    "<connect from='minus.output' to='x.derivative'/>"
    "<entity name='up' class='Expression' expression='v > 0.3'/>"
    "<entity name='left' class='Expression' expression='v > 0.7'/>"
    "<entity name='n' class='Expression' expression='v > 1 ? 1 : 0'/>";

typedef struct {
    const char *actor, *output, *inputs[6];
    bool is_boolean;
} trial;

#define X "x.state"
#define Y "y.state"
#define UP "up.output"
#define LEFT "left.output"
#define N "n.output"

static const trial trials[] = {
    {"Const value='0.1'", "output", {X, "trigger"}},
    {"Expression expression='sin(a) * time'", "output", {X, "a"}},
    {"AddSubtract", "output", {X, "plus", N, "plus", Y, "minus"}},
    {"AddSubtract", "output", {X, "minus", Y, "minus"}},
    {"MultiplyDivide", "output", {Y, "multiply", Y, "multiply", X, "divide"}},
    {"MultiplyDivide", "output", {X, "divide"}},
    {"TrigFunction function='atan'", "output", {X, "input"}},
    {"UnaryMathFunction function='sign'", "output", {Y, "input"}},
    {"UnaryMathFunction function='square'", "output", {Y, "input"}},
    {"MathFunction function='modulo'", "output", {Y, "firstOperand", X, "secondOperand"}},
    {"AbsoluteValue", "output", {X, "input"}},
    {"Limiter bottom='-1'", "output", {X, "input"}},
    {"Quantizer levels='{-1, 0, 2}'", "output", {X, "input"}},
    {"Quantizer levels='emptyArray(double)' delta='0.7'", "output", {X, "input"}},
    {"DB inputIsPower='true' min='-3'", "output", {X, "input"}},
    {"Maximum", "maximumValue", {X, "input", Y, "input"}},
    {"Minimum", "channelNumber", {X, "input", Y, "input"}},
    {"MaxIndex", "output", {X, "input", Y, "input"}},
    {"Accumulator init='-1.5' lowerBound='-1.0'", "output", {NULL}},
    {"Comparator comparison='==' tolerance='0.5'", "output", {X, "left", Y, "right"}, true},
    {"Comparator comparison='>=' tolerance='0.5'", "output", {X, "left", Y, "right"}, true},
    {"Equals", "output", {UP, "input", LEFT, "input"}, true},
    {"LogicFunction function='xnor'", "output", {UP, "input", LEFT, "input"}, true},
    {"LogicalNot", "output", {UP, "input"}, true},
    {"BooleanToAnything trueValue='0.5'", "output", {UP, "input"}},
    {"Round", "output", {X, "input"}},
    {"Round function='truncate'", "output", {X, "input"}},
    {"Round function='ceil'", "output", {X, "input"}},
    {"AnythingToDouble", "output", {X, "input"}},
    {"CartesianToPolar", "angle", {X, "x", Y, "y"}},
    {"PolarToCartesian", "y", {X, "magnitude", Y, "angle"}},
    {"BooleanMultiplexor", "output", {X, "trueInput", Y, "falseInput", UP, "select"}},
    {"Multiplexor", "output", {X, "input", Y, "input", N, "select"}},
    {"BooleanSwitch", "trueOutput", {X, "input", UP, "control"}},
    {"Switch", "output", {X, "input", N, "control"}},
    {"ConfigurationSwitch", "falseOutput", {X, "input"}},
    {"ConfigurationSelect", "output", {X, "trueInput", Y, "falseInput"}},
    {"Synchronizer", "output", {X, "input"}},
    {"Assert expression='a > -3'", "_correspondingOutputPort_a", {X, "a"}},
};

/* The output is also integrated, so that its values within a step count. */
static outcome run(const trial *t, const char *more, bool plain) {
    const int length = (int)strcspn(t->actor, " ");
    char xml[RIG_SIZE] = "";
    rig_add(
        xml,
        "<model name='m'><director class='Continuous' stopTime='6' maxStepSize='0.05' "
        "errorTolerance='1' solver='ExplicitRK23Solver'/>%s"
        "<entity name='A' class='%.*s'%s/><entity name='value' class='Expression' expression='%s'/>"
        "<entity name='zero' class='Const' value='0.0'/><entity name='rate' class='AddSubtract'/>"
        "<entity name='area' class='Integrator'/><entity name='Out' class='Recorder'/>"
        "<connect from='A.%s' to='value.v'/><connect from='value.output' to='rate.plus, "
        "Out.input'/>"
        "<connect from='zero.output' to='rate.plus'/><connect from='rate.output' "
        "to='area.derivative'/>"
        "<connect from='area.state' to='Out.input'/>",
        signals, length, t->actor, t->actor + length, t->is_boolean ? "v ? 1.0 : 0.0" : "v",
        t->output);
    for (int i = 0; i < EPI_COUNT(t->inputs) && t->inputs[i]; i += 2)
        rig_add(xml, "<connect from='%s' to='A.%s'/>", t->inputs[i], t->inputs[i + 1]);
    rig_add(xml, "%s</model>", more);
    return simulate(xml, &(simulation){.run.no_tape = plain});
}

static bool agree(outcome a, outcome b, const char *signal) {
    const sample *s, *t;
    const int count = samples_of(a, signal, &s);
    if (count < 20 || count != samples_of(b, signal, &t)) return false;
    for (int i = 0; i < count; i++)
        if (s[i].time != t[i].time || s[i].value != t[i].value ||
            signbit(s[i].value) != signbit(t[i].value))
            return false;
    return true;
}

TEST(the_tape_stands_in_exactly) {
    for (const trial *t = trials; t < trials + EPI_COUNT(trials); t++) {
        const outcome taped = run(t, "", false), plain = run(t, "", true);
        CHECK_TEXT(taped.error, "");
        if (!agree(taped, plain, "Out.input[0]") || !agree(taped, plain, "Out.input[1]"))
            CHECK_TEXT(t->actor, "the same result on the tape");
        if (taped.counters.tape_evaluations < taped.counters.steps)
            CHECK_TEXT(t->actor, "mostly on the tape");
    }
}

TEST(an_input_that_is_not_on_the_tape_may_come_and_go) {
    static const trial gated[] = {
        {"Const value='0.1'", "output", {"gaps.output", "trigger"}},
        {"Expression expression='a'", "output", {X, "a", "gaps.output", "unused"}},
        {"BooleanMultiplexor",
         "output",
         {X, "trueInput", "gaps.output", "falseInput", LEFT, "select"}},
    };
    const char *gaps = "<entity name='gaps' class='LookupTable' table='{2.0}'/>"
                       "<connect from='n.output' to='gaps.input'/>";
    for (const trial *t = gated; t < gated + EPI_COUNT(gated); t++) {
        const outcome taped = run(t, gaps, false), plain = run(t, gaps, true);
        CU_ASSERT(agree(taped, plain, "Out.input[0]") && agree(taped, plain, "Out.input[1]"));
    }
}
