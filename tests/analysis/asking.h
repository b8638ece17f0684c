/* Shorthand for the tests of analyses. A new question ends the one before. */
#ifndef EPI_TESTS_ANALYSIS_ASKING_H
#define EPI_TESTS_ANALYSIS_ASKING_H

#include "tests/api/session.h"

#include <epicycle/analysis.h>

#define MODEL(body) "<model name='m'><director class='Continuous'/>" body "</model>"
#define PARAMETER(name, value) "<property name='" #name "' value='" #value "'/>"
#define EQUATIONS(text) "<equations><![CDATA[" text "]]></equations>"

static struct {
    epicycle_model *model;
    epicycle_analysis *analysis;
    char problems[4096];
} asked;

static inline void note_problem(void *user, const epicycle_problem *problem) {
    const size_t used = strlen(asked.problems);
    snprintf(asked.problems + used, sizeof asked.problems - used, "%s\n",
             epicycle_problem_text(problem));
}

static inline epicycle_analysis *ask(epicycle_question question, const char *xml) {
    epicycle_analysis_free(asked.analysis);
    epicycle_model_free(asked.model);
    asked.model = loaded(epicycle_model_new(NULL), xml);
    epicycle_run *pattern = epicycle_run_new(asked.model);
    asked.analysis = epicycle_analysis_new(pattern, question);
    epicycle_run_free(pattern);
    *asked.problems = '\0';
    epicycle_analysis_on_problem(asked.analysis, note_problem, NULL);
    return asked.analysis;
}

/* Runs it. It must end with the status, and say `words`, or nothing if those are "". */
#define CHECK_ANSWER(status, words)                                                                \
    do {                                                                                           \
        CHECK_NEAR(epicycle_analysis_run(asked.analysis), status, 0);                              \
        test_text(asked.problems, words, !*(words), __FILE__, __LINE__);                           \
    } while (0)

static inline double entry(epicycle_result result, int row, int column) {
    int rows, columns;
    const double *numbers = epicycle_analysis_numbers(asked.analysis, result, &rows, &columns);
    return row >= 0 && row < rows && column >= 0 && column < columns
               ? numbers[row * columns + column]
               : NAN;
}

static inline int index_of(epicycle_result result, const char *name) {
    for (int i = 0; epicycle_analysis_name(asked.analysis, result, i); i++)
        if (strcmp(epicycle_analysis_name(asked.analysis, result, i), name) == 0) return i;
    return -1;
}

static inline double named(epicycle_result result, const char *name) {
    return entry(result, index_of(result, name), 0);
}

#endif
