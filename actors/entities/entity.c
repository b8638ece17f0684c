/* Making and amending entities. */
#include "actors/entities/entity.h"

epi_value epi_entity_pattern(epi_ctx *cx) {
    static const char *const labels[] = {"id", "priority", "born"};
    const epi_value fields[] = {epi_int(0), epi_int(0), epi_double(0)};
    return epi_record(cx, labels, fields, EPI_ENTITY_FIELDS, EPI_ORDERED);
}

epi_value epi_entity_with(epi_ctx *cx, epi_value entity, const char *label, epi_value value) {
    const int count = epi_length(cx, entity), at = epi_record_find(entity, label);
    if (at < 0 && !epi_is_present(value)) return entity;
    epi_value fields[count + 1];
    memcpy(fields, entity.box->items, (size_t)count * sizeof *fields);
    if (at == EPI_ENTITY_PRIORITY) value = epi_int(epi_integer(cx, value));
    if (at >= 0 && epi_is_present(value)) {
        fields[at] = value;
        return epi_record_like(cx, entity, fields);
    }
    const char *labels[count + 1];
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (i == at) continue;
        labels[kept] = epi_record_label(entity, i);
        fields[kept++] = fields[i];
    }
    labels[kept] = label;
    fields[kept] = value;
    return epi_record(cx, labels, fields, kept + (at < 0), EPI_ORDERED);
}

bool epi_entity_reserves(const char *label) {
    return epi_same(label, "id") || epi_same(label, "born") || epi_same(label, EPI_MEMBERS) ||
           epi_same(label, EPI_CLAIMS);
}
