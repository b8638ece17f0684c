/* Embedding: a thermostat written in C controls a simulated room.
 *
 *     cc embed.c $(pkg-config --cflags --libs epicycle) -o embed
 */
#include <epicycle/epicycle.h>

#include <stdio.h>

static const char room[] =
    "<model name='Room'>"
    "  <director class='Continuous' ODESolver='dopri5'/>"
    "  <port name='heater' direction='input' type='double'/>"
    "  <entity name='power' class='ZeroOrderHold' defaultValue='0.0'/>"
    "  <entity name='rate' class='Expression' expression='power - 0.1*(T - 10)'/>"
    "  <entity name='T' class='Integrator' initialState='15.0'/>"
    "  <connect from='heater' to='power.input'/>"
    "  <connect from='power.output' to='rate.power'/>"
    "  <connect from='rate.output' to='T.derivative'/>"
    "  <connect from='T.state' to='rate.T'/>"
    "</model>";

static void complain(void *file, const epicycle_problem *problem) {
    fprintf(file, "%s\n", epicycle_problem_text(problem));
}

static epicycle_status control(const epicycle_model *model) {
    epicycle_run *run = epicycle_run_new(model);
    if (!run) return EPICYCLE_RUN_FAILED;
    epicycle_run_on_problem(run, complain, stderr);
    const int signal = epicycle_model_find_signal(model, "T.state");
    for (int minute = 0; minute <= 10 && epicycle_run_until(run, minute) == EPICYCLE_OK; minute++) {
        const double degrees = epicycle_value_real(epicycle_run_read(run, signal, NULL));
        const bool cold = degrees < 20;
        printf("minute %2d: %.3f degrees, heater %s\n", minute, degrees, cold ? "on" : "off");
        epicycle_run_inject(run, "heater", minute, epicycle_real(cold ? 2 : 0));
    }
    const epicycle_status status = epicycle_run_finish(run);
    epicycle_run_free(run);
    return status;
}

int main(void) {
    epicycle_model *model = epicycle_model_new(NULL);
    if (!model) return EPICYCLE_RUN_FAILED;
    epicycle_model_on_problem(model, complain, stderr);
    epicycle_model_add_input(model, "heater");
    epicycle_model_add_probe(model, "T.state");
    epicycle_status status = epicycle_model_load_string(model, room, "room.xml");
    if (status == EPICYCLE_OK) status = control(model);
    epicycle_model_free(model);
    return (int)status;
}
