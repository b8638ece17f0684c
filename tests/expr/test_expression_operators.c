/* Operators, comparison and printing on every kind of token. */
#include "tests/expr/evaluate.h"

TEST(whole_numbers_wrap) {
    GIVES("{7/2, -7%n, MaxInt+1, MinInt/-1, MinInt%-1}", "{3, -1, -2147483648, -2147483648, 0}");
    GIVES("MaxInt+n", "-2147483646");
    GIVES("{MinLong/-1, MaxLong*2}", "{-9223372036854775808L, -2L}");
    GIVES("200ub+100ub", "44ub");
    GIVES("200ub+100", "300");
    GIVES("MaxShort+1s", "-32768s");
    GIVES("{6&n, 6|n, 6#n, ~n}", "{2, 7, 5, -4}");
    GIVES("{1<<33, -8>>1, -8>>>28}", "{2, -4, 15}");
    GIVES("1L<<33", "8589934592L");
    GIVES("200ub>>1", "228ub");
    GIVES("n^21", "1870418611");
    FAILS("n/0", "integer division by zero");
}

TEST(reals) {
    GIVES("1/(-0.0)", "Infinity");
    GIVES("{7.5%2, -x, x^n, x^0, 2.0^-2}", "{1.5, -2.5, 15.625, 1.0, 0.25}");
    GIVES("{(-x)^MaxInt, (-1.0)^MaxInt, 0.25^MaxInt, NaN^MaxInt}", "{-Infinity, -1.0, 0.0, NaN}");
    GIVES("1+0.5f", "1.5");
    GIVES("1s+0.5f", "1.5f");
    GIVES("{NaN==NaN, NaN<=1, NaN!=NaN, x>n, n>=x}", "{false, false, true, false, true}");
    FAILS("2.0^2.0", "use pow");
    FAILS("5L+x", "cannot apply '+' to the long 5L and the double 2.5");
    FAILS("5L==x", "cannot apply '=='");
    FAILS("1<2f", "cannot apply '<'");
    FAILS("x&1", "cannot apply '&'");
}

TEST(complex_numbers) {
    GIVES("(1+2i)*(3-i)", "5.0 + 5.0i");
    GIVES("(1+2i)/(3+4i)", "0.44 + 0.08i");
    GIVES("-i", "0.0 - 1.0i");
    GIVES("i^2==-1", "true");
    FAILS("i<1", "cannot apply '<'");
}

TEST(booleans_and_strings) {
    GIVES("{true+false, true*false, true#true, ~true, true/true}",
          "{true, false, false, false, true}");
    FAILS("true/false", "cannot apply '/'");
    FAILS("true*2", "(b ? 1 : 0)");
    GIVES("1+2+\"a\"+1.0/3+5L+[1,2]", "\"3a0.33333333333335L[1, 2]\"");
    GIVES("\"1\"==1", "true");
    FAILS("\"a\"+{b=1}", "cannot apply '+'");
    FAILS("\"a\"<\"b\"", "cannot apply '<'");
}

TEST(fixed_point) {
    GIVES("fix(1.25,4,2)+fix(0.125,4,1)", "fix(1.375,6,3)");
    GIVES("fix(1.25,4,2)*fix(-0.5,4,1)", "fix(-0.625,8,3)");
    GIVES("fix(1.5,6,3)/fix(-2,6,3)", "fix(-0.75,6,3)");
    GIVES("{fix(0.9,4,1), fix(5,4,1), fix(-5,4,1)}",
          "{fix(0.875,4,1), fix(0.875,4,1), fix(-1.0,4,1)}");
    GIVES("{fix(1,4,2)==fix(1,9,5), fix(-1,4,2)<fix(0,300,1)}", "{true, true}");
    GIVES("quantize(pi,8,4)", "3.125");
    FAILS("fix(1,4,2)+1", "cannot apply '+'");
    FAILS("fix(1.5,64,2)^4", "more than 127 bits");
}

TEST(arrays) {
    GIVES("2-{1,2}", "{1, 0}");
    GIVES("\"a\"+{1,2}", "{\"a1\", \"a2\"}");
    GIVES("{{1,2},{3,4}}*{2,3}", "{{2, 4}, {9, 12}}");
    GIVES("{1,2}^2+{0.5}", "{1.5, 4.5}");
    GIVES("-{1,2}", "{-1, -2}");
    GIVES("{1,2}=={1.0,2.0}", "true");
    FAILS("{1,2}+{1,2,3}", "lengths 2 and 3");
    FAILS("{1,2}=={1}", "lengths 2 and 1");
    FAILS("{1}==1", "cannot apply '=='");
    FAILS("emptyArray(int)+1", "empty array");
}

TEST(matrices) {
    GIVES("[1,2;3,4]*[1;1]", "[3; 7]");
    GIVES("[1,1;0,1]^n", "[1, 3; 0, 1]");
    GIVES("[1,2;3,4]^0", "[1, 0; 0, 1]");
    GIVES("[0.5]-[1,2]/2", "[0.5, -0.5]");
    GIVES("[4,6]/[2]", "[2, 3]");
    GIVES("[1,2]==[1;2]", "false");
    FAILS("[1,2]*[1,2]", "shapes 1x2 and 1x2");
    FAILS("1/[1,2]", "cannot apply '/'");
}

TEST(records) {
    GIVES("{a=1,b=2}+{a=3,c=4}", "{a = 4}");
    GIVES("-[b=1,a=2]", "[b = -1, a = -2]");
    GIVES("{{a=1}=={a=1.0}, {a=1}=={b=1}, [a=1,b=1]==[b=1,a=1]}", "{true, false, false}");
    GIVES("{|a=1|}+{|a=2|}", "{|a = 3|}");
    FAILS("[a=1]=={a=1}", "ordered record");
    FAILS("{a=1}+1", "cannot apply '+'");
}

TEST(nil_is_contagious) {
    GIVES("{1+nil, -nil}", "{nil, nil}");
    GIVES("\"a\"+nil", "\"anil\"");
    GIVES("{nil==nil, 1==nil, nil.isNil(), {}.isNil(), emptyArray(int).isNil()}",
          "{false, false, true, true, false}");
    GIVES("sin(nil)", "NaN");
    GIVES("nil ? 1 : 2", "2");
    FAILS("nil<1", "cannot apply '<'");
}

TEST(conditions) {
    GIVES("n>0 ? 1 : 2.0", "1.0");
    GIVES("true ? 1 : \"a\"", "\"1\"");
    GIVES("true ? 1 : 1/0", "1");
    GIVES("n>0 ? 1 : {1}(5)/0", "1");
    GIVES("{n>0 || 1/0==1, false && 1/0==1, true && n>0}", "{true, false, true}");
    FAILS("true ? 1 : nobody", "undefined name 'nobody'");
    FAILS("false && nobody", "undefined name 'nobody'");
    FAILS("n ? 1 : 2", "expected a boolean, but got the int 3");
    FAILS("true && n", "expected a boolean");
}

TEST(indices_and_fields) {
    GIVES("{5,6,7,8}(n) + [1,2;3,4](1,0) + n(0) + n(0,0)", "17");
    GIVES("{length=7}.length + ({a={1,2}}.a)(1) + {a=4}.a()", "13");
    GIVES("motor.speed", "40");
    FAILS("{1,2}(2)", "index 2 is out of range");
    FAILS("{1,2}(0.5)", "must be an int");
    FAILS("[1,2](0)", "two indices");
}

TEST(doubles_are_printed_rounded) {
    GIVES("{0.1+0.2, 1.0/3, 2.0/3*1000, 123456.789012345678}",
          "{0.3, 0.3333333333333, 666.6666666666666, 123456.78901234567}");
    GIVES("{0.001, 1e6, 1e-5/3, 1+1.0/16384, -1*0.0}",
          "{1.0E-3, 1.0E6, 3.333333333333334E-6, 1.0000610351562, -0.0}");
    GIVES("{0.99999999999999, MinDouble, -Infinity}", "{1.0, 4.9E-324, -Infinity}");
    GIVES("1.0/3+2i", "0.3333333333333333 + 2.0i");
}

TEST(closeness_and_identity) {
    GIVES("{1.equals(1.0), 1.equals(1), {a={1}}.equals({a={1}})}", "{false, true, true}");
    GIVES("{within(1,3,2), within(1,4,2), within(NaN,1,0), within(Infinity,Infinity,0)}",
          "{true, false, true, true}");
    GIVES("{within(3+4i,0,5), within({1},{1,2},9), within({a=1},{a=1.5},1), within(nil,nil,1)}",
          "{true, false, true, false}");
    GIVES("{1.0.isCloseTo(1+1e-10), 1.0.isCloseTo(1+1e-8)}", "{true, false}");
    FAILS("within({1},1,1)", "cannot apply");
}
