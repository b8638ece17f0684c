/* Random networks with blocking, losses and loops neither lose, duplicate nor strand an entity. */
#include "kernel/support/random.h"
#include "tests/entities/flows.h"

enum { NETWORKS = 300, STAGES = 7, SOURCES = 3, EACH = 20, ENTITIES = SOURCES * EACH };

/* Stage i is entered at the block in<i>. Stages lead only to later ones, or to End. */
typedef struct {
    epi_text xml;
    epi_random random;
    bool has_groups; /* which count as one entity while they are held */
} network;

static int below(network *n, int limit) { return (int)(epi_random_uniform(&n->random) * limit); }
#define PICK(n, ...)                                                                               \
    ((const char *[]){__VA_ARGS__})[below(n, EPI_COUNT(((const char *[]){__VA_ARGS__})))]

/* Adds XML in which each '#' stands for the number of the stage. */
static void add(network *n, int stage, const char *xml) {
    for (; *xml; xml++) epi_text_add(&n->xml, *xml == '#' ? &(char){(char)('0' + stage)} : xml, 1);
}

static void lead_on(network *n, int stage, const char *from) {
    const int next = stage + 1 + below(n, 2);
    add(n, stage, epi_format(n->xml.cx, "<connect from='%s' ", from));
    add(n, next, next < STAGES ? "to='in#'/>" : "to='End'/>");
}

/* Whole times make events simultaneous. */
static void add_server(network *n, int stage, const char *name, const char *preemption) {
    const char *time = PICK(n, "1", "2", "0", "exponential(1.5)", "entity.priority");
    const char *servers = PICK(n, "1", "1", "2", "Infinity");
    add(n, stage,
        epi_format(n->xml.cx,
                   "<entity name='%s' class='EntityServer' serviceTime='%s' servers='%s' "
                   "preemption='%s' eventPriority='%d'/>",
                   name, time, servers, preemption, below(n, 3)));
}

static void add_queue(network *n, int stage) {
    const char *discipline = PICK(n, "fifo", "lifo", "priority");
    const char *full = PICK(n, "block", "block", "lose"), *timeout = PICK(n, "", "", "3", "0");
    add(n, stage,
        epi_format(n->xml.cx,
                   "<entity name='in#' class='EntityQueue' discipline='%s' whenFull='%s' "
                   "timeout='%s' capacity='%d'/>",
                   discipline, full, timeout, below(n, 3) + (*full == 'b')));
    lead_on(n, stage, "in#.lost");
    lead_on(n, stage, "in#.timedOut");
    lead_on(n, stage, "in#");
}

// clang-format off
/* The periods are such that any gates and switches in a row are sometimes open together. */
#define CLOCK(period, values) "<entity name='c#' class='DiscreteClock' period='" #period "' offsets='{0.0, 1.0}' values='" values "'/>"
#define NAMED(name, class, rest) "<entity name='" name "' class='" #class "' " rest "/>"
#define LINK(from, to) "<connect from='" from "' to='" to "'/>"

static void add_stage(network *n, int i) {
    switch (below(n, n->has_groups ? 11 : 9)) {
    case 0:
    case 1: add_queue(n, i); return;
    case 2:
        add_server(n, i, "in#", PICK(n, "none", "none", "resume", "restart", "evict"));
        lead_on(n, i, "in#.preempted");
        lead_on(n, i, "in#");
        return;
    case 3:
        add(n, i, PICK(n, NAMED("in#", OutputSwitch, ""), NAMED("in#", OutputSwitch, "policy='roundRobin'"),
                       NAMED("in#", OutputSwitch, "route='discrete({1, 2})'"), NAMED("in#", OutputSwitch, "route='entity.n % 2'")));
        lead_on(n, i, "in#");
        lead_on(n, i, "in#");
        return;
    case 4:
        add(n, i, PICK(n, NAMED("in#", EnabledGate, "") CLOCK(2, "{true, false}") LINK("c#", "in#.enable"),
                       NAMED("in#", ReleaseGate, "") CLOCK(2, "{1, 1}") LINK("c#", "in#.release"),
                       NAMED("in#", EventServer, "") CLOCK(3, "{1, 1}") LINK("c#", "in#.done")));
        lead_on(n, i, "in#");
        return;
    case 5: /* rework, with room for it to return */
        add(n, i, NAMED("in#", EntityQueue, "") NAMED("out#", OutputSwitch, "route='discrete({1, 2})'"));
        add_server(n, i, "s#", "none");
        add(n, i, LINK("in#", "s#") LINK("s#", "out#") LINK("out#", "in#"));
        break;
    case 6:
        add(n, i, NAMED("in#", Acquire, "pool='Pool' amount='1 + entity.n % 2'") NAMED("r#", Release, "pool='Pool'")
                  NAMED("out#", EntityQueue, ""));
        add_server(n, i, "s#", "resume");
        add(n, i, LINK("in#", "s#") LINK("s#", "r#") LINK("r#", "out#"));
        break;
    case 7:
        add(n, i, NAMED("in#", OutputSwitch, "") NAMED("out#", InputSwitch, "select='k'") CLOCK(3, "{0, 1}") LINK("c#", "out#.k"));
        add_server(n, i, "s#", "none");
        add(n, i, LINK("in#", "s#") LINK("in#", "out#") LINK("s#", "out#"));
        break;
    case 8:
        add(n, i, NAMED("in#", SetAttribute, "attributes='priority = uniformInt(0, 2)'"));
        add_server(n, i, "out#", "none");
        add(n, i, LINK("in#", "out#"));
        break;
    case 9:
        add(n, i, NAMED("in#", Batch, "size='3'") CLOCK(3, "{1, 1}") LINK("c#", "in#.flush") NAMED("out#", Unbatch, ""));
        add_server(n, i, "s#", "none");
        add(n, i, LINK("in#", "s#") LINK("s#", "out#"));
        break;
    default:
        add(n, i, NAMED("in#", Replicate, "") NAMED("out#", Combiner, ""));
        add_server(n, i, "s#", "none");
        add(n, i, LINK("in#", "s#") LINK("in#", "out#") LINK("s#", "out#"));
    }
    lead_on(n, i, "out#");
}

static const char *random_network(epi_ctx *cx, int seed, bool has_groups, int stop) {
    network n = {{.cx = cx}, .has_groups = has_groups};
    epi_random_seed(&n.random, seed * INT64_C(0x9e3779b9));
    epi_text_printf(&n.xml, "<model name='M'><director class='DE' stopTime='%d'/>", stop);
    add(&n, 0, LOGGED("entity.n") NAMED("Pool", ResourcePool, "capacity='2'"));
    for (int i = STAGES; i--;) add_stage(&n, i);
    for (int i = 0; i < SOURCES; i++)
        add(&n, i, epi_format(cx, NAMED("g#", EntityGenerator, "limit='%d' seed='%dL' interval='%s' attributes='n = entity.id; priority = #'")
                                  LINK("g#", "in#") LINK("g#.lost", "End"), EACH, seed, PICK(&n, "1", "0", "exponential(0.7)")));
    add(&n, 0, "</model>");
    return epi_text_chars(&n.xml);
}
// clang-format on

static void for_each_network(void (*check)(epi_ctx *cx, int seed)) {
    for (int seed = 1; seed <= NETWORKS; seed++) {
        epi_arena arena = {0};
        check(&(epi_ctx){.arena = &arena}, seed);
        epi_arena_free(&arena);
    }
}

static void check_all_come_out(epi_ctx *cx, int seed) {
    const char *model = random_network(cx, seed, true, 1000);
    const outcome o = simulate(model, NULL);
    const sample *samples;
    const int count = samples_of(o, "Log.input[0]", &samples);
    int repeats = 0;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < i; k++) repeats += samples[i].value == samples[k].value;
    CHECK_TEXT(epi_format(cx, "%d: %d out, %d twice%s", seed, count, repeats, o.error),
               epi_format(cx, "%d: %d out, 0 twice", seed, ENTITIES));
    if (seed % 5) return;
    const outcome cloned = simulate(model, &(simulation){.clone_every = 23});
    CHECK_TEXT(trace_of(cloned, "Log.input[0]"), trace_of(o, "Log.input[0]"));
}

TEST(every_entity_comes_out_once) { for_each_network(check_all_come_out); }

static void check_all_are_somewhere(epi_ctx *cx, int seed) {
    const summary *s = summary_of(random_network(cx, seed, false, 3 + seed % 20), NULL, NULL);
    double made = 0, found = figure(s, "Sink.arrivals");
    for (int i = 0; i < s->count; i++) {
        const char *name = s->items[i].name;
        if (*name == 'g')
            made += strstr(name, ".departures") ? s->items[i].value : 0;
        else
            found += strstr(name, ".length") ? s->items[i].value : 0;
    }
    CU_ASSERT(made > 0 || figure(s, "g0.length") > 0);
    CHECK_NEAR(found, made, 0);
}

TEST(midway_every_entity_is_in_one_place) { for_each_network(check_all_are_somewhere); }
