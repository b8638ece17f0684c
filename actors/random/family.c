/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_bernoulli_class, epi_colt_exponential_class,
    epi_discrete_random_source_class, epi_gaussian_class, epi_poisson_clock_class,
    epi_random_integer_class, epi_triangular_class, epi_uniform_class;

const epi_class *const epi_random_actors[] = {
    &epi_bernoulli_class,  &epi_colt_exponential_class, &epi_discrete_random_source_class,
    &epi_gaussian_class,   &epi_poisson_clock_class,    &epi_random_integer_class,
    &epi_triangular_class, &epi_uniform_class,          NULL,
};
