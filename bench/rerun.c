/* rerun MODEL PARAMETER COUNT: the CPU seconds of a run with another value, through the C API. */
#include <epicycle/epicycle.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **words) {
    epicycle_model *model = epicycle_model_new(NULL);
    if (count != 4 || epicycle_model_add_tunable(model, words[2]) ||
        epicycle_model_load_file(model, words[1]))
        return 1;
    const long runs = strtol(words[3], NULL, 10);
    const clock_t began = clock();
    for (long i = 0; i < runs; i++) {
        epicycle_run *run = epicycle_run_new(model);
        if (epicycle_run_set_parameter(run, words[2], epicycle_real(0.8 + 1e-6 * (double)i)) ||
            epicycle_run_to_end(run))
            return 1;
        epicycle_run_free(run);
    }
    printf("%g\n", (double)(clock() - began) / CLOCKS_PER_SEC / (double)runs);
    epicycle_model_free(model);
    return 0;
}
