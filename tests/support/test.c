/* The main function of every test program. An argument selects the tests whose names contain it. */
#include "tests/support/test.h"

#include <assert.h>
#include <gsl/gsl_errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_TESTS = 512 };
static struct {
    const char *name;
    void (*body)(void);
} tests[MOST_TESTS];
static int test_count;

void test_register(const char *name, void (*body)(void)) {
    assert(test_count < MOST_TESTS);
    tests[test_count].name = name;
    tests[test_count++].body = body;
}

void test_near(double got, double want, double tolerance, const char *file, int line) {
    char message[128];
    snprintf(message, sizeof message, "got %.17g, want %.17g within %g", got, want, tolerance);
    CU_assertImplementation(got == want || fabs(got - want) <= tolerance, (unsigned)line, message,
                            file, "", CU_FALSE);
}

void test_text(const char *got, const char *want, bool whole, const char *file, int line) {
    char message[4096];
    if (!got) got = "(null)";
    snprintf(message, sizeof message, "\n  got:  %s\n  %s %s", got,
             whole ? "want:" : "part:", want);
    CU_assertImplementation(whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL,
                            (unsigned)line, message, file, "", CU_FALSE);
}

int main(int argc, char **argv) {
    gsl_set_error_handler_off(); /* as the library's entry does */
    if (CU_initialize_registry() != CUE_SUCCESS) return 1;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (int i = 0; i < test_count; i++)
        if (argc < 2 || strstr(tests[i].name, argv[1]))
            CU_add_test(suite, tests[i].name, tests[i].body);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;
    CU_cleanup_registry();
    return !passed;
}
