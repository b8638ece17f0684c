/* A bordered system has an unknown z for each shared term, beside the states:
 *
 *     (I - γ ∂f/∂x) x - γ ∂f/∂z z = b,    -∂z/∂x x + (I - ∂z/∂z) z = 0.
 */
#include "kernel/ode/sparse.h"

#include <nvector/nvector_serial.h>
#include <stdlib.h>
#include <string.h>
#include <sunlinsol/sunlinsol_klu.h>

/* KLU's number for the ordering that suits a nearly symmetric pattern. */
enum { AMD = 0 };

typedef struct {
    int n;
    SUNMatrix matrix;
    SUNLinearSolver klu;
    N_Vector side;
    double entries[]; /* of the Jacobian, in the places of the matrix */
} content;

static SUNLinearSolver_Type type_of(SUNLinearSolver solver) { return SUNLINEARSOLVER_DIRECT; }

static int initialize(SUNLinearSolver solver) {
    return SUNLinSolInitialize(((content *)solver->content)->klu);
}

static int factor(SUNLinearSolver solver, SUNMatrix matrix) {
    return SUNLinSolSetup(((content *)solver->content)->klu, matrix);
}

static int solve(SUNLinearSolver solver, SUNMatrix matrix, N_Vector x, N_Vector b,
                 double tolerance) {
    const content *c = solver->content;
    double *side = NV_DATA_S(c->side);
    const size_t n = (size_t)c->n, border = (size_t)NV_LENGTH_S(c->side) - n;
    if (!border) return SUNLinSolSolve(c->klu, matrix, x, b, tolerance);
    memcpy(side, NV_DATA_S(b), n * sizeof *side);
    memset(side + n, 0, border * sizeof *side);
    const int flag = SUNLinSolSolve(c->klu, matrix, c->side, c->side, tolerance);
    memcpy(NV_DATA_S(x), side, n * sizeof *side);
    return flag;
}

static int release(SUNLinearSolver solver) {
    content *c = solver->content;
    if (c) {
        SUNLinSolFree(c->klu);
        SUNMatDestroy(c->matrix);
        N_VDestroy(c->side);
    }
    free(c);
    SUNLinSolFreeEmpty(solver);
    return 0;
}

/* Lays out the matrix, in which the diagonal is always there, and takes the entries. */
static void take_entries(content *c, const epi_jacobian *j) {
    sunindextype *first = SUNSparseMatrix_IndexPointers(c->matrix), count = 0;
    sunindextype *columns = SUNSparseMatrix_IndexValues(c->matrix);
    const int *from = j->matrix.columns.items, rows = c->n + j->border;
    for (int row = 0; row < rows; row++) {
        int i = j->matrix.first[row];
        const int end = j->matrix.first[row + 1];
        first[row] = count;
        for (bool has_diagonal = false; i < end || !has_diagonal; count++) {
            const bool is_missing = !has_diagonal && (i == end || from[i] > row);
            columns[count] = is_missing ? row : from[i];
            c->entries[count] = is_missing ? 0 : epi_jacobian_finite_entry(j, i++);
            has_diagonal |= columns[count] == row;
        }
    }
    first[rows] = count;
}

void epi_sparse_solver_fill(SUNLinearSolver solver, const epi_jacobian *j, double gamma) {
    content *c = solver->content;
    if (j) take_entries(c, j);
    const sunindextype *first = SUNSparseMatrix_IndexPointers(c->matrix);
    const sunindextype *columns = SUNSparseMatrix_IndexValues(c->matrix);
    double *to = SUNSparseMatrix_Data(c->matrix);
    for (sunindextype row = 0, rows = NV_LENGTH_S(c->side); row < rows; row++)
        for (sunindextype i = first[row]; i < first[row + 1]; i++)
            to[i] = (columns[i] == row) - (row < c->n ? gamma : 1) * c->entries[i];
}

SUNLinearSolver epi_sparse_solver_new(const epi_jacobian *j, int n, SUNContext context,
                                      SUNMatrix *matrix) {
    SUNLinearSolver solver = SUNLinSolNewEmpty(context);
    if (!solver) return NULL;
    solver->ops->gettype = type_of;
    solver->ops->initialize = initialize;
    solver->ops->setup = factor;
    solver->ops->solve = solve;
    solver->ops->free = release;
    const sunindextype rows = n + j->border, room = rows + j->matrix.entries.count;
    content *c = solver->content = calloc(1, sizeof *c + (size_t)room * sizeof *c->entries);
    if (c && (c->side = N_VNew_Serial(rows, context)) &&
        (*matrix = c->matrix = SUNSparseMatrix(rows, rows, room, CSR_MAT, context)) &&
        (c->klu = SUNLinSol_KLU(c->side, c->matrix, context))) {
        c->n = n;
        SUNLinSol_KLUSetOrdering(c->klu, AMD);
        take_entries(c, j);
        return solver;
    }
    release(solver);
    return NULL;
}
