/* The named constants of the expression language. */
#include "kernel/expr/names.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const struct {
    const char *name;
    epi_value value;
} numbers[] = {
    {"pi", {EPI_DOUBLE, .real = M_PI}},
    {"PI", {EPI_DOUBLE, .real = M_PI}},
    {"e", {EPI_DOUBLE, .real = M_E}},
    {"E", {EPI_DOUBLE, .real = M_E}},
    {"Infinity", {EPI_DOUBLE, .real = INFINITY}},
    {"PositiveInfinity", {EPI_DOUBLE, .real = INFINITY}},
    {"NegativeInfinity", {EPI_DOUBLE, .real = -INFINITY}},
    {"NaN", {EPI_DOUBLE, .real = NAN}},
    {"MaxDouble", {EPI_DOUBLE, .real = DBL_MAX}},
    {"MinDouble", {EPI_DOUBLE, .real = DBL_TRUE_MIN}},
    {"MaxFloat", {EPI_DOUBLE, .real = FLT_MAX}},
    {"MinFloat", {EPI_DOUBLE, .real = FLT_TRUE_MIN}},
    {"MaxInt", {EPI_INT, .integer = INT32_MAX}},
    {"MinInt", {EPI_INT, .integer = INT32_MIN}},
    {"MaxLong", {EPI_LONG, .integer = INT64_MAX}},
    {"MinLong", {EPI_LONG, .integer = INT64_MIN}},
    {"MaxShort", {EPI_SHORT, .integer = INT16_MAX}},
    {"MinShort", {EPI_SHORT, .integer = INT16_MIN}},
    {"MaxUnsignedByte", {EPI_BYTE, .integer = UINT8_MAX}},
    {"MinUnsignedByte", {EPI_BYTE}},
    {"nil", {EPI_NIL}},
    {"null", {EPI_OBJECT}},
};

static const struct {
    const char *name;
    epi_kind kind;
} types[] = {
    {"boolean", EPI_BOOL},  {"unsignedByte", EPI_BYTE}, {"short", EPI_SHORT},
    {"int", EPI_INT},       {"long", EPI_LONG},         {"float", EPI_FLOAT},
    {"double", EPI_DOUBLE}, {"complex", EPI_COMPLEX},   {"fixedpoint", EPI_FIX},
    {"string", EPI_STRING}, {"general", EPI_GENERAL},   {"scalar", EPI_SCALAR},
    {"matrix", EPI_MATRIX}, {"record", EPI_RECORD},     {"object", EPI_OBJECT},
    {"niltype", EPI_NIL},   {"unknown", EPI_UNKNOWN},
};

static const struct {
    const char *name, *variable, *otherwise;
} environment[] = {
    {"PTII", "PTII", "."},
    {"HOME", "HOME", ""},
    {"TMPDIR", "TMPDIR", "/tmp"},
    {"USERNAME", "USER", ""},
};

static epi_value working_directory(epi_ctx *cx) {
    char path[PATH_MAX];
    return epi_string(cx, getcwd(path, sizeof path) ? path : ".");
}

epi_value epi_constant(epi_ctx *cx, const char *name) {
    for (int k = 0; k < EPI_COUNT(numbers); k++)
        if (epi_same(name, numbers[k].name)) return numbers[k].value;
    for (int k = 0; k < EPI_COUNT(types); k++)
        if (epi_same(name, types[k].name))
            return epi_type_example(cx, epi_type_basic(types[k].kind));
    for (int k = 0; k < EPI_COUNT(environment); k++) {
        if (!epi_same(name, environment[k].name)) continue;
        const char *value = getenv(environment[k].variable);
        return epi_string(cx, value ? value : environment[k].otherwise);
    }
    if (epi_same(name, "CLASSPATH")) return epi_string(cx, "$CLASSPATH"); /* see epi_file_path */
    if (epi_same(name, "i") || epi_same(name, "j")) return epi_complex(cx, 0, 1);
    return epi_same(name, "CWD") ? working_directory(cx) : epi_absent();
}

void epi_suggest_constants(epi_near *near) {
    for (int k = 0; k < EPI_COUNT(numbers); k++) epi_near_offer(near, numbers[k].name);
    for (int k = 0; k < EPI_COUNT(types); k++) epi_near_offer(near, types[k].name);
    for (int k = 0; k < EPI_COUNT(environment); k++) epi_near_offer(near, environment[k].name);
    epi_near_offer(near, "true");
    epi_near_offer(near, "false");
}
