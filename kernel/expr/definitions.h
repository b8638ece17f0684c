/* The real functions that are made of the tape's operations. */
#ifndef EPI_KERNEL_DEFINITIONS_H
#define EPI_KERNEL_DEFINITIONS_H

#include "kernel/tape/calculator.h"

epi_definition epi_define_ceil, epi_define_round, epi_define_round_to_int, epi_define_rint,
    epi_define_signum, epi_define_sgn, epi_define_compare, epi_define_is_nan,
    epi_define_is_infinite, epi_define_degrees, epi_define_radians, epi_define_sinc,
    epi_define_decibels, epi_define_remainder, epi_define_div, epi_define_floor_mod,
    epi_define_within, epi_define_close;

#define EPI_CLOSE_TOLERANCE 1e-9

#endif
