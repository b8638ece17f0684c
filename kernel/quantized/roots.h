/* Least positive roots. The iterates are Ptolemy II's, since they show in its event times. */
#ifndef EPI_KERNEL_QUANTIZED_ROOTS_H
#define EPI_KERNEL_QUANTIZED_ROOTS_H

/* p[0] + p[1] s + p[2] s² + p[3] s³. A cubic's root is refined until |p| is within `residual` or
 * its bracket within `relative_width`. Infinite if there is none. */
double epi_least_positive_root(const double p[4], double residual, double relative_width);

#endif
