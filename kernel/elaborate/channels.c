/* Publish and subscribe: named channels become hidden relations, and ports on the opaque composites
 * that they cross. After this stage they are ordinary wires. */
#include "kernel/elaborate/stages.h"

#include "kernel/base/regex.h"

typedef enum { NO_END, PUBLISHER, SUBSCRIBER, AGGREGATOR } end_kind;

static const char AGGREGATOR_CLASS[] = "ptolemy.actor.lib.SubscriptionAggregator";
static const char CONSTANT_CLASS[] = "ptolemy.actor.ConstantPublisherPort";

static end_kind kind_of(const epi_node *node) {
    static const struct {
        const char *class_name;
        end_kind kind;
    } classes[] = {
        {"ptolemy.actor.lib.Publisher", PUBLISHER},
        {"ptolemy.actor.PublisherPort", PUBLISHER},
        {CONSTANT_CLASS, PUBLISHER},
        {"ptolemy.actor.lib.Subscriber", SUBSCRIBER},
        {"ptolemy.actor.SubscriberPort", SUBSCRIBER},
        {AGGREGATOR_CLASS, AGGREGATOR},
        {"ptolemy.actor.SubscriptionAggregatorPort", AGGREGATOR},
    };
    for (int i = 0; i < EPI_COUNT(classes); i++)
        if (epi_same(epi_class_name(node), classes[i].class_name)) return classes[i].kind;
    return NO_END;
}

bool epi_is_channel_end(const epi_node *node) {
    return node->kind != EPI_RELATION && epi_class_name(node) && kind_of(node) != NO_END;
}

/* An actor or a port that publishes or subscribes. */
typedef struct {
    epi_node *node, *port;
    epi_node *home; /* the nearest opaque composite around the port's entity */
    const char *channel;
    bool global;
} end;

/* A publisher, as one opaque composite knows it. */
typedef struct publication {
    const end *publisher;
    epi_node *level;
    struct publication *inner, *outer; /* the same publisher one level down, and up */
    const end *rival;                  /* another of the same name */
    epi_node *relation;                /* made when first subscribed to */
} publication;

typedef struct {
    epi_elab *e;
    EPI_VECTOR(publication *) publications; /* at home, in document order */
    epi_table by_name;                      /* (level, channel) → publication */
    epi_table imports;                      /* (level, name of an outer relation) → relation */
    int made;
    end *current;
} network;

static epi_node *opaque_around(const epi_node *entity) {
    epi_node *level = epi_node_parent(entity);
    while (level && !epi_node_director(level)) level = epi_node_parent(level);
    return level;
}

static epi_value setting(const network *n, const epi_node *node, const char *name) {
    return epi_elab_value(n->e, epi_node_member(node, EPI_PROPERTY, name));
}

/* Hidden parts */

static epi_node *make(network *n, epi_node *parent, epi_node_kind kind, const char *class_name) {
    const char *name = epi_format(n->e->cx, "_channel%d", ++n->made);
    return epi_tree_add(n->e->loader, parent, kind, name, class_name, NULL);
}

static epi_node *new_relation(network *n, epi_node *level, epi_node *port) {
    epi_node *relation = make(n, level, EPI_RELATION, "ptolemy.actor.TypedIORelation");
    epi_tree_link(n->e->loader, port, relation);
    return relation;
}

/* Continues `relation` through a new port of `composite`, as a new relation in `level`. */
static epi_node *cross(network *n, epi_node *relation, epi_node *composite, epi_node *level) {
    epi_node *port = make(n, composite, EPI_PORT, "ptolemy.actor.TypedIOPort");
    port->flags |= EPI_NODE_MULTIPORT | (level == composite ? EPI_NODE_INPUT : EPI_NODE_OUTPUT);
    epi_tree_link(n->e->loader, port, relation);
    return new_relation(n, level, port);
}

static epi_node *port_of(const epi_node *actor, const char *name) {
    return epi_node_member(actor, EPI_PORT, name);
}

/* The actor that supplies a port's initial or constant tokens; NULL if it has none. */
static epi_node *new_relay(network *n, const end *at) {
    const bool constant =
        epi_class_name(at->port) && epi_same(epi_class_name(at->port), CONSTANT_CLASS);
    if (!constant && !epi_is_present(setting(n, at->port, "initialTokens"))) return NULL;
    epi_node *relay = make(n, at->home, EPI_ENTITY, "epicycle.ChannelRelay");
    epi_tree_add(n->e->loader, relay, EPI_PROPERTY, "port", NULL,
                 epi_site_path(n->e->cx, &at->port->site));
    return relay;
}

/* Publishing */

static void publish(network *n, const end *publisher) {
    publication *inner = NULL;
    for (epi_node *level = publisher->home; level; level = opaque_around(level)) {
        publication *p = EPI_SCRATCH(n->e, publication, 1);
        *p = (publication){publisher, level, inner};
        publication *earlier = epi_table_get(&n->by_name, level, publisher->channel);
        if (earlier)
            earlier->rival = publisher;
        else
            epi_table_put(n->e->cx, &n->by_name, level, publisher->channel, p);
        if (inner)
            inner->outer = p;
        else
            EPI_APPEND(n->e->cx, n->publications, p);
        inner = p;
        if (!publisher->global) return;
    }
}

static epi_node *relation_of(network *n, publication *p) {
    if (p->relation) return p->relation;
    if (p->inner)
        return p->relation = cross(n, relation_of(n, p->inner), p->inner->level, p->level);
    p->relation = new_relation(n, p->level, p->publisher->port);
    const epi_node *relay = new_relay(n, p->publisher);
    if (!relay) return p->relation;
    epi_tree_link(n->e->loader, port_of(relay, "input"), p->relation);
    return p->relation = new_relation(n, p->level, port_of(relay, "output"));
}

/* Subscribing */

/* The relation that carries a publication in `level`, which is its own level or lies within it. */
static epi_node *import(network *n, publication *p, epi_node *level) {
    if (level == p->level) return relation_of(n, p);
    epi_node *outer = import(n, p, opaque_around(level));
    epi_node *relation = epi_table_get(&n->imports, level, outer->site.name);
    if (relation) return relation;
    relation = cross(n, outer, level, level);
    epi_table_put(n->e->cx, &n->imports, level, outer->site.name, relation);
    return relation;
}

static void listen(network *n, publication *p, epi_node *port) {
    epi_ctx *cx = n->e->cx;
    if (p->rival)
        epi_raise(cx, "the channel '%s' has two publishers, %s and %s; rename one",
                  p->publisher->channel, epi_node_label(cx, p->publisher->node),
                  epi_node_label(cx, p->rival->node));
    epi_tree_link(n->e->loader, port, import(n, p, n->current->home));
}

static epi_node *next_level(const end *subscriber, const epi_node *level) {
    return subscriber->global ? opaque_around(level) : NULL;
}

static bool listen_by_name(network *n, const end *subscriber, epi_node *port) {
    for (epi_node *level = subscriber->home; level; level = next_level(subscriber, level)) {
        publication *p = epi_table_get(&n->by_name, level, subscriber->channel);
        if (!p) continue;
        listen(n, p, port);
        return true;
    }
    return false;
}

/* The innermost level of a publisher at which the subscriber looks, or NULL. */
static publication *visible(const end *subscriber, publication *p) {
    for (; p; p = p->outer)
        for (epi_node *level = subscriber->home; level; level = next_level(subscriber, level))
            if (level == p->level) return p;
    return NULL;
}

static bool listen_by_pattern(network *n, const end *subscriber, epi_node *port) {
    bool any = false;
    for (int i = 0; i < n->publications.count; i++) {
        publication *p = visible(subscriber, n->publications.items[i]);
        if (!p || !epi_regex_matches(n->e->cx, subscriber->channel, p->publisher->channel,
                                     EPI_MATCH_WHOLE))
            continue;
        listen(n, p, port);
        any = true;
    }
    return any;
}

static _Noreturn void fail_unpublished(const network *n, const end *subscriber) {
    epi_ctx *cx = n->e->cx;
    epi_near near = {.wanted = subscriber->channel};
    for (int i = 0; i < n->publications.count; i++) {
        const end *publisher = n->publications.items[i]->publisher;
        if (epi_same(publisher->channel, subscriber->channel))
            epi_raise(cx,
                      "the publisher of the channel '%s', %s, is under another director; set "
                      "'global' to true on both",
                      subscriber->channel, epi_node_label(cx, publisher->node));
        epi_near_offer(&near, publisher->channel);
    }
    epi_raise(cx, "nothing publishes the channel '%s'%s", subscriber->channel,
              epi_near_hint(cx, &near));
}

/* Puts a hidden actor in front of a port, and returns the actor's input. */
static epi_node *precede(network *n, epi_node *port, const epi_node *actor) {
    epi_tree_link(n->e->loader, port, new_relation(n, n->current->home, port_of(actor, "output")));
    return port_of(actor, "input");
}

static void subscribe(epi_elab *e, void *arg) {
    network *n = arg;
    const end *subscriber = n->current;
    const bool aggregates = kind_of(subscriber->node) == AGGREGATOR;
    const epi_node *relay = new_relay(n, subscriber);
    epi_node *port = relay ? precede(n, subscriber->port, relay) : subscriber->port;
    if (aggregates && subscriber->node == subscriber->port) {
        epi_node *aggregator = make(n, subscriber->home, EPI_ENTITY, AGGREGATOR_CLASS);
        epi_tree_add(e->loader, aggregator, EPI_PROPERTY, "operation", NULL,
                     epi_chars(e->cx, setting(n, subscriber->node, "operation")));
        port = precede(n, port, aggregator);
    }
    if (!(aggregates ? listen_by_pattern : listen_by_name)(n, subscriber, port))
        fail_unpublished(n, subscriber);
}

static void read_end(epi_elab *e, void *arg) {
    network *n = arg;
    end *at = n->current;
    const bool publishes = kind_of(at->node) == PUBLISHER;
    at->port =
        at->node->kind == EPI_PORT ? at->node : port_of(at->node, publishes ? "output" : "input");
    at->home = opaque_around(epi_node_parent(at->port));
    if (!at->home)
        epi_raise(e->cx, "a port of the top level cannot publish or subscribe; use a %s actor",
                  publishes ? "Publisher" : "Subscriber");
    const epi_value channel = setting(n, at->node, "channel");
    at->channel = epi_is_present(channel) ? epi_chars(e->cx, channel) : "";
    if (!*epi_trim(e->cx, at->channel)) epi_raise(e->cx, "the channel is blank; give it a name");
    const epi_value global = setting(n, at->node, "global");
    at->global = epi_is_present(global) && epi_truth(e->cx, global);
    if (publishes) publish(n, at);
}

void epi_join_channels(epi_elab *e) {
    const int count = e->channel_ends.count;
    network n = {e};
    end *ends = EPI_SCRATCH(e, end, count);
    for (int i = 0; i < count; i++) {
        n.current = &ends[i];
        ends[i].node = e->channel_ends.items[i];
        epi_attempt(e, &ends[i].node->site, read_end, &n);
    }
    if (e->first_problem) return;
    for (int i = 0; i < count; i++) {
        n.current = &ends[i];
        if (kind_of(ends[i].node) != PUBLISHER) epi_attempt(e, &ends[i].node->site, subscribe, &n);
    }
}
