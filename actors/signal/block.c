/* Reading a stream a block at a time. */
#include "actors/signal/block.h"

const epi_value *epi_block_read(epi_actor *a, epi_list *block, int count) {
    epi_list_clear(block);
    for (int i = 0; i < count; i++) {
        const epi_value token = epi_take(a, INPUT, 0);
        if (!epi_is_present(token))
            epi_fail(a, "this actor reads %d tokens at a time, but its input has %d", count, i);
        epi_list_push_token(a->cx, block, token);
    }
    return (const epi_value *)block->items;
}

void epi_block_send(epi_actor *a, const epi_value *tokens, int count) {
    for (int i = 0; i < count; i++) epi_send(a, OUTPUT, tokens[i]);
}

static const epi_type *element_type(epi_elab *e, void *variable) {
    const epi_type *type = epi_elab_type(e, variable);
    if (type->kind == EPI_MATRIX && !type->element) return epi_type_basic(EPI_SCALAR);
    return type->kind == EPI_MATRIX || type->kind == EPI_ARRAY ? type->element : type;
}

void epi_block_declare_elements(epi_elab *e, epi_unit *unit, int input) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, element_type, &unit->ports[input].type);
}
