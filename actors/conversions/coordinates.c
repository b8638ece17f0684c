/* Points of the plane: Cartesian, polar and complex. */
#include "kernel/support/actor_parts.h"

enum { X, Y, MAGNITUDE, ANGLE, COMPLEX = MAGNITUDE };

#define REAL_IN(name)                                                                              \
    { name, EPI_IN | EPI_NEEDED, "double" }
#define REAL_OUT(name)                                                                             \
    { name, EPI_OUT, "double" }

/* CartesianToPolar */

static const epi_port_def to_polar_ports[] = {REAL_IN("x"), REAL_IN("y"), REAL_OUT("magnitude"),
                                              REAL_OUT("angle")};

static void to_polar(epi_actor *a, void *state) {
    const double x = epi_in_real(a, X), y = epi_in_real(a, Y);
    epi_send_real(a, MAGNITUDE, sqrt(x * x + y * y));
    epi_send_real(a, ANGLE, atan2(y, x));
}

static bool lower_to_polar(epi_lowering *l, epi_actor *a) {
    epi_tape *t = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, X, 0), y = epi_lower_in(l, Y, 0);
    const epi_symbolic square =
        epi_symbolic_binary(t, EPI_ADD, epi_symbolic_binary(t, EPI_MULTIPLY, x, x),
                            epi_symbolic_binary(t, EPI_MULTIPLY, y, y));
    epi_lower_out(l, MAGNITUDE, 0, epi_symbolic_call(t, "sqrt", &square, 1));
    epi_lower_out(l, ANGLE, 0, epi_symbolic_call(t, "atan2", (epi_symbolic[]){y, x}, 2));
    return true;
}

const epi_class epi_cartesian_to_polar_class = {
    .name = "ptolemy.actor.lib.conversions.CartesianToPolar",
    .doc = "Gives the magnitude of a point, and its angle in radians.",
    EPI_PORTS(to_polar_ports),
    .fire = to_polar,
    .lower = lower_to_polar,
};

/* PolarToCartesian */

static const epi_port_def from_polar_ports[] = {REAL_OUT("x"), REAL_OUT("y"), REAL_IN("magnitude"),
                                                REAL_IN("angle")};

static void from_polar(epi_actor *a, void *state) {
    const double r = epi_in_real(a, MAGNITUDE), angle = epi_in_real(a, ANGLE);
    epi_send_real(a, X, r * cos(angle));
    epi_send_real(a, Y, r * sin(angle));
}

static bool lower_from_polar(epi_lowering *l, epi_actor *a) {
    epi_tape *t = epi_lower_tape(l);
    const epi_symbolic r = epi_lower_in(l, MAGNITUDE, 0), angle = epi_lower_in(l, ANGLE, 0);
    epi_lower_out(l, X, 0,
                  epi_symbolic_binary(t, EPI_MULTIPLY, r, epi_symbolic_call(t, "cos", &angle, 1)));
    epi_lower_out(l, Y, 0,
                  epi_symbolic_binary(t, EPI_MULTIPLY, r, epi_symbolic_call(t, "sin", &angle, 1)));
    return true;
}

const epi_class epi_polar_to_cartesian_class = {
    .name = "ptolemy.actor.lib.conversions.PolarToCartesian",
    .doc = "Gives the coordinates of a point from its magnitude and its angle in radians.",
    EPI_PORTS(from_polar_ports),
    .fire = from_polar,
    .lower = lower_from_polar,
};

/* CartesianToComplex */

static const epi_port_def to_complex_ports[] = {
    REAL_IN("x"), REAL_IN("y"), {"output", EPI_OUT, "complex"}};

static void to_complex(epi_actor *a, void *state) {
    epi_send(a, COMPLEX, epi_complex(a->cx, epi_in_real(a, X), epi_in_real(a, Y)));
}

const epi_class epi_cartesian_to_complex_class = {
    .name = "ptolemy.actor.lib.conversions.CartesianToComplex",
    .doc = "Sends x + yi.",
    EPI_PORTS(to_complex_ports),
    .fire = to_complex,
};

/* ComplexToCartesian */

static const epi_port_def from_complex_ports[] = {
    REAL_OUT("x"), REAL_OUT("y"), {"input", EPI_IN | EPI_NEEDED, "complex"}};

static void from_complex(epi_actor *a, void *state) {
    double x, y;
    epi_complex_parts(a->cx, epi_in(a, COMPLEX), &x, &y);
    epi_send_real(a, X, x);
    epi_send_real(a, Y, y);
}

const epi_class epi_complex_to_cartesian_class = {
    .name = "ptolemy.actor.lib.conversions.ComplexToCartesian",
    .doc = "Sends the real and the imaginary part of a complex number.",
    EPI_PORTS(from_complex_ports),
    .fire = from_complex,
};
