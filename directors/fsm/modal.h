/* What the directors of modal models share. Throughout, `self` is the modal model. */
#ifndef EPI_DIRECTORS_FSM_MODAL_H
#define EPI_DIRECTORS_FSM_MODAL_H

#include "directors/fsm/machine.h"

typedef struct {
    const epi_model *model;
    int controller;  /* its rank */
    int equations;   /* the rank of the actor that holds its variables, or -1 */
    bool **feeds;    /* by state and rank: whether that child may fire there, and needs inputs */
    epi_ints cells;  /* the receivers to empty after a reaction */
    epi_ints silent; /* the inputs inside that nothing feeds */
} epi_modal;

static inline bool epi_has_modes(const epi_unit *unit) {
    return unit->def->directing && unit->def->directing->domain == EPI_DOMAIN_MODAL;
}
static inline epi_actor *epi_controller(const epi_actor *self) {
    return self->children[((const epi_modal *)self->plan)->controller];
}

/* NULL if it has no equations. */
static inline epi_actor *epi_modal_equations(const epi_actor *self) {
    const int rank = ((const epi_modal *)self->plan)->equations;
    return rank < 0 ? NULL : self->children[rank];
}

enum { EPI_MODAL_PARAMS = 1 };
extern const epi_param_def epi_modal_params[EPI_MODAL_PARAMS];
extern const epi_directing epi_modal_directing;

/* Hooks */

void epi_modal_declare(epi_elab *e, epi_unit *unit);
void epi_modal_prepare(epi_elab *e, epi_unit *unit);
void epi_modal_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                         epi_causality *c);
void epi_modal_start(epi_actor *self, void *state);
bool epi_modal_ready(epi_actor *self, void *state);
void epi_modal_fire(epi_actor *self, void *state);
void epi_modal_commit(epi_actor *self, void *state);
void epi_modal_rates(epi_actor *self, int port, epi_rates *rates);
epi_time epi_modal_next_time(epi_actor *self);

#define EPI_MODAL_HOOKS                                                                            \
    .traits = EPI_NON_STRICT, .params = epi_modal_params, .param_count = EPI_MODAL_PARAMS,         \
    .declare = epi_modal_declare, .prepare = epi_modal_prepare, .causality = epi_modal_causality,  \
    .ready = epi_modal_ready

/* The boundary */

void epi_modal_start_children(epi_actor *self);
/* Gives a token from an input channel to the children that may fire in the current state. */
void epi_modal_deliver(epi_actor *self, int port, int channel, epi_value v);
void epi_modal_pass_inputs(epi_actor *self);
/* The same, and fires the equations on them. */
void epi_modal_begin_firing(epi_actor *self);
typedef enum { EPI_FULL_FIRING, EPI_REFINEMENTS_ONLY } epi_firing;
void epi_modal_pass_outputs(epi_actor *self, epi_firing firing);
void epi_modal_empty_cells(epi_actor *self);
/* The port of a child that is joined to a channel of one of the modal model's ports, or -1. */
int epi_modal_inner_port(const epi_actor *self, int port, int channel, const epi_actor *child);

#endif
