/* The actors that work on blocks of samples. */
#include "tests/support/simulate.h"

/* Two iterations of a source through an actor. */
#define THROUGH(source, actor)                                                                     \
    "<model name='m'><director class='SDF' iterations='2'/><entity name='s' " source "/>"          \
    "<entity name='a' " actor "/><entity name='D' class='Display'/>"                               \
    "<connect from='s.output' to='a.input'/><connect from='a.output' to='D.input'/></model>"
#define COUNTING(actor) THROUGH("class='Ramp' init='1'", actor)
#define GIVEN(value, actor) THROUGH("class='Const' value='" value "'", actor)

static const char *values(const char *model) {
    return values_of(simulate(model, NULL), "D.input[0]");
}

TEST(resampling) {
    CHECK_TEXT(values(COUNTING("class='UpSample' factor='3' phase='1'")), "0 1 0 0 2 0");
    CHECK_TEXT(values(COUNTING("class='DownSample' factor='3' phase='2'")), "1 4");
    CHECK_TEXT(values(COUNTING("class='Repeat' blockSize='2'")), "1 2 1 2 3 4 3 4");
    CHECK_TEXT(values(GIVEN("true", "class='CountTrues' blockSize='3'")), "3 3");
    CHECK_CONTAINS(values(COUNTING("class='DownSample' phase='2'")), "less than the factor");
}

TEST(delays) {
    CHECK_TEXT(values(COUNTING("class='SampleDelay' initialOutputs='{0.5}'")), "0.5 1.0");
    CHECK_TEXT(values(COUNTING("class='DelayLine' initialValues='{7, 8, 9}'")),
               "{1, 7, 8} {2, 1, 7}");
}

TEST(chop_reaches_back_and_pads) {
    CHECK_TEXT(values(COUNTING("class='Chop' numberToRead='2' numberToWrite='4' offset='1'")),
               "0 1 2 0 2 3 4 0");
    CHECK_TEXT(values(COUNTING("class='Chop' numberToRead='3' numberToWrite='2' offset='-1'")),
               "2 3 5 6");
}

TEST(a_polyphase_filter) {
    CHECK_TEXT(values(COUNTING("class='FIR' taps='{1, 10, 100, 1000, 10000}' interpolation='3' "
                               "decimation='2'")),
               "10 1002 200 20030 3004 400");
}

TEST(sequences_arrays_and_matrices) {
    CHECK_TEXT(values(COUNTING("class='SequenceToArray' arrayLength='2'")), "{1, 2} {3, 4}");
    CHECK_TEXT(values(COUNTING("class='SequenceToMatrix' rows='2' columns='2'")),
               "[1, 2; 3, 4] [5, 6; 7, 8]");
    CHECK_TEXT(values(GIVEN("[1; 2]", "class='MatrixToSequence' rows='2'")), "1 2 1 2");
    CHECK_CONTAINS(values(GIVEN("[1; 2]", "class='MatrixToSequence' columns='2'")), "is 2 by 1");
    CHECK_CONTAINS(values(GIVEN("{1, 2}", "class='ArrayToSequence'")), "has 2 elements");
}

#define TRANSFORM(actor, expected)                                                                 \
    "<model name='m'><director class='SDF'/><entity name='s' class='Ramp' init='1'/>"              \
    "<entity name='a' class='" actor "' order='2'/>"                                               \
    "<entity name='t' class='Test' tolerance='1e-14' correctValues='" expected "'/>"               \
    "<connect from='s.output' to='a.input'/><connect from='a.output' to='t.input'/></model>"

TEST(fourier_transforms_of_a_ramp) {
    CHECK_TEXT(simulate(TRANSFORM("FFT", "{10, -2 + 2i, -2, -2 - 2i}"), NULL).error, "");
    CHECK_TEXT(simulate(TRANSFORM("IFFT", "{2.5, -0.5 - 0.5i, -0.5, -0.5 + 0.5i}"), NULL).error,
               "");
}

TEST(dot_product) {
    CHECK_TEXT(values("<model name='m'><director class='SDF' iterations='1'/>"
                      "<entity name='x' class='Const' value='{1, 2, 3}'/>"
                      "<entity name='a' class='DotProduct'/><entity name='D' class='Display'/>"
                      "<connect from='x.output' to='a.input1, a.input2'/>"
                      "<connect from='a.output' to='D.input'/></model>"),
               "14");
}
