/* Each kind of entity block, against traces that follow from its rules. */
#include "tests/entities/flows.h"

// clang-format off
#define IDS LOGGED("entity.id") "<entity name='End' value.type='int'/>"
#define SERVED(queue, server) \
    BLOCK(Q, EntityQueue, queue) BLOCK(S, EntityServer, server) WIRE(G, Q) WIRE(Q, S) WIRE(S, End) IDS

TEST(a_generator_pauses_while_blocked_or_loses) {
    CHECK_TEXT(log_of(DE(20, SOURCE(3, "") BLOCK(S, EntityServer, "serviceTime='2.5'")
                             WIRE(G, S) WIRE(S, End) LOGGED("entity.born"))),
               "0.0@2.5 1.0@5 3.5@7.5");
    const char *losing = DE(20, SOURCE(5, "whenBlocked='lose'") BLOCK(S, EntityServer, "serviceTime='2.5'")
                                WIRE(G, S) WIRE(S, End) IDS);
    CHECK_TEXT(log_of(losing), "1@2.5 4@5.5");
    CHECK_NEAR(figure(summary_of(losing, NULL, NULL), "G.losses"), 3, 0);
}

TEST(a_trigger_replaces_the_interval) {
    CHECK_TEXT(log_of(DE(9, SOURCE(9, "attributes='w = 2*x'") AT(A, 1.5, 4.0) AT(B, 7, 0)
                            WIRE(A, G.trigger) WIRE(A, G.x) WIRE(B, G.trigger) WIRE(G, End) LOGGED("entity.w"))),
               "8.0@1.5 8.0@7");
}

TEST(disciplines) {
#define SLOW "serviceTime='10'"
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("", SLOW))), "1@10 2@20 3@30 4@40");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("discipline='lifo'", SLOW))), "1@10 4@20 3@30 2@40");
    CHECK_TEXT(log_of(DE(99, SOURCE(5, "attributes='priority = -(entity.id % 2)'")
                             SERVED("discipline='priority'", SLOW))), "1@10 3@20 5@30 2@40 4@50");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("discipline='priority' rank='{0.0, 0.5, -2.5, -1.0}(entity.id - 1)'", SLOW))),
               "1@10 3@20 4@30 2@40");
}

TEST(a_full_queue_blocks_or_loses) {
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("capacity='1'", SLOW))), "1@10 2@20 3@30 4@40");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("capacity='1' whenFull='lose'", SLOW) WIRE(Q.lost, End))),
               "3@2 4@3 1@10 2@20");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("capacity='0' whenFull='lose'", "serviceTime='1.5'"))),
               "1@1.5 3@3.5");
}

TEST(time_outs) {
    const char *model = DE(99, SOURCE(4, "") SERVED("timeout='entity.id == 3 ? 50.0 : 2.5'", SLOW) WIRE(Q.timedOut, End));
    CHECK_TEXT(log_of(model), "2@3.5 4@5.5 1@10 3@20");
    CHECK_NEAR(figure(summary_of(model, NULL, NULL), "Q.timeouts"), 2, 0);
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("timeout='8.5'", SLOW) WIRE(Q.timedOut, End))), "2@9.5 1@10 4@11.5 3@20");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("timeout='8.5' discipline='lifo'", SLOW) WIRE(Q.timedOut, End))), "2@9.5 1@10 3@10.5 4@20");
}

TEST(several_servers) {
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") SERVED("", SLOW " servers='2'"))), "1@10 2@11 3@20 4@21");
    CHECK_TEXT(log_of(DE(99, SOURCE(3, "attributes='work = 9 - 3*time'")
                             SERVED("", "servers='Infinity' serviceTime='entity.work'"))), "3@5 2@7 1@9");
}

TEST(preemption) {
#define URGENT(policy, more) DE(99, SOURCE(2, "interval='4' attributes='priority = -entity.id'") \
                                    SERVED("", SLOW " preemption='" policy "'") more)
    CHECK_TEXT(log_of(URGENT("none", "")), "1@10 2@20");
    CHECK_TEXT(log_of(URGENT("resume", "")), "2@14 1@20");
    CHECK_TEXT(log_of(URGENT("restart", "")), "2@14 1@24");
    CHECK_NEAR(figure(summary_of(URGENT("evict", ""), NULL, NULL), "S.losses"), 1, 0);
    CHECK_TEXT(log_of(URGENT("evict", BLOCK(R, EntityServer, "serviceTime='entity.residual/2'")
                                      WIRE(S.preempted, R) WIRE(R, End))), "1@7 2@14");
}

TEST(an_event_ends_the_oldest_service) {
    CHECK_TEXT(log_of(DE(99, SOURCE(3, "firstTime='1'") BLOCK(S, EventServer, "servers='2'")
                             BLOCK(C, DiscreteClock, "period='5'") WIRE(C, S.done) WIRE(G, S) WIRE(S, End) IDS)),
               "1@5 2@10 3@15");
}

TEST(blocking_passes_upstream_through_blocks_that_hold_nothing) {
    CHECK_TEXT(log_of(DE(99, SOURCE(3, "") BLOCK(A, EntityServer, "") BLOCK(M, SetAttribute, "attributes='at = time'")
                             BLOCK(W, OutputSwitch, "") BLOCK(N, EntityCounter, "") BLOCK(B, EntityServer, SLOW)
                             WIRE(G, A) WIRE(A, M) WIRE(M, W) WIRE(W, N) WIRE(N, B) WIRE(B, End) LOGGED("entity.at"))),
               "1.0@11 11.0@21 21.0@31");
}

TEST(output_switches) {
#define FORK(how) DE(99, SOURCE(4, "") BLOCK(W, OutputSwitch, how) BLOCK(A, EntityServer, "serviceTime='0.5'") \
                         BLOCK(B, EntityServer, SLOW) WIRE(G, W) WIRE(W, A) WIRE(W, B) WIRE(A, End) WIRE(B, End) IDS)
    CHECK_TEXT(log_of(FORK("")), "1@0.5 2@1.5 3@2.5 4@3.5");
    CHECK_TEXT(log_of(FORK("policy='roundRobin'")), "1@0.5 3@2.5 2@11 4@21");
    CHECK_TEXT(log_of(FORK("route='entity.id % 2'")), "2@1.5 1@10 4@11.5 3@20");
}

TEST(a_blocked_entity_does_not_hold_up_others_in_a_server) {
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") BLOCK(S, EntityServer, "servers='4'") BLOCK(W, OutputSwitch, "route='div(entity.id, 4)'")
                             BLOCK(B, EntityServer, SLOW) WIRE(G, S) WIRE(S, W) WIRE(W, B) WIRE(W, End) WIRE(B, End) IDS)),
               "4@4 1@11 2@21 3@31");
}

TEST(inputs_merge_by_channel_by_turn_or_by_signal) {
#define JOIN(block, more) DE(99, SOURCE(2, "attributes='k = 1'") BLOCK(H, EntityGenerator, "limit='2' attributes='k = 2'") \
                                 block BLOCK(S, EntityServer, SLOW) WIRE(G, J) WIRE(H, J) WIRE(J, S) WIRE(S, End) LOGGED("entity.k") more)
    CHECK_TEXT(log_of(JOIN(BLOCK(J, EntityCounter, ""), "")), "1.0@10 1.0@20 2.0@30 2.0@40");
    CHECK_TEXT(log_of(JOIN(BLOCK(J, InputSwitch, ""), "")), "1.0@10 2.0@20 1.0@30 2.0@40");
    CHECK_TEXT(log_of(JOIN(BLOCK(J, InputSwitch, "select='k'"), AT(K, 5, 1) WIRE(K, J.k))), "2.0@15 2.0@25");
}

TEST(gates) {
#define GATED(gate, more) DE(12, SOURCE(5, "firstTime='0.5' interval='2'") BLOCK(Q, EntityQueue, "") gate \
                                 WIRE(G, Q) WIRE(Q, T) WIRE(T, End) IDS more)
    CHECK_TEXT(log_of(GATED(BLOCK(T, EnabledGate, ""), BLOCK(C, DiscreteClock, "period='6' offsets='{0.0, 3.0}' values='{false, true}'")
                                                       WIRE(C, T.enable))), "1@3 2@3 3@4.5 4@9 5@9");
#define RELEASES BLOCK(C, DiscreteClock, "period='5'") WIRE(C, T.release)
    CHECK_TEXT(log_of(GATED(BLOCK(T, ReleaseGate, "count='2'"), RELEASES)), "1@5 2@5 3@10 4@10");
    CHECK_TEXT(log_of(GATED(BLOCK(T, ReleaseGate, "remember='true'"), RELEASES)), "1@0.5 2@5 3@10");
}

TEST(release_gates_in_a_row_open_together) {
    CHECK_TEXT(log_of(DE(12, SOURCE(5, "") BLOCK(T, ReleaseGate, "") BLOCK(U, ReleaseGate, "") RELEASES WIRE(C, U.release)
                             WIRE(G, T) WIRE(T, U) WIRE(U, End) IDS)), "1@0 2@5 3@10");
}

TEST(a_figure_may_control_the_path_that_it_measures) {
    CHECK_TEXT(log_of(DE(99, SOURCE(3, "") BLOCK(T, EnabledGate, "open='2 > n'") BLOCK(S, EntityServer, SLOW " servers='9'")
                             WIRE(G, T) WIRE(T, S) WIRE(S.length, T.n) WIRE(S, End) IDS)), "1@10 2@11 3@20");
}

TEST(a_capacity_may_change_during_a_run) {
#define STAFF(body) DE(99, "<property name='staff' value='1'/>" AT(A, 4, 3) BLOCK(V, SetVariable, "variableName='staff'") WIRE(A, V) SOURCE(3, "") body)
    CHECK_TEXT(log_of(STAFF(SERVED("", SLOW " servers='staff'"))), "1@10 2@14 3@14");
    CHECK_TEXT(log_of(STAFF(BLOCK(P, ResourcePool, "capacity='staff'") BLOCK(Q, Acquire, "pool='P'") BLOCK(S, EntityServer, SLOW " servers='9'")
                            WIRE(G, Q) WIRE(Q, S) WIRE(S, End) IDS)), "1@10 2@14 3@15");
}

TEST(a_mode_empties_or_keeps_its_blocks) {
#define SHIFTS(history) DE(30, AT(A, 12, 0) AT(B, 15, 0) BLOCK(Log, Recorder, "") \
    "<entity name='Modes' class='ModalModel'><port name='off' direction='input'/><port name='on' direction='input'/><port name='y' direction='output'/><state name='a'>" \
    SOURCE(2, "") BLOCK(S, EntityServer, SLOW) BLOCK(E, EntityToEvent, "") BLOCK(K, EntitySink, "") WIRE(G, S) WIRE(S, E) WIRE(E, K) WIRE(E.event, y) \
    "</state><state name='b'/><transition from='a' to='b' guard='off_isPresent'/><transition from='b' to='a' guard='on_isPresent' history='" history "'/></entity>" \
    WIRE(A, Modes.off) WIRE(B, Modes.on) WIRE(Modes.y, Log))
    CHECK_TEXT(log_of(SHIFTS("false")), "1@10 1@25");
    CHECK_TEXT(log_of(SHIFTS("true")), "1@10 2@23");
}

TEST(batches) {
    CHECK_TEXT(log_of(DE(99, SOURCE(5, "") BLOCK(B, Batch, "size='3'") AT(F, 8, true) WIRE(F, B.flush)
                             WIRE(G, B) WIRE(B, End) LOGGED("entity.members.length() + entity.born/10"))), "3.0@2 2.3@8");
    CHECK_TEXT(log_of(DE(99, SOURCE(4, "") BLOCK(B, Batch, "") BLOCK(U, Unbatch, "") BLOCK(S, EntityServer, SLOW)
                             WIRE(G, B) WIRE(B, U) WIRE(U, S) WIRE(S, End) LOGGED("entity.born"))),
               "0.0@11 1.0@21 2.0@31 3.0@41");
}

TEST(fork_and_join) {
    CHECK_TEXT(log_of(DE(99, SOURCE(2, "") BLOCK(R, Replicate, "") BLOCK(A, EntityServer, "serviceTime='2'")
                             BLOCK(B, EntityServer, "serviceTime='5'") BLOCK(M, SetAttribute, "attributes='b = time'")
                             BLOCK(C, Combiner, "") WIRE(G, R) WIRE(R, A) WIRE(R, B) WIRE(B, M) WIRE(A, C) WIRE(M, C)
                             WIRE(C, End) LOGGED("entity.b"))), "5.0@5 10.0@10");
    CHECK_TEXT(log_of(DE(9, SOURCE(2, "") BLOCK(R, Replicate, "copies='2'") WIRE(G, R) WIRE(R, End) IDS)), "1@0 2@0 3@1 4@1");
}

TEST(resources) {
#define SHOP(second) DE(40, SOURCE(2, "") BLOCK(H, EntityGenerator, "limit='1' firstTime='2'") BLOCK(P, ResourcePool, "") \
                            BLOCK(A, Acquire, "pool='P'") BLOCK(B, Acquire, "pool='P' " second) BLOCK(R, Release, "pool='P'") \
                            BLOCK(S, EntityServer, SLOW " servers='9'") WIRE(G, A) WIRE(H, B) WIRE(A, S) WIRE(B, S) WIRE(S, R) WIRE(R, End) IDS)
    CHECK_TEXT(log_of(SHOP("")), "1@10 2@20 3@30");
    CHECK_TEXT(log_of(SHOP("eventPriority='-1'")), "1@10 3@20 2@30");
    CHECK_NEAR(figure(summary_of(SHOP(""), NULL, NULL), "P.utilisation"), 0.75, 1e-12);
    /* An entity's end gives back what it holds. */
    CHECK_TEXT(log_of(DE(40, SOURCE(2, "") BLOCK(P, ResourcePool, "capacity='3'") BLOCK(A, Acquire, "pool='P' amount='2'")
                             BLOCK(S, EntityServer, SLOW " servers='9'") WIRE(G, A) WIRE(A, S) WIRE(S, End) IDS)), "1@10 2@20");
}

TEST(rework_may_return_to_the_server_that_it_leaves) {
    CHECK_TEXT(log_of(DE(99, SOURCE(2, "attributes='n = 0'") BLOCK(S, EntityServer, "serviceTime='2'")
                             BLOCK(M, SetAttribute, "attributes='n = entity.n + 1'") BLOCK(W, OutputSwitch, "route='div(entity.n, 3)'")
                             WIRE(G, S) WIRE(S, M) WIRE(M, W) WIRE(W, S) WIRE(W, End) IDS)), "1@6 2@12");
}

TEST(priorities_order_simultaneous_events) {
#define TIE(generator, server) DE(99, SOURCE(3, "whenBlocked='lose' " generator) BLOCK(S, EntityServer, server) WIRE(G, S) WIRE(S, End) IDS)
    CHECK_TEXT(log_of(TIE("eventPriority='-1'", "")), "1@1 3@3");
    CHECK_TEXT(log_of(TIE("", "eventPriority='-1'")), "1@1 2@2 3@3");
    /* The generator, whose event this was, asked first. */
    CHECK_TEXT(log_of(TIE("", "")), "1@1 3@3");
}

TEST(a_service_time_of_zero_lets_a_signal_catch_up) {
    CHECK_TEXT(log_of(DE(9, SOURCE(3, "") BLOCK(E, EntityToEvent, "") BLOCK(X, Scale, "factor='10'") BLOCK(S, EntityServer, "serviceTime='0'")
                            WIRE(G, E) WIRE(E, S) WIRE(S, End) LOGGED("x") WIRE(E.event, X) WIRE(X, End.x))), "10.0@0 20.0@1 30.0@2");
}

TEST(timers_and_counters) {
    CHECK_TEXT(log_of(DE(99, SOURCE(2, "") BLOCK(T, StartTimer, "") BLOCK(Q, EntityQueue, "") BLOCK(S, EntityServer, SLOW)
                             BLOCK(R, ReadTimer, "") BLOCK(K, EntitySink, "") BLOCK(Log, Recorder, "")
                             WIRE(G, T) WIRE(T, Q) WIRE(Q, S) WIRE(S, R) WIRE(R, K) WIRE(R.elapsed, Log))), "10.0@10 19.0@20");
    CHECK_TEXT(log_of(DE(9, SOURCE(3, "firstTime='1'") BLOCK(N, EntityCounter, "") BLOCK(K, EntitySink, "") BLOCK(Log, Recorder, "")
                            AT(Z, 2.5, 0) WIRE(Z, N.reset) WIRE(G, N) WIRE(N, K) WIRE(N.count, Log))), "0@0 1@1 2@2 0@2.5 1@3");
}

TEST(figures) {
    /* Arrivals at 0, 1 and 2 enter service at 0, 10 and 20. */
    const summary *s = summary_of(DE(40, SOURCE(3, "") SERVED("", SLOW)), NULL, NULL);
    CHECK_NEAR(figure(s, "Q.meanWait"), (0 + 9 + 18) / 3.0, 1e-12);
    CHECK_NEAR(figure(s, "Q.meanLength"), 27 / 40.0, 1e-12);
    CHECK_NEAR(figure(s, "Q.maxLength"), 2, 0);
    CHECK_NEAR(figure(s, "S.utilisation"), 0.75, 1e-12);
    CHECK_NEAR(figure(s, "S.throughput"), 3 / 40.0, 1e-12);
    CHECK_NEAR(figure(s, "Sink.meanAge"), 19, 1e-12);
}

TEST(changes_become_events) {
#define STEPS(how) DE(4.5, BLOCK(C, DiscreteClock, "period='5' offsets='{0.0, 1.0, 2.0, 3.0, 4.0}' values='{1, 1, 3, 2, 2}'") \
                           BLOCK(D, ChangeToEvent, how) BLOCK(Log, Recorder, "") WIRE(C, D) WIRE(D, Log))
    CHECK_TEXT(log_of(STEPS("")), "3@2 2@3");
    CHECK_TEXT(log_of(STEPS("direction='rising' initialValue='0'")), "1@0 3@2");
    CHECK_TEXT(log_of(STEPS("direction='falling'")), "2@3");
}

TEST(a_triggered_subsystem_sees_the_latest_inputs) {
    CHECK_TEXT(log_of(DE(7, BLOCK(C, DiscreteClock, "period='1'") BLOCK(R, Ramp, "") BLOCK(T, DiscreteClock, "period='2.5'")
                            "<entity name='Sub' class='TriggeredSubsystem'><port name='x' direction='input'/><port name='y' direction='output'/>"
                            BLOCK(Sum, Accumulator, "") WIRE(x, Sum) WIRE(Sum, y) "</entity>" BLOCK(Log, Recorder, "")
                            WIRE(C, R.trigger) WIRE(R, Sub.x) WIRE(T, Sub.trigger) WIRE(Sub.y, Log))), "0@0 2@2.5 7@5");
}

TEST(entities_cross_composites_and_can_be_probed) {
    const char *const probes[] = {"Cell.S.output", NULL};
    const outcome o = simulate(DE(9, SOURCE(1, "attributes='w = 2.5'") "<entity name='Cell'><port name='in' direction='input'/><port name='out' direction='output'/>"
                                     BLOCK(S, EntityServer, "") WIRE(in, S) WIRE(S, out) "</entity>" WIRE(G, Cell) WIRE(Cell, End) IDS),
                               &(simulation){.model.probes = probes});
    CHECK_TEXT(trace_of(o, "Cell.S.output[0]"), "[id = 1, priority = 0, born = 0.0, w = 2.5]@(1,1)");
}

TEST(mistakes_are_explained) {
#define K BLOCK(K, EntitySink, "")
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, ""))), "G.output: entities that leave here have nowhere to go");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K IDS WIRE(G, K) WIRE(G, End))), "cannot go to both 'K.input' and 'End.input'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") BLOCK(Log, Recorder, "") WIRE(G, Log))), "connected to 'Log.input', which is not");
    CHECK_CONTAINS(log_of(DE(9, AT(A, 1, 1) K WIRE(A, K))), "trigger an EntityGenerator");
    CHECK_CONTAINS(log_of("<model name='M'><director class='SR' iterations='1'/>" K "</model>"), "need a DE director");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K AT(A, 1, 1) WIRE(A, G.triger) WIRE(G, K))), "did you mean 'trigger'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "rate='2'") K WIRE(G, K))), "no parameter 'rate'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(2, "interval='exponental(1)'") K WIRE(G, K))), "did you mean 'exponential'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(2, "interval='uniform(2, 1)'") K WIRE(G, K))), "with low <= high");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(2, "interval='-1'") K WIRE(G, K))), "interval came to -1");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "attributes='id = 4'") K WIRE(G, K))), "cannot set 'id'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "attributes='weight = 4'") WIRE(G, End) LOGGED("entity.wieght"))), "did you mean 'weight'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "attributes='s = \"a\"'") WIRE(G, End) LOGGED("entity.s"))), "value.type=\"string\"");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K BLOCK(W, OutputSwitch, "route='1'") WIRE(G, W) WIRE(W, K))), "whole number from 0 to 0");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K BLOCK(Staff, ResourcePool, "") BLOCK(A, Acquire, "pool='Staf'") WIRE(G, A) WIRE(A, K))), "did you mean 'Staff'");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K BLOCK(T, EnabledGate, "") WIRE(G, T) WIRE(T, K))), "would never open");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K BLOCK(T, EnabledGate, "open='bernoulli(0.5)'") WIRE(G, T) WIRE(T, K))), "would stay closed");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") K BLOCK(T, EnabledGate, "open='time > 5'") WIRE(G, T) WIRE(T, K))), "not woken when 'time' changes");
}

TEST(loops_that_cannot_work_are_explained) {
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") BLOCK(N, EntityCounter, "") WIRE(G, N) WIRE(N, N))), "nothing can hold it");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(1, "") BLOCK(Q, EntityQueue, "") WIRE(G, Q) WIRE(Q, Q))), "while no time passes");
    CHECK_CONTAINS(log_of(DE(9, SOURCE(3, "interval='0.1'") BLOCK(Q, EntityQueue, "capacity='1'") BLOCK(S, EntityServer, "")
                                BLOCK(N, EntityCounter, "") WIRE(G, Q) WIRE(Q, S) WIRE(S, N) WIRE(N, Q))),
                   "deadlock: full blocks wait for each other (Q -> S -> Q)");
}
