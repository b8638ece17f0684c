/* A checkpoint meets a class whose state has since changed. */
#include "api/catalog.h"
#include "kernel/actor.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/run/checkpoint.h"
#include "tests/support/test.h"

/* The first version counts in an int. The second keeps a token, and more besides. */
typedef struct {
    epi_value count;
    int64_t migrated_from;
} later_state;

static void count_plainly(epi_actor *a, void *state) { ++*(int32_t *)state; }
static void count_tokens(epi_actor *a, void *state) { ((later_state *)state)->count.integer++; }

static void migrate(epi_actor *a, void *state, const void *old, int version) {
    *(later_state *)state = (later_state){epi_int(*(const int32_t *)old), version};
}

static const epi_class first = {"test.Counter", .state = EPI_SHAPE(int32_t, 0, 0),
                                .state_version = 1, .commit = count_plainly};
static const epi_class second = {"test.Counter", .state = EPI_SHAPE(later_state, 1, 0),
                                 .state_version = 2, .commit = count_tokens, .migrate = migrate};

typedef struct {
    epi_class counter;
    epi_model model;
    epi_run *run;
    epi_text *bytes;
} release;

static void save(void *arg) {
    release *r = arg;
    epi_checkpoint_write(r->run, "", (epi_shape){0}, r->bytes);
}

static void restore(void *arg) {
    release *r = arg;
    epi_checkpoint_read(r->run, (char[1]){0}, (epi_shape){0}, "f", r->bytes->chars,
                        r->bytes->length);
}

static void load(void *arg) {
    epi_ctx *cx = arg;
    release *r = cx->listener_user;
    epi_catalog catalog = epi_built_in_catalog();
    EPI_VECTOR(const epi_class *const *) families = {0};
    for (int i = 0; catalog.families[i]; i++) EPI_APPEND(cx, families, catalog.families[i]);
    const epi_class *const own[] = {&r->counter, NULL};
    EPI_APPEND(cx, families, own);
    EPI_APPEND(cx, families, NULL);
    catalog.families = families.items;
    epi_loader *loader = epi_loader_new(cx, &catalog);
    const char *xml = "<model name='M'><director class='SR' iterations='5'/>"
                      "<entity name='C' class='test.Counter'/></model>";
    epi_elaborate(&r->model, loader, epi_load_tree(loader, "m.xml", xml), NULL);
}

static void begin(release *r) {
    epi_ctx cx = {&r->model.arena, .listener_user = r};
    CU_ASSERT_FATAL(epi_try(&cx, load, &cx));
    r->run = epi_run_create(&r->model, &(epi_settings){0});
}

static void end(release *r) {
    epi_run_destroy(r->run);
    epi_arena_free(&r->model.arena);
}

/* Saves after three ticks, lets `spoil` change the bytes, and restores. Returns the error. */
static const char *carry(epi_class from, epi_class to, void (*spoil)(epi_text *bytes),
                         later_state *result) {
    static epi_problem problem;
    release old = {from}, new = {to};
    begin(&old);
    begin(&new);
    epi_text bytes = {.cx = &old.run->cx};
    old.bytes = new.bytes = &bytes;
    CU_ASSERT(epi_run_advance(old.run, 3, EPI_NEVER) && epi_try(bytes.cx, save, &old));
    if (spoil) spoil(&bytes);
    if (epi_try(&new.run->cx, restore, &new) && epi_run_advance(new.run, 9, EPI_NEVER) && result)
        *result = *(later_state *)new.run->actors[1].state;
    problem = new.run->cx.problem;
    end(&old);
    end(&new);
    return problem.message;
}

TEST(an_earlier_state_is_migrated) {
    later_state s = {0};
    CHECK_TEXT(carry(first, second, NULL, &s), "");
    CU_ASSERT_EQUAL(s.count.integer, 5);
    CU_ASSERT_EQUAL(s.migrated_from, 1);
}

TEST(a_state_that_cannot_be_migrated_is_refused) {
    epi_class forgetful = second, unmarked = second;
    forgetful.migrate = NULL;
    unmarked.state_version = 1;
    CHECK_CONTAINS(carry(first, forgetful, NULL, NULL), "test.Counter (version 1, 4 bytes)");
    CHECK_CONTAINS(carry(first, unmarked, NULL, NULL), "reads (version 1, 24 bytes)");
    CHECK_CONTAINS(carry(second, first, NULL, NULL), "the release that saved it");
}

static void mend_checksum(epi_text *bytes) {
    const size_t covered = bytes->length - sizeof(uint64_t);
    const uint64_t checksum = epi_hash(EPI_HASH_START, bytes->chars, covered);
    memcpy(bytes->chars + covered, &checksum, sizeof checksum);
}

static void raise_format_version(epi_text *bytes) {
    memcpy(bytes->chars + strlen(EPI_CHECKPOINT_SIGNATURE), &(uint32_t){99}, sizeof(uint32_t));
    mend_checksum(bytes);
}

TEST(a_later_format_is_told_from_damage) {
    CHECK_CONTAINS(carry(first, first, raise_format_version, NULL), "has version 99");
}

/* After the counter's status come its count, two empty lists and the checksum. */
static void spoil_flag(epi_text *bytes) {
    const size_t after = sizeof(epi_status_bits) + 3 * sizeof(int32_t) + sizeof(uint64_t);
    char *started = bytes->chars + bytes->length - after + offsetof(epi_status_bits, started);
    CU_ASSERT_EQUAL(*started, 1);
    *started = 2;
    mend_checksum(bytes);
}

TEST(a_flag_that_is_neither_true_nor_false_is_damage) {
    CHECK_CONTAINS(carry(first, first, spoil_flag, NULL), "the saved state is damaged");
}
