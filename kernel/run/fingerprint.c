/* What identifies a model. */
#include "kernel/run/fingerprint.h"

static uint64_t hash_path(uint64_t hash, const epi_site *site) {
    for (; site->parent; site = site->parent) hash = epi_hash_text(hash, site->name);
    return epi_hash_text(hash, NULL);
}

/* Without the white space, other than that in strings. */
static uint64_t hash_expression(uint64_t hash, const char *text) {
    for (bool quoted = false, escaped = false; *text; text++) {
        if (quoted || !strchr(" \t\r\n", *text)) hash = epi_hash(hash, text, 1);
        quoted ^= *text == '"' && !escaped;
        escaped = *text == '\\' && !escaped;
    }
    return epi_hash_text(hash, NULL);
}

static uint64_t hash_property(uint64_t hash, const epi_node *node) {
    const bool is_expression = node->role == EPI_ROLE_EXPRESSION || node->role == EPI_ROLE_TYPE;
    const bool is_text = node->role == EPI_ROLE_STRING || node->role == EPI_ROLE_LITERAL;
    /* Editors keep their own notes under such names. */
    const bool is_note = is_text && *node->site.name == '_';
    if (!(is_expression || is_text) || is_note || !node->text || !(node->flags & EPI_NODE_GIVEN))
        return hash;
    hash = hash_path(hash, &node->site);
    return is_expression ? hash_expression(hash, node->text) : epi_hash_text(hash, node->text);
}

static uint64_t hash_node(uint64_t hash, const epi_model *model, const epi_node *node) {
    if (node->flags & EPI_NODE_CLASS || node->role == EPI_ROLE_DRAWING) return hash;
    if (epi_def_of(node))
        hash = epi_hash_text(hash_path(hash, &node->site), epi_def_of(node)->name);
    if (node->kind == EPI_PROPERTY) hash = hash_property(hash, node);
    /* The first checkpoints of an FMU alone were made with its solver spelt out. */
    if (model->is_lone_fmu && epi_same(node->site.name, "ODESolver") &&
        !(node->flags & EPI_NODE_GIVEN))
        hash = epi_hash_text(hash_path(hash, &node->site), "dopri5");
    /* The ends of a transition. */
    for (int i = 0; node->kind == EPI_RELATION && epi_def_of(node) && i < node->outside.count; i++)
        hash = hash_path(hash, &node->outside.items[i]->site);
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            hash = hash_node(hash, model, node->members[kind].items[i]);
    return hash;
}

static uint64_t hash_endpoint(uint64_t hash, const epi_model *model, epi_endpoint at) {
    const int32_t channel = at.channel;
    hash = hash_path(hash, &model->units.items[at.unit]->ports[at.port].node->site);
    return epi_hash(hash, &channel, sizeof channel);
}

uint64_t epi_fingerprint_meaning(const epi_model *model) {
    uint64_t hash = hash_node(EPI_HASH_START, model, model->tree);
    for (int i = 0; i < model->receivers.count; i++) {
        const epi_receiver *receiver = &model->receivers.items[i];
        if (model->units.items[receiver->at.unit]->def == &epi_probe_class) continue;
        for (int j = 0; j < receiver->senders.count; j++) {
            hash = hash_endpoint(hash, model, receiver->at);
            hash = hash_endpoint(hash, model, model->senders.items[receiver->senders.items[j]].at);
        }
    }
    return hash;
}

uint64_t epi_fingerprint_signals(const epi_model *model) {
    uint64_t hash = EPI_HASH_START;
    for (int i = 0; i < model->signals.count; i++)
        hash = epi_hash_text(hash, model->signals.items[i].name);
    return hash;
}
