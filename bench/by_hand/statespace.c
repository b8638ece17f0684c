/* A dense, lightly damped linear system driven by a sine. */
#include "dormand_prince.h"

static double *matrix;

static inline void rates(int n, double t, const double *restrict x, double *restrict k) {
    const double drive = sin(t), *row = matrix;
    for (int i = 0; i < n; i++, row += n) {
        double sum = 0;
        for (int j = 0; j < n; j++) sum += row[j] * x[j];
        k[i] = sum + drive;
    }
}

int main(int argc, char **argv) {
    const int n = size_argument(argc, argv);
    matrix = zeroed(n * n, sizeof *matrix);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            matrix[i * n + j] = i == j ? -0.05 : (sin(i * j + i) - sin(i * j + j)) / sqrt(n);
    stepper s = new_stepper(n, 1e-8 * tightening(argc, argv), zeroed(9 * n, sizeof(double)));
    restart(&s, rates);
    run_until(&s, rates, 100);
    double sum = 0;
    for (int i = 0; i < n; i++) sum += s.x[i];
    printf("%.17g %.17g\n", s.t, sum / n);
    free(s.x);
    return 0;
}
