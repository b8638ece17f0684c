/* A libFuzzer target: any bytes either load or are refused, and what loads can be exported. */
#include "api/catalog.h"
#include "kernel/moml/export.h"
#include "kernel/moml/xml.h"

typedef struct {
    epi_ctx *cx;
    const char *bytes;
    size_t size;
} trial;

/* Unlike a model given as text, this sees encodings that have zero bytes. */
static void parse(void *arg) {
    const trial *t = arg;
    epi_xml_parse(t->cx, "fuzz.xml", t->bytes, t->size);
}

static void load(void *arg) {
    const trial *t = arg;
    const epi_catalog catalog = epi_built_in_catalog();
    epi_loader *loader = epi_loader_new(t->cx, &catalog);
    epi_export(loader, epi_load_tree(loader, "fuzz.xml", epi_copy_text(t->cx, t->bytes, t->size)));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    trial t = {&cx, (const char *)bytes, size};
    epi_try(&cx, memchr(bytes, 0, size) ? parse : load, &t);
    epi_arena_free(&arena);
    return 0;
}
