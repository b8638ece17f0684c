/* The tape's evaluators, held against each other on random graphs and against closed forms. */
#include "kernel/tape/interval.h"
#include "kernel/tape/series.h"
#include "kernel/tape/sums.h"
#include "kernel/tape/switches.h"
#include "kernel/tape/updater.h"
#include "tests/support/test.h"

#include <string.h>

enum { STATES = 3, RESULTS = 12 };

static epi_arena arena;
static epi_ctx cx = {.arena = &arena};
static uint64_t stream = 1;

static int draw(int below) {
    stream = stream * 6364136223846793005U + 1442695040888963407U;
    return (int)((stream >> 33) % (uint64_t)below);
}

static double uniform(double low, double high) { return low + (high - low) * draw(100001) / 1e5; }

static double awkward(void) {
    static const double values[] = {0.0, -0.0, 1, -1, 0.5, INFINITY, -INFINITY, NAN};
    return draw(3) ? uniform(-3, 3) : values[draw(EPI_COUNT(values))];
}

static bool same_bits(double a, double b) {
    return (isnan(a) && isnan(b)) || (a == b && signbit(a) == signbit(b));
}

typedef struct {
    epi_tape *tape;
    epi_term results[RESULTS];
    double *registers;
    epi_program *program;
} graph;

static bool is_boolean(epi_opcode op) {
    return op == EPI_OP_NOT || (op >= EPI_OP_LESS && op <= EPI_OP_OR);
}

/* The states are in registers 1 to STATES. One operation in `exotic` is not + - * or /. */
static graph graph_with_holds(int size, int exotic, int holds) {
    graph g = {epi_tape_new(&cx)};
    epi_ints numbers = {0}, booleans = {0};
    for (int i = 0; i < STATES; i++) EPI_APPEND(&cx, numbers, epi_tape_leaf(g.tape, EPI_OP_STATE));
    for (int i = 0; i < holds; i++) EPI_APPEND(&cx, numbers, epi_tape_leaf(g.tape, EPI_OP_HELD));
    if (holds)
        EPI_APPEND(&cx, booleans, epi_tape_op(g.tape, EPI_OP_LESS, STATES + 1, STATES + 2, 0));
    EPI_APPEND(&cx, numbers, epi_tape_constant(g.tape, draw(7) - 3));
    EPI_APPEND(&cx, booleans, epi_tape_op(g.tape, EPI_OP_LESS, 1, 2, 0));
    for (int i = 0; i < size; i++) {
        epi_opcode op =
            draw(exotic) ? EPI_OP_ADD + draw(4) : EPI_OP_ABS + draw(EPI_OP_ROW - EPI_OP_ABS);
        if (op == EPI_OP_TICKS) op = EPI_OP_FLOOR;
        epi_term x[3] = {0};
        for (int k = 0; k < 1 + (op >= EPI_OP_ADD) + (op == EPI_OP_SELECT); k++) {
            const bool logical = op == EPI_OP_SELECT ? !k : op == EPI_OP_NOT || op >= EPI_OP_AND;
            const epi_ints *from = logical ? &booleans : &numbers;
            x[k] = from->items[draw(from->count)];
        }
        const epi_term term = epi_tape_op(g.tape, op, x[0], x[1], x[2]);
        epi_ints *into = is_boolean(op) ? &booleans : &numbers;
        EPI_APPEND(&cx, *into, term);
        g.results[i % RESULTS] = term;
    }
    g.registers = epi_tape_seal(g.tape);
    g.program = epi_tape_program(g.tape, g.results, RESULTS);
    return g;
}

static graph random_graph(int size, int exotic) { return graph_with_holds(size, exotic, 0); }

static double result(const graph *g, int i) {
    return g->registers[epi_tape_register(g->tape, g->results[i])];
}

TEST(constants_fold_and_repeats_are_shared) {
    epi_tape *t = epi_tape_new(&cx);
    const epi_term x = epi_tape_leaf(t, EPI_OP_STATE), two = epi_tape_constant(t, 2);
    double value = 0;
    CU_ASSERT(epi_tape_is_constant(t, epi_tape_op(t, EPI_OP_POW, two, two, 0), &value));
    CHECK_NEAR(value, 4, 0);
    CU_ASSERT_EQUAL(epi_tape_op(t, EPI_OP_ADD, x, two, 0), epi_tape_op(t, EPI_OP_ADD, two, x, 0));
    /* Adding zero turns -0.0 into 0.0. */
    CU_ASSERT_NOT_EQUAL(epi_tape_op(t, EPI_OP_ADD, x, epi_tape_constant(t, 0), 0), x);
    epi_arena_free(&arena);
}

TEST(a_long_chain_needs_no_deep_recursion) {
    epi_tape *t = epi_tape_new(&cx);
    const epi_term x = epi_tape_leaf(t, EPI_OP_STATE);
    epi_term sum = x;
    for (int i = 1; i < 200000; i++) sum = epi_tape_op(t, EPI_OP_ADD, sum, x, 0);
    double *registers = epi_tape_seal(t);
    epi_program *program = epi_tape_program(t, &sum, 1);
    for (int run = 0; run < 120; run++) {
        registers[1] = run;
        epi_program_run(program, registers);
        CHECK_NEAR(registers[epi_tape_register(t, sum)], 200000.0 * run, 0);
    }
    epi_arena_free(&arena);
}

TEST(machine_code_gives_the_bits_of_the_interpreter) {
    for (int round = 0; round < 400; round++) {
        graph g = random_graph(RESULTS + 3 * round, 1 + round % 4 * round);
        const bool translated = epi_program_translate(g.program);
#if defined(__x86_64__) && defined(__linux__)
        CU_ASSERT(translated || !__builtin_cpu_supports("avx"));
#endif
        const size_t size = (size_t)epi_tape_size(g.tape) * sizeof(double);
        graph twin = g;
        twin.registers = memcpy(epi_alloc(&cx, size), g.registers, size);
        for (int trial = 0; translated && trial < 20; trial++) {
            for (int i = 1; i <= STATES; i++) g.registers[i] = twin.registers[i] = awkward();
            epi_program_interpret(g.program, g.registers);
            epi_program_run(g.program, twin.registers);
            for (int i = 0; i < RESULTS; i++) CU_ASSERT(same_bits(result(&g, i), result(&twin, i)));
        }
        epi_arena_free(&arena);
    }
}

TEST(an_updater_gives_the_bits_of_a_whole_program) {
    enum { HOLDS = 6 };
    for (int round = 0; round < 400; round++) {
        graph g = graph_with_holds(RESULTS + round / 8, 1, HOLDS);
        const size_t size = (size_t)epi_tape_size(g.tape) * sizeof(double);
        double *registers = memcpy(epi_alloc(&cx, size), g.registers, size);
        epi_updater *updater = epi_updater_new(g.tape, registers);
        epi_ints needed = {0};
        int places[RESULTS];
        for (int i = 0; i < RESULTS; i++)
            epi_updater_route(updater, g.results[i], &places[i], &needed);
        epi_program *moving = epi_tape_moving_program(g.tape, needed.items, needed.count);
        const bool is_native = round % 2 && epi_program_translate(moving);
        for (int trial = 0; trial < 20; trial++) {
            const epi_term leaf = 1 + draw(STATES + HOLDS);
            epi_updater_set(updater, leaf, g.registers[leaf] = awkward());
            epi_program_interpret(g.program, g.registers);
            const bool everywhere = trial % 4 && !is_native;
            epi_updater_run(updater, everywhere);
            if (!everywhere) epi_program_run(moving, registers);
            for (int i = 0; i < RESULTS; i++)
                CU_ASSERT(same_bits(result(&g, i), registers[places[i]]));
        }
        epi_arena_free(&arena);
    }
}

static double polynomial(const double *c, int degree, double u) {
    return degree ? c[0] + u * polynomial(c + 1, degree - 1, u) : c[0];
}

static bool inside(double x, epi_interval range) {
    const double rounding = 1e-9 * (1 + fabs(x));
    return x >= range.low - rounding && x <= range.high + rounding;
}

static bool is_regular(const graph *g) {
    for (int i = 0; i < epi_tape_size(g->tape); i++)
        if (!(fabs(g->registers[i]) < 1e6)) return false;
    return true;
}

TEST(bounds_hold_every_value) {
    for (int round = 0; round < 4000; round++) {
        graph g = random_graph(RESULTS, 1 + round % 2);
        const int size = epi_tape_size(g.tape);
        epi_enclosure *models = EPI_NEW(&cx, epi_enclosure, size);
        epi_interval *ranges = EPI_NEW(&cx, epi_interval, size);
        const double w = pow(10, -draw(3));
        for (int i = 1; i < size; i++) {
            const double path[] = {uniform(-2, 2), uniform(-w, w), w * uniform(-w, w)};
            models[i] =
                i <= STATES ? epi_enclosure_of(path, 2) : epi_enclosure_of(g.registers + i, 0);
            ranges[i] = models[i].range;
        }
        epi_program_enclose(g.program, models);
        epi_program_ranges(g.program, ranges);
        for (int k = -8; k <= 8; k++) {
            for (int i = 1; i <= STATES; i++) g.registers[i] = polynomial(models[i].c, 2, k / 8.0);
            epi_program_interpret(g.program, g.registers);
            for (int i = 1; i < size && is_regular(&g); i++) {
                const double x = g.registers[i],
                             p = polynomial(models[i].c, models[i].degree, k / 8.0);
                CU_ASSERT(inside(x, ranges[i]) && inside(x, models[i].range));
                CU_ASSERT(!(fabs(x - p) > models[i].slack + 1e-9 * (1 + fabs(x))));
            }
        }
        epi_arena_free(&arena);
    }
}

TEST(series_match_central_differences) {
    epi_series paths[] = {{{0.4, 0.3, -0.2, 0.1}}, {{0.17, -0.1, 0.2, 0.3}}};
    const double h = 1e-3;
    for (epi_opcode op = EPI_OP_ABS; op < EPI_OP_AND; op++) {
        paths[0].c[0] = op == EPI_OP_ACOSH ? 1.4 : 0.4;
        epi_tape *t = epi_tape_new(&cx);
        const epi_term x = epi_tape_leaf(t, EPI_OP_STATE), y = epi_tape_leaf(t, EPI_OP_STATE);
        const epi_term f = epi_tape_op(t, op, x, op < EPI_OP_ADD ? 0 : y, 0);
        epi_tape_seal(t);
        epi_series series[4] = {{{0}}, paths[0], paths[1]};
        epi_program_series(epi_tape_program(t, &f, 1), series, 3);
        double v[5];
        for (int k = 0; k < 5; k++)
            v[k] = epi_op_value(op, polynomial(paths[0].c, 3, (k - 2) * h),
                                polynomial(paths[1].c, 3, (k - 2) * h), 0);
        CHECK_NEAR(series[3].c[0], v[2], 0);
        CHECK_NEAR(series[3].c[1], (v[3] - v[1]) / (2 * h), 1e-4);
        CHECK_NEAR(series[3].c[2], (v[3] - 2 * v[2] + v[1]) / (2 * h * h), 1e-4);
        CHECK_NEAR(series[3].c[3], (v[4] - 2 * v[3] + 2 * v[1] - v[0]) / (12 * h * h * h), 1e-4);
        epi_arena_free(&arena);
    }
}

TEST(a_frozen_copy_equals_its_original_until_a_guard_changes_side) {
    int unchanged = 0;
    for (int round = 0; round < 4000; round++) {
        graph g = random_graph(RESULTS, 1);
        const epi_smoothed s = epi_tape_smooth(&cx, g.tape, g.results, RESULTS);
        graph copy = {s.tape, .registers = epi_tape_seal(s.tape)};
        for (int i = 0; i < RESULTS; i++) copy.results[i] = s.frozen[g.results[i]];
        epi_ints all = {0};
        for (epi_term term = 1; term < epi_tape_size(s.tape); term++) EPI_APPEND(&cx, all, term);
        const epi_program *everything = epi_tape_program(s.tape, all.items, all.count);
#define AT(term) copy.registers[epi_tape_register(s.tape, s.switches.items[i].term)]
        for (int i = 1; i <= STATES; i++) copy.registers[i] = uniform(0.1, 3);
        epi_program_interpret(everything, copy.registers);
        for (int i = 0; i < s.switches.count; i++) AT(held) = AT(live);
        epi_program_interpret(everything, copy.registers);
        unsigned sides[4 * RESULTS];
        for (int i = 0; i < s.switches.count; i++)
            sides[i] = AT(needed) ? epi_switch_sides(s.switches.items[i].op, epi_side_of(AT(guard)))
                                  : EPI_ANY_SIDE;
        for (int i = 1; i <= STATES; i++) g.registers[i] = copy.registers[i] += uniform(-0.3, 0.3);
        epi_program_interpret(everything, copy.registers);
        epi_program_interpret(g.program, g.registers);
        bool stays = is_regular(&g) && is_regular(&copy);
        for (int i = 0; i < s.switches.count; i++)
            stays &= (epi_side_of(AT(guard)) & sides[i]) != 0 && !(fabs(AT(guard)) < 1e-14);
        for (int i = 0; stays && i < RESULTS; i++)
            CHECK_NEAR(result(&copy, i), result(&g, i), 1e-6);
        unchanged += stays;
        epi_arena_free(&arena);
    }
    CU_ASSERT(unchanged > 500);
}

/* Copies of a random formula over neighbouring cells, each with constants of its own. Some also
 * read what others have computed, and each row of a matrix is a sum over all. */
static epi_ints repeated_formulas(epi_tape *t, int cells, bool has_matrix) {
    enum { SIZE = 14, INPUTS = 5 };
    epi_ints results = {0};
    for (int i = 0; i <= cells; i++) epi_tape_leaf(t, EPI_OP_STATE);
    const uint64_t recipe = stream;
    epi_term *middles = EPI_NEW(&cx, epi_term, cells);
    for (int cell = 0; cell < cells; cell++) {
        epi_term x[SIZE] = {cell + 1, cell + 2, 1 + cell / 50, epi_tape_constant(t, 2.5 + cell),
                            cell % 7 ? middles[cell - cell % 7] : epi_tape_constant(t, 0.75)};
        stream = recipe;
        for (int i = INPUTS; i < SIZE; i++) {
            const epi_opcode op =
                draw(9) ? EPI_OP_ADD + draw(4) : EPI_OP_ABS + draw(EPI_OP_NOT - EPI_OP_ABS);
            x[i] = epi_tape_op(t, op, x[i - 1 - draw(2)], op < EPI_OP_ADD ? 0 : x[draw(i)], 0);
        }
        const epi_term test = epi_tape_op(t, EPI_OP_LESS, x[0], x[SIZE - 3], 0);
        middles[cell] = x[SIZE - 4];
        EPI_APPEND(&cx, results, epi_tape_op(t, EPI_OP_SELECT, test, x[SIZE - 1], x[SIZE - 2]));
        if (draw(2)) EPI_APPEND(&cx, results, middles[cell]);
    }
    for (int row = 0; has_matrix && row < 70; row++) {
        epi_term sum = middles[row];
        for (int i = 0; i < cells; i++)
            sum = epi_tape_op(
                t, EPI_OP_ADD, sum,
                epi_tape_op(t, EPI_OP_MULTIPLY, epi_tape_constant(t, uniform(-1, 1)), i + 1, 0), 0);
        EPI_APPEND(&cx, results, sum);
    }
    return results;
}

TEST(vector_code_gives_the_bits_of_the_interpreter) {
    int vectorized = 0;
    for (int round = 0; round < 40; round++) {
        epi_tape *t = epi_tape_new(&cx);
        const int cells = round % 2 ? 150 + draw(300) : 4000 + draw(300);
        const epi_ints results = repeated_formulas(t, cells, round % 2);
        double *registers = epi_tape_seal(t);
        const size_t size = (size_t)epi_tape_size(t) * sizeof(double);
        double *twin = memcpy(epi_alloc(&cx, size), registers, size);
        epi_program *program = epi_tape_program(t, results.items, results.count);
        vectorized += epi_program_vectorize(program);
        for (int trial = 0; trial < 3; trial++) {
            for (int i = 1; i <= cells + 1; i++)
                registers[i] = twin[i] = trial ? uniform(-3, 3) : awkward();
            epi_program_interpret(program, registers);
            epi_program_run(program, twin);
            bool are_same = true;
            for (int i = 0; i < results.count; i++) {
                const int place = epi_tape_register(t, results.items[i]);
                are_same &= same_bits(registers[place], twin[place]);
            }
            CU_ASSERT(are_same);
        }
        epi_arena_free(&arena);
    }
    CU_ASSERT(vectorized >= 30);
}

TEST(a_program_without_repeats_is_left_to_machine_code) {
    CU_ASSERT_FALSE(epi_program_vectorize(random_graph(3000, 10).program));
    epi_arena_free(&arena);
}

TEST(repeats_are_shared_however_many_users_their_operands_have) {
    epi_tape *t = epi_tape_new(&cx);
    enum { LEAVES = 30 };
    for (int i = 0; i < LEAVES; i++) epi_tape_leaf(t, EPI_OP_STATE);
    for (int round = 0; round < 3; round++) {
        if (round == 2) t = epi_tape_fork(&cx, t);
        for (int i = 0; i < LEAVES * LEAVES; i++)
            CU_ASSERT_EQUAL(epi_tape_op(t, EPI_OP_DIVIDE, 1 + i / LEAVES, 1 + i % LEAVES, 0),
                            1 + LEAVES + i);
    }
    epi_arena_free(&arena);
}

enum { MOST_LANES = 300, SUMS = 6 };

static epi_term any_of(const epi_ints *terms) { return terms->items[draw(terms->count)]; }

static epi_term random_row(epi_tape *t, const epi_ints *scalars, int lanes) {
    epi_term items[MOST_LANES];
    const bool is_constant = !draw(3);
    for (int i = 0; i < lanes; i++)
        items[i] =
            is_constant ? epi_tape_constant(t, draw(4) ? uniform(-2, 2) : 0) : any_of(scalars);
    return epi_tape_row(t, items, lanes);
}

/* Sums that share rows and operations. They are added to `scalars`, so that later ones wait. */
static void add_random_sums(epi_tape *t, epi_ints *scalars, int lanes) {
    static const epi_opcode ops[] = {EPI_OP_ADD,    EPI_OP_SUBTRACT, EPI_OP_MULTIPLY,
                                     EPI_OP_DIVIDE, EPI_OP_SIN,      EPI_OP_SELECT};
    epi_ints wide = {0};
    for (int i = 0; i < 3; i++) EPI_APPEND(&cx, wide, random_row(t, scalars, lanes));
    for (int i = draw(12); i >= 0; i--) {
        const epi_opcode op = ops[draw(EPI_COUNT(ops))];
        const epi_term a = any_of(&wide), b = any_of(draw(2) ? &wide : scalars);
        EPI_APPEND(&cx, wide,
                   epi_tape_op(t, op, a, op == EPI_OP_SIN ? 0 : b,
                               op == EPI_OP_SELECT ? any_of(draw(2) ? &wide : scalars) : 0));
    }
    for (int i = 0; i < SUMS; i++)
        EPI_APPEND(&cx, *scalars,
                   epi_tape_op(t, EPI_OP_SUM, any_of(&wide), epi_tape_constant(t, lanes), 0));
}

TEST(rolled_sums_give_the_bits_of_unrolled_ones) {
    enum { LEAVES = 20, ALL = 3 * SUMS };
    for (int lanes = 2; lanes < MOST_LANES; lanes++) {
        epi_tape *t = epi_tape_new(&cx);
        epi_tape_keep_sums(t, EPI_KEEP_SMOOTH_SUMS);
        epi_ints scalars = {0};
        for (int i = 0; i < LEAVES; i++) EPI_APPEND(&cx, scalars, epi_tape_leaf(t, EPI_OP_STATE));
        for (int i = 0; i < 3; i++) add_random_sums(t, &scalars, i ? 2 + draw(lanes) : lanes);
        const epi_term *rolled = scalars.items + LEAVES;
        epi_term unrolled[ALL];
        for (int i = 0; i < ALL; i++) {
            unrolled[i] = epi_tape_unroll(t, rolled[i]);
            CU_ASSERT_FALSE(epi_tape_at(t, unrolled[i])->is_rolled);
        }
        double *r = epi_tape_seal(t), *twin = EPI_NEW(&cx, double, epi_tape_size(t));
        double *errors = EPI_NEW(&cx, double, epi_tape_size(t));
        memcpy(twin, r, (size_t)epi_tape_size(t) * sizeof *r);
        epi_program *program = epi_tape_program(t, rolled, ALL),
                    *plain = epi_tape_program(t, unrolled, ALL);
        for (int trial = 0; trial < 4; trial++) {
            for (int i = 1; i <= LEAVES; i++) r[i] = twin[i] = trial ? uniform(-3, 3) : awkward();
            if (trial == 2)
                epi_program_rounding(program, r, errors);
            else
                epi_program_run(program, r);
            epi_program_interpret(plain, twin);
            for (int i = 0; i < ALL; i++)
                CU_ASSERT(same_bits(r[epi_tape_register(t, rolled[i])],
                                    twin[epi_tape_register(t, unrolled[i])]));
        }
        epi_arena_free(&arena);
    }
}

TEST(a_rolled_sum_has_the_rounding_of_its_terms_and_additions) {
    enum { LANES = 8 };
    epi_tape *t = epi_tape_new(&cx);
    epi_tape_keep_sums(t, EPI_KEEP_SMOOTH_SUMS);
    epi_term x[LANES];
    for (int i = 0; i < LANES; i++) x[i] = epi_tape_leaf(t, EPI_OP_STATE);
    const epi_term lanes =
        epi_tape_op(t, EPI_OP_MULTIPLY, epi_tape_row(t, x, LANES), epi_tape_constant(t, 3), 0);
    const epi_term sum = epi_tape_op(t, EPI_OP_SUM, lanes, epi_tape_constant(t, LANES), 0);
    CU_ASSERT(epi_tape_at(t, sum)->is_rolled);
    CU_ASSERT_FALSE(epi_tape_at(t, epi_tape_op(t, EPI_OP_ABS, sum, 0, 0))->is_rolled);
    double *r = epi_tape_seal(t), *errors = EPI_NEW(&cx, double, epi_tape_size(t));
    for (int i = 1; i <= LANES; i++) r[i] = errors[i] = 1;
    epi_program_rounding(epi_tape_program(t, &sum, 1), r, errors);
    /* Each product has 3 from its operand and 3 of its own; each of three rounds adds 24. */
    CHECK_NEAR(errors[epi_tape_register(t, sum)], LANES * 6 + 3 * 24, 0);
    epi_arena_free(&arena);
}

TEST(an_updater_says_when_a_change_has_reached_a_sum) {
    enum { LANES = 8 };
    epi_tape *t = epi_tape_new(&cx);
    epi_tape_keep_sums(t, EPI_KEEP_SMOOTH_SUMS);
    epi_term x[LANES], gains[LANES];
    for (int i = 0; i < LANES; i++) x[i] = epi_tape_leaf(t, EPI_OP_STATE);
    for (int i = 0; i < LANES; i++) gains[i] = epi_tape_leaf(t, EPI_OP_HELD);
    const epi_term offset = epi_tape_leaf(t, EPI_OP_HELD);
    const epi_term y = epi_tape_op(t, EPI_OP_ADD, epi_tape_dot(t, x, gains, LANES), offset, 0);
    double *values = epi_tape_seal(t);
    epi_updater *updater = epi_updater_new(t, values);
    epi_updater_run(updater, false);
    epi_updater_set(updater, offset, 1);
    CU_ASSERT_TRUE(epi_updater_run(updater, true));
    CHECK_NEAR(values[epi_tape_register(t, y)], 1, 0);
    epi_updater_set(updater, gains[3], 1);
    CU_ASSERT_FALSE(epi_updater_run(updater, true));
    epi_updater_set(updater, x[5], 1);
    CU_ASSERT_FALSE(epi_updater_run(updater, true));
    epi_arena_free(&arena);
}

/* Springs between all pairs of so many points, with a force that is smooth. */
static epi_ints forces_between_pairs(epi_tape *t, int points) {
    epi_ints sums = {0};
    for (int i = 0; i < points; i++) epi_tape_leaf(t, EPI_OP_STATE);
    for (int i = 0; i < points; i++) EPI_APPEND(&cx, sums, epi_tape_constant(t, 0.5));
    for (int i = 0; i < points; i++)
        for (int j = 0; j < i; j++) {
            const epi_term d = epi_tape_op(t, EPI_OP_SUBTRACT, j + 1, i + 1, 0);
            const epi_term f =
                epi_tape_op(t, EPI_OP_MULTIPLY, epi_tape_op(t, EPI_OP_MULTIPLY, d, d, 0), d, 0);
            sums.items[i] = epi_tape_op(t, EPI_OP_ADD, sums.items[i], f, 0);
            sums.items[j] = epi_tape_op(t, EPI_OP_SUBTRACT, sums.items[j], f, 0);
        }
    return sums;
}

TEST(a_long_smooth_tape_is_borrowed_and_runs_as_vector_code_from_the_start) {
    enum { POINTS = 130 };
    epi_tape *t = epi_tape_new(&cx);
    const epi_ints sums = forces_between_pairs(t, POINTS);
    const epi_smoothed s = epi_tape_smooth(&cx, t, sums.items, POINTS);
    CU_ASSERT_PTR_EQUAL(epi_tape_at(s.tape, 1), epi_tape_at(t, 1));

    /* Each goes on by itself, and a fork keeps the numbers of terms that are repeated. */
    const epi_term repeat = epi_tape_op(s.tape, EPI_OP_SUBTRACT, 1, 2, 0);
    const epi_term sine = epi_tape_op(s.tape, EPI_OP_SIN, repeat, 0, 0);
    const epi_term cosine = epi_tape_op(t, EPI_OP_COS, 1, 0, 0);
    CU_ASSERT_EQUAL(epi_tape_at(s.tape, repeat)->op, EPI_OP_SUBTRACT);
    CU_ASSERT_EQUAL(epi_tape_at(t, cosine)->op, EPI_OP_COS);
    const epi_tape *fork = epi_tape_fork(&cx, s.tape);
    CU_ASSERT_EQUAL_FATAL(epi_tape_size(fork), epi_tape_size(s.tape));
    CU_ASSERT_EQUAL(epi_tape_at(fork, sine)->op, EPI_OP_SIN);

    double *values = epi_tape_seal(s.tape), *errors = EPI_NEW(&cx, double, epi_tape_size(s.tape));
    for (int i = 0; i < POINTS; i++) values[i + 1] = uniform(-1, 1);
    epi_program *program = epi_tape_busy_program(s.tape, sums.items, POINTS);
    CU_ASSERT(program->vector && !program->code);
    epi_program_run(program, values);
    for (int i = 0; i < POINTS; i++) {
        double sum = 0.5;
        for (int j = 0; j < POINTS; j++) {
            const double d = values[j + 1] - values[i + 1];
            sum += d * d * d;
        }
        CHECK_NEAR(values[epi_tape_register(s.tape, s.frozen[sums.items[i]])], sum, 0);
    }
    epi_program_rounding(program, values, errors);
    CU_ASSERT(errors[epi_tape_register(s.tape, sums.items[0])] > 0);
    epi_arena_free(&arena);
}

TEST(a_long_tape_with_one_kink_is_copied) {
    enum { POINTS = 60 };
    epi_tape *t = epi_tape_new(&cx);
    const epi_ints sums = forces_between_pairs(t, POINTS);
    sums.items[0] = epi_tape_op(t, EPI_OP_ABS, sums.items[0], 0, 0);
    CU_ASSERT_EQUAL(epi_tape_smooth(&cx, t, sums.items, POINTS).switches.count, 1);
    epi_arena_free(&arena);
}
