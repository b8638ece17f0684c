/* <equations>: the texts of a container go to one actor in it, which holds its variables. */
#include "kernel/equations/equations.h"
#include "kernel/moml/loader.h"

epi_node *epi_equations_in(const epi_node *container) {
    epi_node *usual = epi_node_member(container, EPI_ENTITY, "equations");
    if (!usual || epi_def_of(usual) == &epi_equations_class) return usual;
    const epi_nodes *entities = &container->members[EPI_ENTITY];
    for (int i = 0; i < entities->count; i++)
        if (epi_def_of(entities->items[i]) == &epi_equations_class) return entities->items[i];
    return NULL;
}

/* The state that holds `refinement` in the short form, or NULL. */
static epi_node *state_of(const epi_node *refinement) {
    const epi_node *modal = epi_node_parent(refinement);
    if (!modal || !epi_is_modal(modal)) return NULL;
    const epi_node *controller = epi_node_member(modal, EPI_ENTITY, "_Controller");
    return epi_node_member(controller, EPI_ENTITY, refinement->site.name);
}

epi_node *epi_outermost_modal(const epi_node *modal) {
    while (epi_is_a(modal, EPI_MODAL "modal.ModalRefinement") && state_of(modal))
        modal = epi_node_parent(modal);
    return (epi_node *)modal;
}

static epi_node *open_actor(epi_loader *loader, epi_node *container) {
    epi_node *actor = epi_equations_in(container);
    if (actor) return actor;
    if (container->kind != EPI_ENTITY || !epi_has_trait(container, EPI_COMPOSITE))
        epi_raise(loader->cx,
                  "<equations> belongs in a model, a composite, a class, a ModalModel or one of "
                  "its states, and '%s' is none of those",
                  container->site.name);
    return epi_add_entity(loader, container,
                          epi_unique_name(loader, container, EPI_ENTITY, "equations"),
                          epi_equations_class.name, NULL);
}

void epi_read_equations(epi_loader *loader, epi_node *container, const epi_xml *element) {
    if (element->attribute_count) epi_raise(loader->cx, "<equations> takes no attributes");
    epi_node *holder =
        epi_is_a(container, EPI_MODAL "kernel.State") ? container : state_of(container);
    if (holder) {
        epi_node *machine = epi_node_parent(holder), *modal = epi_node_parent(machine);
        if (!modal || !epi_is_modal(modal) || !epi_is_a(machine, EPI_MODAL "modal.ModalController"))
            epi_raise(loader->cx, "the states of an FSMActor hold nothing; make '%s' a ModalModel",
                      machine->site.name);
        open_actor(loader, epi_outermost_modal(modal));
    } else {
        holder = open_actor(loader, container);
    }
    const epi_xml *source = element->children;
    loader->now.line = source->line;
    epi_node *text =
        epi_add_property(loader, holder, epi_unique_name(loader, holder, EPI_PROPERTY, "equations"),
                         EPI_TEXT_CLASS, element->text);
    epi_tree_set_class(loader, text, EPI_EQUATIONS_TEXT);
    if (source->text) epi_add_property(loader, text, "_source", EPI_TEXT_CLASS, source->text);
}

epi_node *epi_variable_port(epi_loader *loader, const epi_node *composite, const char *name,
                            unsigned direction) {
    epi_node *actor = epi_equations_in(composite);
    if (!actor) return NULL;
    epi_node *port = epi_node_member(actor, EPI_PORT, name);
    if (port) return port;
    port = epi_add_port(loader, actor, name, NULL);
    port->flags |= direction;
    return port;
}
