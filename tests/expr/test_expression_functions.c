/* Built-in functions and methods, and closures. */
#include "tests/expr/evaluate.h"

TEST(scalar_maths) {
    GIVES("{sin(pi/6), acos(0.5)/pi*3, log(e), hypot(n,4), cbrt(8), rint(x), log2(8), "
          "atan2(1,1)*4/pi}",
          "{0.5, 1.0, 1.0, 5.0, 2.0, 2.0, 3.0, 1.0}");
    GIVES("{sinh(log(2)), cosh(log(2)), tanh(log(2)), exp(asinh(-0.75)), exp(acosh(1.25))}",
          "{0.75, 1.25, 0.6, 0.5, 2.0}");
    GIVES("{log10(1000)<3, tanh(-800) == -1, isNaN(pow(1,NaN)), isNaN(pow(-1,Infinity)), "
          "isInfinite(1/0.0)}",
          "{true, true, true, true, true}");
    GIVES("{abs(-n), sgn(0), sgn(NaN), signum(-n), roundToInt(-2.5), roundToInt(1e99), "
          "roundToInt(NaN)}",
          "{3, 1, 1, -1, -2, 2147483647, 0}");
    GIVES("{round(0.49999999999999994), round(x), round(-1e99)}",
          "{0L, 3L, -9223372036854775808L}");
    GIVES("{min(n,2), max(n,2), gcd(12,-18), floorMod(-7,n), compare(x,n), nextPowerOfTwo(5)}",
          "{2, 3, 6, 2, -1, 8}");
    GIVES("{min(x,NaN), max(1,NaN), max(x,n), remainder(7,2), toDegrees(pi), sinc(0), "
          "toDecibels(10)}",
          "{NaN, NaN, 3.0, -1.0, 180.0, 1.0, 20.0}");
    GIVES("{abs(3+4i), real(1+2i), imag(1+2i), angle(i)*2/pi}", "{5.0, 1.0, 2.0, 1.0}");
    GIVES("{sqrt(-4+0i), conjugate(i), polarToComplex(2,0)}",
          "{0.0 + 2.0i, 0.0 - 1.0i, 2.0 + 0.0i}");
    GIVES("pow({1,2},2)", "{1.0 + 0.0i, 4.0 + 0.0i}");
    FAILS("sqrt(4L)", "cannot apply 'sqrt' to the long 4L; it takes (double) or (complex)");
    FAILS("sin(1,2)", "'sin' takes 1 argument, not 2");
    GIVES("acosh(0)", "NaN");
}

TEST(functions_map_over_collections) {
    GIVES("sqrt({{1,4},{9}})", "{{1.0, 2.0}, {3.0}}");
    GIVES("max({1,2,3}, 2)", "{2, 2, 3}");
    GIVES("abs([-1,2])", "[1, 2]");
    GIVES("{{x=5},{x=1}}.get(\"x\")", "{5, 1}");
    GIVES("1.leftShift({1,2,3})", "{2, 4, 8}");
    FAILS("atan2({1,2},{1,2,3})", "cannot pair");
}

TEST(random_numbers_are_drawn_each_time) {
    GIVES("(function(f) f()==f())(function() random())", "false");
    GIVES("{random(4).length(), gaussian(0,1,2,5).getColumnCount()}", "{4, 5}");
    GIVES("{within(mean(random(20000)),0.5,0.01), within(variance(gaussian(7,2,20000)),4,0.2)}",
          "{true, true}");
    context.used_entropy = false;
    const epi_code *code = epi_expr_compile(
        &context, epi_expr_parse(&context, "(function() random())()", EPI_DIALECT_PTOLEMY), NULL);
    CU_ASSERT_FALSE(context.used_entropy);
    CU_ASSERT_NOT_EQUAL(epi_code_run(&context, code, NULL).real,
                        epi_code_run(&context, code, NULL).real);
    CU_ASSERT(context.used_entropy);
}

TEST(arrays) {
    GIVES("{repeat(2,n), createSequence(1,2,3), concatenate({1},{2,3}), concatenate({{1},{2}})}",
          "{{3, 3}, {1, 3, 5}, {1, 2, 3}, {1, 2}}");
    GIVES("{subarray({1,2,3},1,9), find({true,false,true}), find({4,5,4},4), find({4},4.0)}",
          "{{2, 3}, {0, 2}, {0, 2}, {}}");
    GIVES("{sum({1,2,3}), sum([1,2;3,4]), min({3,1,2}), max({3,1,2})}", "{6, 10, 1, 3}");
    GIVES("{sort({3,1,2,0,5}), sortDescending({1,3,2})}", "{{0, 1, 2, 3, 5}, {3, 2, 1}}");
    GIVES("sum(sort({\"b\",\"c\",\"a\"}))", "\"abc\"");
    GIVES("sort({0.0, 1.0, -1*0.0})", "{0.0, -0.0, 1.0}");
    GIVES("{{1,2,3}.subarray(1), {1}.append({2}), {1,2}.reverse(), {1,2}.update(0,5), "
          "{1}.update(4,5)}",
          "{{2, 3}, {1, 2}, {2, 1}, {5, 2}, {1}}");
    GIVES("{{5,6,7}.extract({2,0}), {5,6}.extract({false,true}), {4,6}.elementDivide(2)}",
          "{{7, 5}, {6}, {2, 3}}");
    GIVES("{{1,2}.contains(2), {1,2}.contains(2.0)}", "{true, false}");
    FAILS("sum(emptyArray(int))", "no sum");
    FAILS("subarray({1},-1,1)", "cannot start at -1");
}

TEST(statistics_and_signals) {
    GIVES("{mean({1,2,6}), geometricMean({2,8}), sumOfSquares({3,4}), l2norm({3,4}), "
          "entropy({0.5,0.5,0})}",
          "{3.0, 4.0, 25.0, 5.0, 1.0}");
    GIVES("{variance({1,3}), variance({1,3},true), standardDeviation({1,5}), "
          "dotProduct({1,2},{3,4})}",
          "{1.0, 2.0, 2.0, 11.0}");
    GIVES("{normalize({3,4}), scale({1,2},x), limit({1,5,9},2,x*2), resize({x},2)}",
          "{{0.6, 0.8}, {2.5, 5.0}, {2.0, 5.0, 5.0}, {2.5, 0.0}}");
    GIVES("{convolve({1,1},{1,2}), upsample({1,2},2), downsample({1,2,3},2)}",
          "{{1.0, 3.0, 2.0}, {1.0, 0.0, 2.0, 0.0}, {1.0, 3.0}}");
    GIVES("{abs(FFT({1,2,3}, 1)), abs(FFT({1}, 2))}", "{{3.0, 1.0}, {1.0, 1.0, 1.0, 1.0}}");
    GIVES("within(FFT({1,2,3}), {6, -2-2i, 2, -2+2i}, 1e-15)", "true");
    GIVES("{generateHammingWindow(3), generateHanningWindow(3), generateBartlettWindow(5)}",
          "{{0.08, 1.0, 0.08}, {0.0, 1.0, 0.0}, {0.0, 0.5, 1.0, 0.5, 0.0}}");
    GIVES("within(generateBlackmanWindow(5), {0,0.34,1,0.34,0}, 1e-15)", "true");
}

TEST(matrices) {
    GIVES("transpose([1,2,3;4,5,6])", "[1, 4; 2, 5; 3, 6]");
    GIVES("conjugateTranspose([i,1])", "[0.0 - 1.0i; 1.0 + 0.0i]");
    GIVES("inverse([1,2;3,4])", "[-2.0, 1.0; 1.5, -0.5]");
    GIVES("within(inverse(hilbert(3)), [9,-36,30;-36,192,-180;30,-180,180], 1e-10)", "true");
    GIVES("{determinant([1,2;3,4]), determinant([0,0;0,1]), trace([1,2;3,4])}", "{-2.0, 0.0, 5.0}");
    GIVES("determinant([i,0;0,i])==-1", "true");
    GIVES("choleskyDecomposition([4,2;2,10])", "[2.0, 0.0; 1.0, 3.0]");
    GIVES("diag({1,2})+identityMatrixLong(2)+zeroMatrixInt(2,2)", "[2L, 0L; 0L, 3L]");
    GIVES("crop(arrayToMatrix({1,2,3,4,5,6},2,3),0,1,2,2)", "[2, 3; 5, 6]");
    GIVES("matrixToArray(multiplyElements([1,2],[3,4]))", "{3, 8}");
    FAILS("inverse([1,2;2,4])", "singular");
    FAILS("inverse([1,2])", "square");
    FAILS("choleskyDecomposition([1,2;2,1])", "not positive definite");
    FAILS("[1,2].crop(0,1,1,2)", "cannot crop");
}

TEST(types_records_and_text) {
    GIVES("cast(arrayType(double), {1,2})", "{1.0, 2.0}");
    GIVES("cast({a=double}, {a=1,b=2})", "{a = 1.0, b = 2}");
    GIVES("cast([complex], 1)", "[1.0 + 0.0i]");
    FAILS("cast(int, 1.5)", "cannot convert the double 1.5 to int");
    FAILS("cast(arrayType(int,3), {1,2})", "arrayType(int,3)");
    GIVES("merge({a=1,b=2},{b=3,c=4})", "{a = 1, b = 2, c = 4}");
    GIVES("intersect({a=1,b=2},{b=3,c=4})", "{b = 2}");
    GIVES("eval(\"n\" + \"+1\")", "4");
    GIVES("{parseInt(\"-12\"), parseDouble(\"1e2\")}", "{-12.0, 100.0}");
    FAILS("parseInt(\"3000000000\")", "cannot read");
    FAILS("parseInt(' 1')", "cannot read");
    FAILS("parseDouble(\"1,5\")", "cannot read");
    GIVES("{toHexString(-1), toBinaryString(5), toOctalString(8L), toString(-255,16), "
          "toString(1.0/3)}",
          "{\"ffffffff\", \"101\", \"10\", \"-ff\", \"0.3333333333333333\"}");
}

TEST(string_methods) {
    GIVES("{\"héllo\".length(), \"héllo\".indexOf(\"l\"), \"a\".indexOf(\"b\")}", "{5, 2, -1}");
    GIVES("{\"héllo\".substring(1,3), \" a \".trim(), \"aB1\".toUpperCase(), "
          "\"aB1\".toLowerCase(), \"a\".toString()}",
          "{\"él\", \"a\", \"AB1\", \"ab1\", \"\\\"a\\\"\"}");
    GIVES("{\"abc\".startsWith(\"ab\"), \"abc\".endsWith(\"ab\"), \"abc\".contains(\"bc\"), "
          "\"abc\".matches(\"b\"), \"\".isEmpty()}",
          "{true, false, true, false, true}");
    GIVES("\"a,b,,c,,\".split(\",\")", "{\"a\", \"b\", \"\", \"c\"}");
    GIVES("'😀ab'.substring(2, 3) + '😀'.length", "\"a2\"");
    FAILS("\"abc\".substring(4)", "cannot take characters");
}

TEST(closures) {
    GIVES("function(y:double) y*n", "(function(y:double) (y*3))");
    GIVES("function(a) function(b, n) a ? -x : {b, n}(0)",
          "(function(a) (function(b, n) (a?-2.5:{b, n}(0))))");
    GIVES("function(y) n*2+1+y+n/0+random()", "(function(y) (((7+y)+(3/0))+random()))");
    GIVES("(function(y) y*{n,1})==(function(y) y*{3,1})", "true");
    GIVES("(function(a) function(b) a*b+n)(2)(5)", "13");
    GIVES("(function(sin) sin(1))({4,5})", "5");
    GIVES("(function(motor) motor.speed)({speed=1})", "1");
    GIVES("map(function(y:double) y/2, {1,2,3})", "{0, 1, 1}");
    GIVES("map(function(a,b) a-b, {{5,1},{7,n}})", "{4, 4}");
    GIVES("filter(function(y) y>1, {1,2,3,4}, 2)", "{2, 3}");
    GIVES("fold(function(a,b) a*10+b, 0, {1,2,3})", "123");
    GIVES("iterate(function(y) y*n, 4, 1)", "{1, 3, 9, 27}");
    GIVES("(function(f,k) f(f,k))(function(f,k) k<2 ? 1 : k*f(f,k-1), 10)", "3628800");
    FAILS("(function(a) a)(1,2)", "takes 1 argument, not 2");
    FAILS("function() tick()", "cannot be used in the body");
}

TEST(limits_give_errors) {
    FAILS("(function(f) f(f))(function(f) f(f))", "nested more than");
    FAILS("repeat(MaxInt, 1)", "cannot make 2147483647 elements");
    FAILS("repeat(-1, 1)", "cannot make -1 elements");
    FAILS("zeroMatrixDouble(MaxInt, MaxInt)", "cannot make");
    FAILS("[0:1e-30:1]", "too many elements");
    FAILS("fold(function(a,b) {a}, 0, repeat(1000,0))", "nested more than");
    FAILS("repeat(10000, repeat(10000, 0))", "too large");
    FAILS("[1,1;0,1]^MaxInt", "the limit is");
    CU_ASSERT_EQUAL(context.depth, 0);
}
