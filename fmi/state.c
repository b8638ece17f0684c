/* The saved state of an exported model: its token, its progress, the values of its variables, and
 * a checkpoint of its run. */
#include "fmi/instance.h"

#include <stdlib.h>

static void add_string(epi_text *bytes, const char *text) {
    epi_text_add(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

static uint64_t checksum_of(const fmi_state *state) {
    return epi_hash(EPI_HASH_START, state->bytes, state->size - sizeof *state);
}

void fmi_save(fmi_instance *self, void *place) {
    epi_text bytes = {.cx = &self->cx};
    add_string(&bytes, epi_xml_get(self->recipe, "token"));
    epi_text_add(&bytes, (const char *)&self->at, sizeof self->at);
    for (int i = 1; i <= self->variables.count; i++) {
        epi_text_add(&bytes, (const char *)&self->values[i].number, sizeof(double));
        epi_text_add(&bytes, (const char *)&self->values[i].is_new, sizeof(bool));
        add_string(&bytes, self->values[i].text);
    }
    if (self->at.is_initialized) {
        const void *checkpoint;
        size_t size;
        fmi_require(self, epicycle_run_save_bytes(self->run, &checkpoint, &size));
        epi_text_add(&bytes, checkpoint, size);
    }
    fmi_state *state = realloc(*(fmi_state **)place, sizeof *state + bytes.length);
    if (!state) epi_raise(&self->cx, "out of memory");
    state->size = sizeof *state + bytes.length;
    memcpy(state->bytes, bytes.chars, bytes.length);
    state->checksum = checksum_of(state);
    *(fmi_state **)place = state;
}

typedef struct {
    epi_ctx *cx;
    const char *next, *end;
} reader;

static const char *take(reader *r, size_t size) {
    if (size > (size_t)(r->end - r->next)) epi_raise(r->cx, "the saved state is cut short");
    return (r->next += size) - size;
}

static const char *take_string(reader *r) {
    return take(r, strnlen(r->next, (size_t)(r->end - r->next)) + 1);
}

void fmi_restore(fmi_instance *self, void *arg) {
    const fmi_state *state = arg;
    if (!state) epi_raise(&self->cx, "there is no saved state to set");
    reader r = {&self->cx, state->bytes, (const char *)state + state->size};
    if (!epi_same(take_string(&r), epi_xml_get(self->recipe, "token")))
        epi_raise(&self->cx, "the saved state belongs to another FMU");
    memcpy(&self->at, take(&r, sizeof self->at), sizeof self->at);
    self->at.next_horizon &= FMI_HORIZONS - 1;
    for (int i = 1; i <= self->variables.count; i++) {
        memcpy(&self->values[i].number, take(&r, sizeof(double)), sizeof(double));
        self->values[i].is_new = *take(&r, sizeof(bool));
        fmi_set_text(self, &self->values[i], take_string(&r));
    }
    fmi_drop_run(self);
    if (!self->at.is_initialized) return;
    fmi_make_run(self);
    fmi_require(self, epicycle_run_restore_bytes(self->run, r.next, (size_t)(r.end - r.next)));
}

static int refuse(const fmi_instance *self, const char *message) {
    if (self) self->log(self, FMI_ERROR, message);
    return FMI_ERROR;
}

int fmi_serialize(fmi_instance *self, const fmi_state *state, char *bytes, size_t size) {
    if (!state || size < state->size) return refuse(self, "there is no room for the saved state");
    memcpy(bytes, state, state->size);
    return FMI_OK;
}

int fmi_deserialize(fmi_instance *self, const char *bytes, size_t size, fmi_state **state) {
    fmi_state *copy = size < sizeof *copy ? NULL : malloc(size);
    if (copy) memcpy(copy, bytes, size);
    if (copy && copy->size >= sizeof *copy && copy->size <= size &&
        copy->checksum == checksum_of(copy)) {
        *state = copy;
        return FMI_OK;
    }
    free(copy);
    return refuse(self, "the serialized state is damaged or cut short");
}
