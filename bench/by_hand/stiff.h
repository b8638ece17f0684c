/* CVODE with KLU, for a Jacobian that the program fills in row by row. */
#ifndef BENCH_STIFF_H
#define BENCH_STIFF_H

#include "common.h"

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>

typedef struct {
    sunindextype *first, *columns, count;
    double *entries;
} rows;

static inline rows rows_of(SUNMatrix matrix) {
    rows r = {SUNSparseMatrix_IndexPointers(matrix), SUNSparseMatrix_IndexValues(matrix), 0,
              SUNSparseMatrix_Data(matrix)};
    *r.first = 0;
    return r;
}

static inline void put(rows *r, int column, double entry) {
    r->columns[r->count] = column;
    r->entries[r->count++] = entry;
}

static inline void end_row(rows *r) { *++r->first = r->count; }

/* Takes x, of n states with at most `width` entries in a row, from time 0 to `stop`. */
static inline void solve(double *x, int n, int width, CVRhsFn rates, CVLsJacFn jacobian,
                         double tolerance, double stop) {
    SUNContext context;
    SUNContext_Create(0, &context);
    N_Vector states = N_VMake_Serial(n, x, context);
    SUNMatrix matrix = SUNSparseMatrix(n, n, (sunindextype)width * n, CSR_MAT, context);
    void *cvode = CVodeCreate(CV_BDF, context);
    double reached;
    if (CVodeInit(cvode, rates, 0, states) || CVodeSStolerances(cvode, tolerance, tolerance) ||
        CVodeSetLinearSolver(cvode, SUNLinSol_KLU(states, matrix, context), matrix) ||
        CVodeSetJacFn(cvode, jacobian) || CVodeSetMaxNumSteps(cvode, -1) ||
        CVode(cvode, stop, states, &reached, CV_NORMAL))
        abort();
}

#endif
