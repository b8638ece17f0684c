/* The event queue against a table of what has been posted and not withdrawn. */
#include "directors/de/queue.h"
#include "kernel/support/random.h"
#include "tests/support/test.h"

enum { SLOTS = 40, TIMES = 200, OPERATIONS = 20000 };

typedef struct {
    epi_arena arena;
    epi_ctx cx;
    epi_de_queue queue;
    epi_random random;
    int posted[TIMES][SLOTS]; /* the number of the operation, or 0 */
} bench;

static int draw(bench *b, int count) { return (int)(epi_random_uniform(&b->random) * count); }

static void set_up(bench *b) {
    *b = (bench){.cx.arena = &b->arena};
    epi_random_seed(&b->random, 1);
    epi_de_clear(&b->cx, &b->queue);
    epi_list_resize(&b->cx, &b->queue.slots, EPI_DE_SLOT_SHAPE, SLOTS);
    for (int i = 0; i < SLOTS; i++)
        epi_de_slots(&b->queue)[i] = (epi_de_slot){.depth = i % 3, .merged = i, .actor = i};
}

static void post(bench *b, int slot, int time, int operation) {
    epi_de_post_later(&b->cx, &b->queue, slot, 0, (epi_tag){time, 1});
    if (!b->posted[time][slot]) b->posted[time][slot] = operation;
}

static void check_order(bench *b) {
    int64_t last = -1;
    while (epi_de_has_future(&b->queue)) {
        const epi_time time = epi_de_first_tag(&b->queue).time;
        for (int slot = epi_de_open_tag(&b->cx, &b->queue); slot >= 0;
             slot = epi_de_take(&b->queue)) {
            const int64_t key = (time * 3 + slot % 3) * (OPERATIONS + 1) + b->posted[time][slot];
            CU_ASSERT(b->posted[time][slot] && key > last);
            b->posted[time][slot] = 0;
            last = key;
        }
    }
    for (int i = 0; i < TIMES * SLOTS; i++) CU_ASSERT_EQUAL(b->posted[i / SLOTS][i % SLOTS], 0);
    epi_arena_free(&b->arena);
}

TEST(the_oldest_of_equal_events_keeps_its_place) {
    bench b;
    set_up(&b);
    for (int i = 1; i <= OPERATIONS; i++) {
        const int slot = draw(&b, SLOTS);
        post(&b, slot, draw(&b, TIMES / 10), i);
    }
    CU_ASSERT(epi_list_count(&b.queue.future) < OPERATIONS / 4);
    check_order(&b);
}

TEST(a_withdrawn_event_is_gone) {
    bench b;
    set_up(&b);
    for (int i = 1; i <= OPERATIONS; i++) {
        const int slot = draw(&b, SLOTS), time = draw(&b, TIMES / 10);
        if (b.posted[time][slot]) {
            epi_de_withdraw_later(&b.cx, &b.queue, slot, (epi_tag){time, 1});
            b.posted[time][slot] = 0;
        } else {
            post(&b, slot, time, i);
        }
    }
    check_order(&b);
}

TEST(a_retimed_event_counts_as_posted_anew) {
    bench b;
    set_up(&b);
    int due[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) post(&b, slot, due[slot] = slot, slot + 1);
    epi_de_withdraw_later(&b.cx, &b.queue, 0, (epi_tag){TIMES, 1}); /* sets the wheel aside */
    CU_ASSERT(!epi_de_retime(&b.queue, 0, 0, (epi_tag){TIMES, 1}, 0));
    for (int i = SLOTS + 1; i <= OPERATIONS; i++) {
        const int slot = draw(&b, SLOTS), time = draw(&b, TIMES / 10);
        CU_ASSERT(epi_de_retime(&b.queue, slot, 0, (epi_tag){due[slot], 1}, time));
        b.posted[due[slot]][slot] = 0;
        b.posted[due[slot] = time][slot] = i;
    }
    check_order(&b);
}

/* The spread of delays changes by orders of magnitude, so the wheel is tuned, outrun and refitted.
 */
TEST(events_leave_in_order_of_time_however_they_are_spread) {
    enum { WAITING = 300 };
    bench b;
    set_up(&b);
    epi_time now = 0, due[WAITING];
    epi_list_resize(&b.cx, &b.queue.slots, EPI_DE_SLOT_SHAPE, WAITING);
    for (int i = 0; i < WAITING; i++) {
        epi_de_slots(&b.queue)[i] = (epi_de_slot){.merged = i, .actor = i};
        epi_de_post_later(&b.cx, &b.queue, i, 0, (epi_tag){due[i] = draw(&b, 1000), 1});
    }
    int on_the_wheel = 0;
    for (int i = 0; i < 5 * OPERATIONS; i++) {
        epi_time first = EPI_NEVER;
        for (int j = 0; j < WAITING; j++) first = due[j] < first ? due[j] : first;
        CU_ASSERT_FATAL((now = epi_de_first_tag(&b.queue).time) == first);
        for (int slot = epi_de_open_tag(&b.cx, &b.queue); slot >= 0; slot = epi_de_take(&b.queue)) {
            CU_ASSERT_FATAL(due[slot] == now);
            due[slot] = now + 1 + draw(&b, 100 << (i / 9000 * 7 % 20));
            epi_de_post_later(&b.cx, &b.queue, slot, 0, (epi_tag){due[slot], 1});
        }
        on_the_wheel += b.queue.wheel.count > WAITING / 2;
    }
    CU_ASSERT(on_the_wheel > OPERATIONS);
    epi_arena_free(&b.arena);
}
