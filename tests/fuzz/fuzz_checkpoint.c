/* A libFuzzer target: any bytes are either refused, or read as a state that can be written again.
 * The checksum is mended first, or nothing would get past it. Seed it with tests/stored/RELEASE. */
#include "api/model.h"
#include "kernel/run/checkpoint.h"
#include "kernel/run/internal.h"

#include <stdlib.h>

static const char *const paths[] = {
    "tests/stored/continuous.xml", "tests/stored/de.xml",  "tests/stored/modal.xml",
    "tests/stored/qss.xml",        "tests/stored/sdf.xml", "tests/stored/sr.xml",
    "tests/stored/algebraic.xml",
};
static epicycle_model *models[EPI_COUNT(paths)];

typedef struct {
    epi_run *run;
    const char *bytes;
    size_t size;
} trial;

static void read_and_move(void *arg) {
    const trial *t = arg;
    typedef struct {
        epi_list lists[2];
    } notes;
    notes kept;
    epi_checkpoint_read(t->run, &kept, (epi_shape)EPI_SHAPE(notes, 0, 2), "fuzz", t->bytes,
                        t->size);
    epi_collect(t->run);
    epi_text again = {.cx = &t->run->cx};
    epi_checkpoint_write(t->run, &kept, (epi_shape){0}, &again);
}

/* Run it from the root of the source tree. */
int LLVMFuzzerInitialize(int *count, char ***words) {
    for (int i = 0; i < EPI_COUNT(paths); i++) {
        models[i] = epicycle_model_new(NULL);
        if (epicycle_model_load_file(models[i], paths[i])) abort();
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const uint64_t checksum = epi_hash(EPI_HASH_START, bytes, size < 8 ? 0 : size - 8);
    char *mended = malloc(size + !size);
    memcpy(mended, bytes, size);
    if (size >= 8) memcpy(mended + size - 8, &checksum, 8);
    for (int i = 0; i < EPI_COUNT(models); i++) {
        epi_run *run = epi_run_create(&models[i]->core, &(epi_settings){.seed = 1});
        epi_try(&run->cx, read_and_move, &(trial){run, mended, size});
        epi_run_destroy(run);
    }
    free(mended);
    return 0;
}
