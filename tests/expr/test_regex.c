/* Regular expressions. */
#include "kernel/base/regex.h"
#include "kernel/base/text.h"
#include "tests/support/test.h"

static epi_arena arena;
static epi_ctx context = {.arena = &arena, .fault = EPI_FAULT_RUN};

static void replace_all(void *arg) {
    const char **texts = arg;
    texts[1] = epi_regex_replace(&context, texts[0], texts[1], texts[2], EPI_REPLACE_ALL);
}

static const char *replaced(const char *pattern, const char *text, const char *replacement) {
    const char *texts[] = {pattern, text, replacement};
    return epi_try(&context, replace_all, (void *)texts) ? texts[1] : context.problem.message;
}

static const char *marked(const char *pattern, const char *text) {
    return replaced(pattern, text, "<$0>");
}

TEST(the_first_alternative_wins) {
    CHECK_TEXT(marked("a|ab|c", "abc"), "<a>b<c>");
    CU_ASSERT(epi_regex_matches(&context, "a|ab", "ab", EPI_MATCH_WHOLE));
    CU_ASSERT(!epi_regex_matches(&context, "b", "ab", EPI_MATCH_WHOLE));
    CU_ASSERT(epi_regex_matches(&context, "b", "ab", EPI_MATCH_ANYWHERE));
}

TEST(repetition) {
    CHECK_TEXT(marked("a.*b", "a1b2b3"), "<a1b2b>3");
    CHECK_TEXT(marked("a.*?b", "a1b2b3"), "<a1b>2b3");
    CHECK_TEXT(marked("a++a", "aaa"), "aaa");
    CHECK_TEXT(marked("(ab|c){2,3}", "abccab c"), "<abcc>ab c");
    CHECK_TEXT(marked("a*", "baé"), "<>b<a><>é<>");
    CHECK_TEXT(marked("(a*)*b", "aab"), "<aab>");
}

TEST(sets_anchors_and_flags) {
    CHECK_TEXT(marked("\\b\\d+\\b", "12 a3 45"), "<12> a3 <45>");
    CHECK_TEXT(marked("[^\\D1]|[]x-]", "12]-y"), "1<2><]><->y");
    CHECK_TEXT(marked("(?i)[a-c]+É?", "aBd"), "<aB>d");
    CHECK_TEXT(marked("^.|.$", "éb\ncd"), "<é>b\nc<d>");
    CHECK_TEXT(marked("(?m)^.", "ab\ncd"), "<a>b\n<c>d");
    CHECK_TEXT(marked("\\Q.*\\E\\x41\\p{Lu}", "x.*AB"), "x<.*AB>");
}

TEST(groups_and_lookaround) {
    CHECK_TEXT(replaced("(\\w+)@(x)?(\\w+)", "me@host", "$3$2\\$$11"), "host$me1");
    CHECK_TEXT(marked("(.)\\1", "abbc"), "a<bb>c");
    CHECK_TEXT(marked("(?<=a).(?!c)", "abc abd"), "abc a<b>d");
    CHECK_TEXT(epi_regex_replace(&context, "a", "aa", "b", EPI_REPLACE_FIRST), "ba");
}

TEST(bad_patterns_are_explained) {
    CHECK_CONTAINS(marked("(a", ""), "missing closing parenthesis");
    CHECK_CONTAINS(marked("a)", ""), "unmatched closing");
    CHECK_CONTAINS(marked("[a", ""), "missing terminating ]");
    CHECK_CONTAINS(marked("*a", ""), "does not follow a repeatable");
    CHECK_CONTAINS(marked("((ab){1000}){1000}", ""), "too large");
    CHECK_CONTAINS(replaced("a", "a", "$1"), "from 0 to 0");
    CHECK_CONTAINS(marked("(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"), "takes too long");
}
