/* A libFuzzer target: any bytes are either refused or give a table whose every cell can be read. */
#include "kernel/base/csv.h"

#include <stdlib.h>

typedef struct {
    epi_ctx *cx;
    const char *bytes;
    size_t size;
} trial;

/* The first byte picks the options. */
static void parse(void *arg) {
    static const char *const separators[] = {NULL, ",", " ", ";\t"};
    const trial *t = arg;
    const unsigned pick = (unsigned char)t->bytes[0];
    const epi_csv_options options = {separators[pick & 3], "\0\0.,"[pick >> 2 & 3],
                                     (int)(pick >> 4 & 1), pick >> 5 & 1};
    const char *text = epi_decode_text(t->cx, "fuzz.csv", t->bytes + 1, t->size - 1);
    const epi_csv table = epi_csv_parse(t->cx, "fuzz.csv", text, &options);
    for (int row = 0; row < table.rows; row++)
        for (int column = 0; column < table.columns; column++) {
            const epi_csv_cell cell = epi_csv_at(&table, row, column);
            if (strlen(cell.text) > strlen(text) || !*table.header[column].label) abort();
            if (cell.number && cell.number[strspn(cell.number, "-.0123456789eInfityNa")]) abort();
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    if (size) epi_try(&cx, parse, &(trial){&cx, (const char *)bytes, size});
    epi_arena_free(&arena);
    return 0;
}
