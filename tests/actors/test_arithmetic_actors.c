/* Arithmetic, logic and conversions. */
#include "tests/actors/rig.h"

TEST(sums_convert_one_step_at_a_time) {
    CHECK_TEXT(FED("AddSubtract", "plus", "{1}", "plus", "{2}", "plus", "{\"x\"}"), "\"3x\"");
    CHECK_TEXT(FED("AddSubtract", "plus", "{MaxInt, 1}", "plus", "{1, 1}"), "2.147483648E9 2");
    CHECK_TEXT(IF_SAVED(FED("AddSubtract", "plus", "{MaxInt}", "plus", "{1}", "plus", "{0.5}")),
               "-2.1474836475E9");
    CHECK_TEXT(FED("AddSubtract", "minus", "{0.0, 2.0}"), "0.0 -2.0");
}

TEST(quotients_are_whole_only_in_saved_files) {
    CHECK_TEXT(FED("MultiplyDivide", "multiply", "{7}", "divide", "{2}"), "3.5");
    CHECK_TEXT(IF_SAVED(FED("MultiplyDivide", "multiply", "{7}", "divide", "{2}")), "3");
    CHECK_TEXT(FED("MultiplyDivide", "divide", "{2.0}", "divide", "{4}"), "0.125");
    CHECK_TEXT(IF_SAVED(FED("MultiplyDivide", "divide", "{2}")), "0");
}

TEST(expressions_see_inputs_and_the_iteration) {
    CHECK_TEXT(FED("Expression expression='x * iteration + y'", "x", "{5, 5}", "y", "{0.5, 1}"),
               "5.5 11.0");
    CHECK_CONTAINS(FED("Expression expression='sped'", "speed", "{1}"), "did you mean 'speed'");
    CHECK_CONTAINS(FED("Expression expression='1'", "time", "{1}"), "rename the port");
    CHECK_CONTAINS(SOURCE("Expression", 1), "empty");
}

/* Each Expression has the same text, and differs from the first in one way. */
TEST(like_expressions_keep_their_own_names_and_types) {
    static const struct {
        const char *own, *ports, *expected;
    } cases[] = {
        {"", "I A.a D A.b", "14.5"},      {"", "D A.b I A.a", "14.5"},
        {"", "D A.a I A.b", "8.0"},       {"", "I A.a I A.b", "21"},
        {"k='3'", "I A.a D A.b", "21.5"}, {"k='0.5'", "I A.a I A.b", "10.5"},
        {"b='100'", "I A.a", "114"},      {"", "I A.a D A.b I A.k", "49.5"},
        {"", "I A.a S A.b", "\"14x\""},
    };
    static const char *const texts[] = {"k*a + b", "eval(&quot;k*a + b&quot;)"};
    for (int t = 0; t < EPI_COUNT(texts); t++) {
        char xml[RIG_SIZE] = "", signal[32];
        rig_add(xml, "<model name='m' k='2'><director class='SDF' iterations='1'/>"
                     "<entity name='I' class='Const' value='7'/>"
                     "<entity name='D' class='Const' value='0.5'/>"
                     "<entity name='S' class='StringConst' value='x'/>");
        for (int i = 0; i < EPI_COUNT(cases); i++) {
            rig_add(xml,
                    "<entity name='A%d' class='Expression' expression='%s' %s/>"
                    "<entity name='R%d' class='Recorder'/><connect from='A%d' to='R%d'/>",
                    i, texts[t], cases[i].own, i, i, i);
            for (const char *p = cases[i].ports; *p; p += p[5] ? 6 : 5)
                rig_add(xml, "<connect from='%c' to='A%d.%c'/>", p[0], i, p[4]);
        }
        rig_add(xml, "</model>");
        const outcome o = simulate(xml, NULL);
        for (int i = 0; i < EPI_COUNT(cases); i++) {
            snprintf(signal, sizeof signal, "R%d.input[0]", i);
            CHECK_TEXT(values_of(o, signal), cases[i].expected);
        }
    }
}

TEST(operands_queue_under_de) {
    const char *xml = "<model name='m'><director class='DE' stopTime='4'/>"
                      "<entity name='X' class='DiscreteClock' period='5' offsets='{0, 1, 2, 3, 4}' "
                      "values='{1, 2, 3, 4, 5}'/>"
                      "<entity name='Y' class='DiscreteClock' period='2' values='{10}'/>"
                      "<entity name='A' class='Expression' expression='x + y + time'/><entity "
                      "name='Out' class='Recorder'/>"
                      "<connect from='X.output' to='A.x'/><connect from='Y.output' to='A.y'/>"
                      "<connect from='A.output' to='Out.input'/></model>";
    CHECK_TEXT(rig_values(simulate(xml, NULL)), "11.0 14.0 17.0");
}

TEST(functions_of_one_number) {
    CHECK_TEXT(FED("UnaryMathFunction function='sign'", "input", "{-3.0, 0.0, NaN}"),
               "-1.0 0.0 0.0");
    CHECK_TEXT(
        FED("MathFunction function='modulo'", "firstOperand", "{-7.5}", "secondOperand", "{2}"),
        "-1.5");
    CHECK_TEXT(FED("TrigFunction function='acos'", "input", "{1}"), "0.0");
    CHECK_TEXT(FED("AbsoluteValue", "input", "{{3 + 4i, -1}}"), "{5.0, 1.0}");
    CHECK_TEXT(FED("Limiter", "input", "{-1, 0.5, 2, NaN}"), "0.0 0.5 1.0 NaN");
    CHECK_TEXT(FED("Quantizer", "input", "{0.0, 0.1}"), "-1.0 1.0");
    CHECK_TEXT(FED("Quantizer levels='emptyArray(double)' delta='0.5'", "input", "{-0.1, 1.3}"),
               "-0.5 1.0");
    CHECK_TEXT(FED("DB inputIsPower='true'", "input", "{100, 0}"), "20.0 -100.0");
    CHECK_TEXT(FED("LookupTable table='{5, 6}'", "input", "{1, 2, -1, 0}"), "6 5");
}

TEST(extremes) {
    CHECK_TEXT(FED_TO("maximumValue", "Maximum", "input", "{1, 5}", "input", "{2, 3}"), "2 5");
    CHECK_TEXT(FED_TO("channelNumber", "Minimum", "input", "{1, 5}", "input", "{1, 3}"), "0 1");
    CHECK_TEXT(FED("MaxIndex", "input", "{1, 5}", "input", "{2, 5}"), "1 0");
    CHECK_TEXT(FED("RunningMaximum", "input", "{1, 3, 2}"), "1 3 3");
    CHECK_TEXT(FED("RunningMinimum", "input", "{2, 3, 1}"), "2 2 1");
}

TEST(actors_with_memory) {
    CHECK_TEXT(FED("Accumulator upperBound='5'", "input", "{4, 4, -1, 2}", "reset",
                   "{false, false, false, true}"),
               "4 5 4 2");
    CHECK_TEXT(FED("Average", "input", "{1, 2, 6}"), "1.0 1.5 3.0");
    CHECK_TEXT(IF_SAVED(FED("Average", "input", "{1, 2, 4}")), "1 1 2");
    CHECK_TEXT(FED("Counter", "increment", "{9, 9, 9}", "reset", "{false, true, false}"), "1 0 1");
    CHECK_TEXT(FED("Differential", "input", "{3, 4, 9}"), "3 1 5");
    CHECK_TEXT(FED("MovingAverage maxPastInputsToAverage='2'", "input", "{2.0, 4.0, 8.0}"),
               "2.0 3.0 6.0");
    CHECK_TEXT(FED("IIR numerator='{1.0, 1.0}' denominator='{1.0, -0.5}'", "input", "{1, 0, 0}"),
               "1.0 1.5 0.75");
}

TEST(logic) {
    CHECK_TEXT(FED("Comparator comparison=' == ' tolerance='0.5'", "left", "{1, 2, NaN}", "right",
                   "{1.5, 1, 0}"),
               "true false false");
    CHECK_TEXT(FED("Equals", "input", "{1, 2}", "input", "{1.0, 3.0}"), "true false");
    CHECK_TEXT(
        FED("LogicFunction function='XNOR'", "input", "{true, true}", "input", "{true, false}"),
        "true false");
    CHECK_TEXT(FED("LogicalNot", "input", "{true}"), "false");
}

TEST(conversions) {
    CHECK_TEXT(IF_SAVED(FED("Round", "input", "{-2.5, 0.49999999999999994, 3.0E9}")),
               "-2 0 -1294967296");
    CHECK_TEXT(IF_SAVED(FED("Round function='truncate'", "input", "{-2.5, 2.5, 3.0E9}")),
               "-2 2 2147483647");
    CHECK_CONTAINS(FED("Round", "input", "{NaN}"), "NaN");
    CHECK_CONTAINS(FED("Round", "input", "{3.0E9}"), "out of range");
    CHECK_TEXT(FED("AnythingToDouble", "input", "{1}"), "1.0");
    CHECK_TEXT(IF_SAVED(FED("AnythingToDouble", "input", "{1}")), "NaN");
    CHECK_TEXT(FED_TO("magnitude", "CartesianToPolar", "x", "{3}", "y", "{4}"), "5.0");
    CHECK_TEXT(FED_TO("y", "ComplexToCartesian", "input", "{3 + 4i}"), "4.0");
    CHECK_TEXT(FED("StringToBoolean", "input", "{\"TRUE\", \"yes\"}"), "true false");
    CHECK_TEXT(FED("StringToDouble", "input", "{\" 1e3 \"}"), "1000.0");
    CHECK_CONTAINS(FED("StringToInt", "input", "{\" 1\"}"), "A: ");
    CHECK_TEXT(FED("TokenToExpression", "input", "{{1, 2}}"), "\"{1, 2}\"");
}

TEST(function_tokens) {
    CHECK_TEXT(FED("ApplyFunction function='function(a:int, b:int) a - b'", "y", "{5}", "x", "{3}"),
               "2");
    CHECK_TEXT(
        FED("ApplyFunctionOverSequence function='function(a:arrayType(int)) a * 2'", "x", "{1, 2}"),
        "2 4");
}

TEST(an_integer_port_takes_whole_doubles) {
    CHECK_TEXT(FED("ArrayElement", "input", "{{5, 6}}", "index", "{2/2}"), "6");
    CHECK_CONTAINS(FED("ArrayElement", "input", "{{5, 6}}", "index", "{1/2}"), "div(a, b)");
    CHECK_TEXT(SOURCE("Ramp init='MaxInt' firingCountLimit='4/2'", 3), "2147483647 2.147483648E9");
}

TEST(no_setting_is_ignored_in_a_hand_written_model) {
    CHECK_TEXT(FED("IIR denominator='{4, -2}'", "input", "{1, 1, 1}"), "0.25 0.375 0.4375");
    CHECK_TEXT(IF_SAVED(FED("IIR denominator='{4.0, -2}'", "input", "{1, 1, 1}")), "1.0 3.0 7.0");
    CHECK_CONTAINS(FED("IIR denominator='{0, 1}'", "input", "{1}"), "is zero");
    CHECK_TEXT(FED("Quantizer delta='0.25'", "input", "{2.6}"), "2.5");
    CHECK_TEXT(IF_SAVED(FED("Quantizer delta='0.25'", "input", "{2.6}")), "1.0");
    CHECK_CONTAINS(FED("Quantizer delta='1' levels='{0, 1}'", "input", "{2.6}"), "not both");
    CHECK_TEXT(FED("StringReplace pattern='.' replacement='!' regularExpression='false'",
                   "stringToEdit", "{\"a.b.\"}"),
               "\"a!b!\"");
    CHECK_TEXT(FED("StringReplace pattern='.' replacement='!' regularExpression='false' "
                   "replaceAll='false'",
                   "stringToEdit", "{\"a.b.\"}"),
               "\"a!b.\"");
    CHECK_TEXT(FED("MovingAverage", "input", "{1, 2}"), "1.0 1.5");
}

TEST(text_becomes_a_token_of_any_type) {
    CHECK_TEXT(FED("ExpressionToToken", "input", "{\"1 + 1\", \"{true}\"}"), "2 {true}");
}
