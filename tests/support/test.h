/* TEST(name) { ... } defines and registers a CUnit test; the checks say what they saw. */
#ifndef EPI_TESTS_TEST_H
#define EPI_TESTS_TEST_H

#include <CUnit/Basic.h>
#include <stdbool.h>

void test_register(const char *name, void (*body)(void));
void test_near(double got, double want, double tolerance, const char *file, int line);
void test_text(const char *got, const char *want, bool whole, const char *file, int line);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) { test_register(#name, name); } \
    static void name(void)

#define CHECK_NEAR(got, want, tolerance) test_near(got, want, tolerance, __FILE__, __LINE__)
#define CHECK_TEXT(got, want) test_text(got, want, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(got, part) test_text(got, part, false, __FILE__, __LINE__)

#endif
