/* Actors that route tokens, and that take arrays, records and strings apart. */
#include "tests/actors/rig.h"

TEST(switches_and_multiplexors) {
    CHECK_TEXT(FED_TO("trueOutput", "BooleanSwitch", "input", "{1, 2, 3}", "control",
                      "{true, false, true}"),
               "1 3");
    CHECK_TEXT(FED("Switch", "input", "{1, 2, 3}", "control", "{1, 0, -1}"), "2");
    CHECK_TEXT(FED("BooleanMultiplexor", "trueInput", "{1, 2}", "falseInput", "{3, 4}", "select",
                   "{false, true}"),
               "3 2");
    CHECK_TEXT(FED("Multiplexor", "input", "{1, 2}", "input", "{3, 4}", "select", "{1, 0}"), "3 2");
    CHECK_CONTAINS(FED("Multiplexor", "input", "{1}", "select", "{1}"), "select is 1");
}

TEST(a_select_leaves_the_other_input_waiting) {
    const char *xml =
        "<model name='m'><director class='DE' stopTime='2.5'/>"
        "<entity name='T' class='DiscreteClock' period='3' offsets='{0, 1}' values='{1, 2}'/>"
        "<entity name='F' class='DiscreteClock' period='3' values='{7}'/>"
        "<entity name='C' class='DiscreteClock' period='3' offsets='{0, 1, 2}' values='{false, "
        "true, true}'/>"
        "<entity name='A' class='BooleanSelect'/><entity name='Out' class='Recorder'/>"
        "<connect from='T.output' to='A.trueInput'/><connect from='F.output' to='A.falseInput'/>"
        "<connect from='C.output' to='A.control'/><connect from='A.output' "
        "to='Out.input'/></model>";
    CHECK_TEXT(trace_of(simulate(xml, NULL), "Out.input[0]"), "7@(0,1) 1@(1,1) 2@(2,1)");
}

TEST(ordering) {
    CHECK_TEXT(FED("Commutator blockSize='2'", "input", "{1, 2}", "input", "{3, 4}"), "1 2 3 4");
    const char *xml = "<model name='m'><director class='DE' stopTime='3'/>"
                      "<entity name='N' class='DiscreteClock' period='9' offsets='{0, 1, 2, 3}' "
                      "values='{2, 1, 0, 3}'/>"
                      "<entity name='A' class='Sequencer'/><entity name='Out' class='Recorder'/>"
                      "<connect from='N.output' to='A.input, A.sequenceNumber'/><connect "
                      "from='A.output' to='Out.input'/></model>";
    CHECK_TEXT(trace_of(simulate(xml, NULL), "Out.input[0]"), "0@(2,1) 1@(2,1) 2@(2,1) 3@(3,1)");
}

TEST(arrays) {
    CHECK_TEXT(FED("ElementsToArray", "input", "{1}", "input", "{2.5}"), "{1.0, 2.5}");
    CHECK_TEXT(FED("ArrayAppend", "input", "{{1}}", "input", "{{2, 3}}"), "{1, 2, 3}");
    CHECK_CONTAINS(FED("ArrayElement index='2'", "input", "{{1, 2}}"), "index 2 is outside");
    CHECK_TEXT(FED("ArrayUpdate value='9'", "input", "{{1, 2}, {1, 2}}", "index", "{1, 2}"),
               "{1, 9} {1, 2}");
    CHECK_TEXT(FED("ArrayExtract sourcePosition='1' extractLength='2' destinationPosition='1' "
                   "outputArrayLength='4'",
                   "input", "{{1, 2, 3}}"),
               "{0, 2, 3, 0}");
    CHECK_TEXT(FED("ArrayAverage", "input", "{{1, 2}}"), "1.5");
    CHECK_TEXT(FED_TO("index", "ArrayMaximum", "input", "{{1, 4, 4}}"), "1");
    CHECK_TEXT(
        FED("ArraySort ascending='false' allowDuplicates='false'", "input", "{{1, 3, 1, 2}}"),
        "{3, 2, 1}");
    CHECK_TEXT(FED("ArrayContains element='2'", "array", "{{1.0, 2.0}}"), "true");
    CHECK_TEXT(FED("ArrayRemoveElement element='2'", "array", "{{2, 1}, {2, 2}}"), "{1} {}");
}

TEST(matrices) {
    CHECK_TEXT(FED("ArrayToMatrix rowVector='false'", "input", "{{1, 2}}"), "[1; 2]");
    CHECK_TEXT(FED("MatrixToArray columnMajor='true'", "input", "{[1, 2; 3, 4]}"), "{1, 3, 2, 4}");
    CHECK_TEXT(FED("VectorAssembler", "input", "{1}", "input", "{2}"), "[1.0; 2.0]");
    CHECK_CONTAINS(FED("VectorDisassembler", "input", "{[1, 2; 3, 4]}"), "2 by 2");
}

TEST(records) {
    CHECK_TEXT(FED("RecordAssembler", "b", "{1}", "a", "{2.0}"), "{a = 2.0, b = 1}");
    CHECK_TEXT(FED("OrderedRecordAssembler", "b", "{1}", "a", "{2.0}"), "[b = 1, a = 2.0]");
    CHECK_TEXT(FED("RecordUpdater", "input", "{{a = 1, b = 2}}", "b", "{5}", "c", "{6}"),
               "{a = 1, b = 5, c = 6}");
    CHECK_TEXT(FED_TO("speed", "RecordDisassembler", "input", "{{speed = 3, x = 1}}"), "3");
    CHECK_CONTAINS(FED_TO("sped", "RecordDisassembler", "input", "{{speed = 3}}"),
                   "did you mean 'speed'");
}

TEST(strings) {
    CHECK_TEXT(FED("StringLength", "input", "{\"\u00E9\U0001F600\"}"), "3");
    CHECK_TEXT(FED("StringSubstring start='1' stop='-1'", "input", "{\"abc\"}"), "\"bc\"");
    CHECK_TEXT(FED("StringFunction function='toUpperCase'", "input", "{\"ab\"}"), "\"AB\"");
    CHECK_TEXT(SOURCE("StringCompare firstString='Abc' secondString='aB' function='startsWith' "
                      "ignoreCase='true'",
                      1),
               "true");
    CHECK_TEXT(SOURCE("StringIndexOf searchFor='b' inText='\U0001F600\u00E9bb' startIndex='4'", 1),
               "4");
    CHECK_TEXT(
        SOURCE("StringIndexOf searchFor='b' inText='abab' startIndex='2' searchForwards='false'",
               1),
        "1");
    CHECK_TEXT(SOURCE("StringMatches pattern='\\d+' matchString='a1'", 1), "true");
    CHECK_TEXT(SOURCE("StringReplace pattern='(a)' replacement='[$$1]' stringToEdit='aba'", 1),
               "\"[a]b[a]\"");
    CHECK_TEXT(SOURCE("StringSimpleReplace pattern='.' replacement='-' stringToEdit='a.b.'", 1),
               "\"a-b-\"");
}
