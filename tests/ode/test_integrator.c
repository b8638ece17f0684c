/* The integrator and the derivatives of a system, with no model around them. */
#include "kernel/ode/integrator.h"
#include "kernel/tape/graph.h"
#include "kernel/tape/series.h"
#include "tests/support/test.h"

#define TICK 1e-10

static epi_arena arena;
static epi_ctx cx = {.arena = &arena};

typedef struct {
    epi_system system;
    epi_integrator it;
    epi_ode_memory memory;
    int steps, stiff_steps;
} rig;

static epi_term op(rig *r, epi_opcode opcode, epi_term a, epi_term b) {
    return epi_tape_op(r->system.tape, opcode, a, b, 0);
}

static epi_term times(rig *r, double k, epi_term a) {
    return op(r, EPI_OP_MULTIPLY, epi_tape_constant(r->system.tape, k), a);
}

static epi_system_state *new_rig(rig *r, int states) {
    *r = (rig){.system.tape = epi_tape_new(&cx), .memory.size = 0.1};
    for (int i = 0; i < states; i++) epi_system_add_state(&cx, &r->system, NULL);
    return r->system.states.items;
}

/* Returns the time of the first event, or `stop`, and leaves the states there in x. */
static double run(rig *r, int solver, double *x, double stop) {
    r->system.registers = epi_tape_seal(r->system.tape);
    epi_integrator_init(&r->it, &cx, &r->system, &epi_solvers[solver],
                        (epi_tolerances){1e-9, INFINITY, 1e-12, true}, TICK);
    r->it.step.memory = &r->memory;
    const epi_time end = epi_time_nearest(stop, TICK);
    for (epi_time t = 0; t < end; r->steps++) {
        epi_integrator_load(&r->it, t, x, !t);
        CU_ASSERT_FATAL(epi_integrator_step(&r->it, end).verdict == EPI_STEP_TAKEN);
        r->stiff_steps += r->it.method == &epi_bdf;
        epi_integrator_review(&r->it, stop);
        const epi_event_search found = epi_integrator_find_event(&r->it);
        t = found.time;
        memcpy(x, epi_integrator_states_at(&r->it, t, 0), (size_t)r->it.ode.n * sizeof *x);
        if (found.guard) return epi_time_seconds(t, TICK);
    }
    return stop;
}

TEST(every_adaptive_solver_finds_where_a_cosine_falls_through_zero) {
    for (int solver = EPI_AUTO; solver <= EPI_BDF; solver++) {
        rig r;
        epi_system_state *s = new_rig(&r, 2);
        s[0].rate = s[1].state;
        s[1].rate = times(&r, -1, s[0].state);
        EPI_APPEND(&cx, r.system.guards, (epi_system_guard){s[0].state, 0, EPI_ABOVE});
        CHECK_NEAR(run(&r, solver, (double[]){1, 0}, 10), M_PI / 2, 2e-8);
    }
    epi_arena_free(&arena);
}

/* The slowest mode of a rod whose ends are held at zero decays at a known rate. */
TEST(a_long_rod_is_solved_with_a_sparse_jacobian) {
    enum { CELLS = 3000 };
    static double x[CELLS];
    rig r;
    epi_system_state *s = new_rig(&r, CELLS);
    const double k = (CELLS + 1.0) * (CELLS + 1.0), angle = M_PI / (CELLS + 1);
    for (int i = 0; i < CELLS; i++) {
        epi_term sum = times(&r, -2, s[i].state);
        if (i > 0) sum = op(&r, EPI_OP_ADD, sum, s[i - 1].state);
        if (i < CELLS - 1) sum = op(&r, EPI_OP_ADD, sum, s[i + 1].state);
        s[i].rate = times(&r, k, sum);
        x[i] = sin(angle * (i + 1));
    }
    run(&r, EPI_AUTO, x, 0.1);
    CHECK_NEAR(x[999], sin(angle * 1000) * exp(-0.4 * k * pow(sin(angle / 2), 2)), 1e-7);
    CHECK_NEAR(r.it.jacobian->matrix.entries.count, 3 * CELLS - 2, 0);
    CU_ASSERT(r.steps < 1000);
    epi_arena_free(&arena);
}

/* x' = -k (x - cos t) - sin t has the solution cos t, and k falls from 1e6 to nothing. */
TEST(auto_takes_the_stiff_method_only_while_it_is_needed) {
    rig r;
    epi_system_state *s = new_rig(&r, 1);
    const epi_term t = epi_tape_leaf(r.system.tape, EPI_OP_TIME);
    const epi_term k = times(&r, -1e6, op(&r, EPI_OP_EXP, times(&r, -0.5, t), 0));
    const epi_term lag = op(&r, EPI_OP_SUBTRACT, s->state, op(&r, EPI_OP_COS, t, 0));
    s->rate = op(&r, EPI_OP_SUBTRACT, op(&r, EPI_OP_MULTIPLY, k, lag), op(&r, EPI_OP_SIN, t, 0));
    double x = 1;
    run(&r, EPI_AUTO, &x, 100);
    CHECK_NEAR(x, cos(100), 1e-7);
    CU_ASSERT(r.stiff_steps > 100 && r.steps < 5000);
    CU_ASSERT(r.it.method == &epi_dopri5);
    epi_arena_free(&arena);
}

/* A ring of states, each driven by a held gain, by time, and by a root that is undefined just
 * beyond its switch. The first has a constant rate. Returns a hash of every step and of a point in
 * it. */
static uint64_t run_ring(int solver, int n, bool is_unrolled) {
    rig r;
    epi_system_state *s = new_rig(&r, n);
    epi_tape *tape = r.system.tape;
    const epi_term gain = epi_tape_leaf(tape, EPI_OP_HELD), zero = epi_tape_constant(tape, 0);
    const epi_term wave = op(&r, EPI_OP_SIN, times(&r, 3, epi_tape_leaf(tape, EPI_OP_TIME)), 0);
    for (int i = 0; i < n; i++) {
        const epi_term root =
            op(&r, EPI_OP_SQRT, op(&r, EPI_OP_MAX, i % 2 ? wave : s[(i + 1) % n].state, zero), 0);
        const epi_term drive = op(&r, EPI_OP_MULTIPLY, op(&r, EPI_OP_EXP, gain, 0), wave);
        s[i].rate = i == 2
                        ? gain
                        : op(&r, EPI_OP_SUBTRACT, op(&r, EPI_OP_SUBTRACT, drive, root), s[i].state);
    }
    double *registers = epi_tape_seal(tape), x[16] = {0.3};
    r.system.registers = registers;
    epi_integrator_init(&r.it, &cx, &r.system, &epi_solvers[solver], (epi_tolerances){1e-6, 1e-6},
                        TICK);
    r.it.step.memory = &r.memory;
    if (!is_unrolled) r.it.ode.shortcut = NULL;
    uint64_t hash = 0;
    for (epi_time t = 0; r.steps < 1000; r.steps++) {
        registers[epi_tape_register(tape, gain)] = r.steps / 70 % 3 - 1;
        epi_integrator_load(&r.it, t, x, !t);
        CU_ASSERT_FATAL(epi_integrator_step(&r.it, t + 500000000).verdict == EPI_STEP_TAKEN);
        const double within =
            epi_integrator_states_at(&r.it, t + (r.it.step.end - t) / 3, 0)[n - 1];
        t = epi_integrator_find_event(&r.it).time;
        memcpy(x, epi_integrator_states_at(&r.it, t, 0), (size_t)n * sizeof *x);
        for (int i = 0; i < n; i++) hash = 31 * hash + epi_bits_of(x[i]) + epi_bits_of(within);
    }
    CU_ASSERT(!!r.it.unrolled == is_unrolled);
    epi_arena_free(&arena);
    return hash;
}

TEST(an_unrolled_step_has_the_same_bits) {
    for (int n = 1; n <= 7; n++) {
        CU_ASSERT(run_ring(EPI_DOPRI5, n, true) == run_ring(EPI_DOPRI5, n, false));
        CU_ASSERT(run_ring(EPI_RK4, n, true) == run_ring(EPI_RK4, n, false));
        CU_ASSERT(run_ring(EPI_EULER, n, true) == run_ring(EPI_EULER, n, false));
    }
}

static epi_term two_and_three(const void *user, epi_term leaf) {
    const epi_system *system = &((const rig *)user)->system;
    return epi_tape_constant(system->tape, leaf == system->states.items[0].state ? 2 : 3);
}

/* Taylor arithmetic, which is checked against differences elsewhere, is the reference. */
TEST(the_derivative_of_each_operation_is_its_first_taylor_coefficient) {
    for (epi_opcode opcode = EPI_OP_ABS; opcode <= EPI_OP_MAX; opcode++) {
        rig r;
        const epi_system_state *s = new_rig(&r, 2);
        epi_tape *tape = r.system.tape;
        epi_term f = op(&r, opcode, s[0].state, opcode < EPI_OP_ADD ? 0 : s[1].state);
        epi_term tangent = f;
        epi_tape_tangent(tape, two_and_three, &r, &tangent, 1);
        double *registers = epi_tape_seal(tape);
        const double a = registers[1] = opcode == EPI_OP_ACOSH ? 1.7 : 0.7, b = registers[2] = 0.3;
        const double expected =
            epi_series_apply(opcode, (epi_series){{a, 2}}, (epi_series){{b, 3}}, 1).c[1];
        if (tangent) epi_program_run(epi_tape_program(tape, &tangent, 1), registers);
        CHECK_NEAR(tangent ? registers[epi_tape_register(tape, tangent)] : 0, expected, 1e-13);

        epi_jacobian *j = epi_jacobian_new(&cx, tape, &(epi_ints){&f, 1},
                                           &(epi_ints){(int[]){s[0].state, s[1].state}, 2});
        epi_jacobian_evaluate(j, registers);
        double sum = 0;
        for (int i = 0; i < j->matrix.entries.count; i++)
            sum += epi_jacobian_entry(j, i) * (2 + j->matrix.columns.items[i]);
        CHECK_NEAR(sum, expected, 1e-13);
    }
    epi_arena_free(&arena);
}

TEST(a_branch_that_is_not_taken_has_no_part_in_a_derivative) {
    rig r;
    const epi_term x = new_rig(&r, 1)->state;
    epi_tape *tape = r.system.tape;
    const epi_term is_negative = op(&r, EPI_OP_LESS, x, epi_tape_constant(tape, 0));
    epi_term f = epi_tape_op(tape, EPI_OP_SELECT, is_negative, times(&r, 5, x),
                             op(&r, EPI_OP_SQRT, times(&r, 2, x), 0));
    double *registers = epi_tape_seal(tape);
    epi_jacobian *j = epi_jacobian_new(&cx, tape, &(epi_ints){&f, 1}, &(epi_ints){(int[]){x}, 1});
    registers[1] = -1;
    epi_jacobian_evaluate(j, registers);
    CHECK_NEAR(epi_jacobian_entry(j, 0), 5, 0);
    epi_arena_free(&arena);
}
