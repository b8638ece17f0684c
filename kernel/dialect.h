/* Whose rules a part of a model follows. It is settled for each file when that is loaded. */
#ifndef EPI_KERNEL_DIALECT_H
#define EPI_KERNEL_DIALECT_H

typedef enum {
    EPI_DIALECT_PLAIN,   /* a hand-written file: ordinary arithmetic, and no quirks */
    EPI_DIALECT_PTOLEMY, /* a file that Ptolemy II saved, or one of its library classes */
} epi_dialect;

#endif
