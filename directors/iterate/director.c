/* The director of an IterateOverArray: fires the body until the arrays' elements are used up. */
#include "directors/iterate/iterate.h"

enum { INPUT, OUTPUT };

static const epi_port_def adapter_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};

static void unpack(epi_actor *a, void *state) {
    for (int channel = 0; channel < epi_width(a, INPUT); channel++) {
        const epi_value array = epi_take(a, INPUT, channel);
        for (int i = 0; array.kind > EPI_NIL && i < epi_length(a->cx, array); i++)
            epi_send_at(a, OUTPUT, channel, epi_items(a->cx, array)[i]);
    }
}

const epi_class epi_unpack_class = {
    .name = "ptolemy.actor.lib.hoc.IterateOverArray$Unpack",
    .short_name = "",
    .doc = "Inside an IterateOverArray, sends the elements of each input array to the body.",
    EPI_PORTS(adapter_ports),
    .types = "output >= elem(input)",
    .widths = "output = input",
    .fire = unpack,
};

static void pack(epi_actor *a, void *gathered) {
    for (int channel = 0; channel < epi_fanout(a, OUTPUT); channel++) {
        epi_list_clear(gathered);
        while (epi_has_new(a, INPUT, channel))
            epi_list_push_token(a->cx, gathered, epi_take(a, INPUT, channel));
        const int count = epi_list_count(gathered);
        epi_send_at(a, OUTPUT, channel,
                    count
                        ? epi_array(a->cx, epi_list_token(gathered, 0), count)
                        : epi_empty_array(a->cx, epi_type_example(a->cx, epi_port_type(a, INPUT))));
    }
}

const epi_class epi_pack_class = {
    .name = "ptolemy.actor.lib.hoc.IterateOverArray$Pack",
    .short_name = "",
    .doc = "Inside an IterateOverArray, gathers what the body has sent into an array.",
    EPI_PORTS(adapter_ports),
    .types = "output >= array(input)",
    .widths = "output = input",
    .state = EPI_SHAPE(epi_list, 0, 1),
    .fire = pack,
};

static const epi_node *iteration_count(const epi_unit *unit) {
    return epi_node_member(unit->node, EPI_PROPERTY, EPI_ITERATION_COUNT);
}

static void declare(epi_elab *e, epi_unit *unit) {
    int *counter = EPI_NEW(epi_elab_ctx(e), int, 1);
    *counter = epi_elab_assigns(e, iteration_count(unit));
    unit->plan = counter;
}

static void set_count(epi_actor *self, int count) {
    epi_assign(self->run, *(const int *)self->plan, epi_int(count));
}

static void start(epi_actor *self, void *state) {
    set_count(self, 0);
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
}

static void fire_all(epi_actor *self, const epi_class *adapter) {
    for (int i = 0; i < self->child_count; i++)
        if (self->children[i]->def == adapter) epi_fire(self->children[i]);
}

/* A body that finishes ends the iteration over arrays only if it leaves elements unread. */
static void iterate(epi_actor *self, epi_actor *body) {
    int64_t fruitless = 0;
    body->status.ended = false;
    for (int count = 1;; count++) {
        const int32_t waiting = body->status.waiting;
        set_count(self, count);
        if (!epi_prefire(body)) return;
        epi_fire(body);
        const bool going = epi_postfire(body);
        if (body->status.waiting == 0) return;
        if (!going) break;
        if (body->status.waiting >= waiting && ++fruitless >= self->run->settings.max_microsteps)
            epi_fail(body, "this actor keeps firing without reading the elements given to it; "
                           "make it read all its inputs, or disconnect those that it does not");
    }
    epi_end(self);
}

static void fire(epi_actor *self, void *state) {
    epi_pass_inputs(self);
    fire_all(self, &epi_unpack_class);
    if (self->child_count) iterate(self, self->children[0]); /* the adapters were made after it */
    fire_all(self, &epi_pack_class);
    epi_pass_outputs(self);
}

static const epi_directing directing = {.domain = EPI_DOMAIN_ITERATE, .receivers = EPI_QUEUE};

const epi_class epi_iterate_director_class = {
    .name = "ptolemy.actor.lib.hoc.IterateOverArray$IterateDirector",
    .short_name = "",
    .doc = "The director that every IterateOverArray is born with.",
    .traits = EPI_EAGER,
    .declare = declare,
    .start = start,
    .fire = fire,
    .directing = &directing,
};
