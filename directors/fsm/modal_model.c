/* Modal models and refinements in the tree, and the choice of their director. */
#include "directors/fsm/modal.h"
#include "kernel/solvers.h"

#define FSM_DIRECTOR "ptolemy.domains.modal.kernel.FSMDirector"

extern const epi_class epi_modal_controller_class;

/* The controller reads an output as the outside would: with its default, if it has one. */
static void share_default(epi_loader *loader, const epi_node *port, const epi_node *controller) {
    const char *text = epi_node_text(port, "defaultValue");
    epi_node *copy = epi_node_member(controller, EPI_PORT, port->site.name);
    if (copy && text && *text && port->flags & EPI_NODE_OUTPUT)
        epi_tree_add(loader, copy, EPI_PROPERTY, "defaultValue", "ptolemy.data.expr.Parameter",
                     text);
}

/* The nearest director from `node` outward that does not merely pass steps on, or NULL. */
static const epi_node *director_around(const epi_node *node) {
    for (; node; node = epi_node_parent(node)) {
        const epi_node *director = epi_node_director(node);
        if (!director || !epi_def_of(director)) continue;
        const epi_domain domain = epi_def_of(director)->directing->domain;
        if (domain != EPI_DOMAIN_MODAL && domain != EPI_DOMAIN_CASE &&
            domain != EPI_DOMAIN_ALGEBRAIC)
            return director;
    }
    return NULL;
}

static bool is_continuous(const epi_node *director) {
    return director && epi_def_of(director)->directing->domain == EPI_DOMAIN_CONTINUOUS;
}

/* The director that suits the nearest one above, or NULL if there is none yet. */
static const char *default_director(const epi_node *node) {
    const epi_node *above = director_around(epi_node_parent(node));
    if (!above) return NULL;
    return is_continuous(above) ? epi_hybrid_modal_director_class.name : FSM_DIRECTOR;
}

/* Whether a solver other than Ptolemy II's own two takes the steps. */
static bool is_under_our_solver(epi_elab *e, const epi_node *node) {
    const epi_node *outermost = NULL;
    for (const epi_node *above; is_continuous(above = director_around(epi_node_parent(node)));) {
        outermost = above;
        node = epi_node_parent(above);
    }
    if (!outermost) return false;
    return !epi_solver_named(epi_solver_name_of(epi_elab_model(e), outermost),
                             1 << EPI_SOLVES_AS_PTOLEMY);
}

/* The default is fixed where the model is defined, so the instances of a class keep the class's. */
static void create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_ENTITY, "_Controller", epi_modal_controller_class.name, NULL);
    const char *director = default_director(node);
    if (director) epi_node_member(node, EPI_PROPERTY, "directorClass")->text = director;
}

static bool is_from_plain_class(const epi_node *node) {
    const epi_node *controller = epi_node_member(node, EPI_ENTITY, "_Controller");
    const epi_nodes states = controller->members[EPI_ENTITY];
    if (states.count && states.items[0]->dialect == EPI_DIALECT_PLAIN) return false;
    while (node && !epi_node_origin(node)) node = epi_node_parent(node);
    return node;
}

static const char *director_of(epi_elab *e, const epi_node *node) {
    epi_ctx *cx = epi_elab_ctx(e);
    const char *text = epi_node_text(node, "directorClass");
    const char *name = epi_trim(cx, text ? text : "");
    const bool chosen =
        *name && epi_node_member(node, EPI_PROPERTY, "directorClass")->flags & EPI_NODE_GIVEN;
    if (!chosen && is_under_our_solver(e, node)) return epi_hybrid_modal_director_class.name;
    if (!*name) {
        const char *suited = is_from_plain_class(node) ? NULL : default_director(node);
        return suited ? suited : FSM_DIRECTOR;
    }
    const char *const directors[] = {FSM_DIRECTOR, epi_multirate_fsm_director_class.name,
                                     epi_hybrid_modal_director_class.name};
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    for (int i = 0; i < EPI_COUNT(directors); i++)
        if (epi_same(last, strrchr(directors[i], '.') + 1)) return directors[i];
    epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, &node->site,
                 "directorClass is '%s'; use FSMDirector, MultirateFSMDirector or "
                 "HybridModalDirector",
                 name);
}

static void expand(epi_elab *e, epi_node *node) {
    epi_loader *loader = epi_elab_loader(e);
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_node *given = epi_node_director(node);
    if (given && epi_def_of(given)->directing->domain != EPI_DOMAIN_MODAL)
        epi_raise_at(cx, EPI_FAULT_MODEL, &given->site,
                     "a modal model has its own director; put this one inside a state");
    if (!given) epi_tree_add(loader, node, EPI_PROPERTY, "_Director", director_of(e, node), NULL);
    for (int i = 0; i < node->members[EPI_PORT].count; i++)
        share_default(loader, node->members[EPI_PORT].items[i],
                      epi_node_member(node, EPI_ENTITY, "_Controller"));
}

static const epi_param_def params[] = {
    {"directorClass", "", NULL, EPI_LITERAL},
    {"stateDependentCausality", "false", "boolean"},
};

const epi_class epi_modal_model_class = {
    .name = "ptolemy.domains.modal.modal.ModalModel",
    .doc = "A state machine whose states hold submodels, of which only those of the current state "
           "run. Under Continuous it locates the times at which guards become true.",
    .traits = EPI_COMPOSITE,
    EPI_PARAMS(params),
    .create = create,
    .expand = expand,
};

const epi_class epi_modal_refinement_class = {
    .name = "ptolemy.domains.modal.modal.ModalRefinement",
    .doc = "A modal model that refines a state of another.",
    .traits = EPI_COMPOSITE,
    EPI_PARAMS(params),
    .create = create,
    .expand = expand,
};

const epi_class epi_refinement_class = {
    .name = "ptolemy.domains.modal.modal.Refinement",
    .doc = "The submodel of a state, with a director of its own.",
    .traits = EPI_COMPOSITE,
};

const epi_class epi_transition_refinement_class = {
    .name = "ptolemy.domains.modal.modal.TransitionRefinement",
    .doc = "A submodel that fires when its transition is chosen. For each output p it has an input "
           "p_in, with the value written so far.",
    .traits = EPI_COMPOSITE,
};
