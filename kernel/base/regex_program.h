/* A compiled regular expression: the program that regex.c runs. */
#ifndef EPI_KERNEL_REGEX_PROGRAM_H
#define EPI_KERNEL_REGEX_PROGRAM_H

#include "kernel/base/text.h"
#include "kernel/base/utf8.h"

/* Jumps are relative, so that a piece of a program can be moved and repeated. */
typedef enum {
    EPI_RE_SET,      /* one character, within `y` ranges from `x` on */
    EPI_RE_NOT_SET,  /* one character, outside them */
    EPI_RE_JUMP,     /* by x */
    EPI_RE_FORK,     /* by x, and failing that by y */
    EPI_RE_SAVE,     /* the position, in slot x */
    EPI_RE_PROGRESS, /* jump by y if the position is still that in slot x */
    EPI_RE_ANCHOR,   /* x is its letter: A z Z b B, or ^ $ for lines */
    EPI_RE_REPEAT,   /* the text of the group whose slots start at x */
    EPI_RE_LOOK,     /* the program that follows, of an epi_re_look x; then jump by y */
    EPI_RE_MATCH,
} epi_re_op;

typedef enum {
    EPI_RE_ATOMIC,
    EPI_RE_AHEAD,
    EPI_RE_NOT_AHEAD,
    EPI_RE_BEHIND,
    EPI_RE_NOT_BEHIND
} epi_re_look;

typedef struct {
    epi_re_op op;
    int x, y;
} epi_re_step;

typedef struct {
    uint32_t low, high;
} epi_re_range;

typedef struct {
    EPI_VECTOR(epi_re_step) steps;
    EPI_VECTOR(epi_re_range) ranges;
    epi_ints
        groups; /* the slot of each one's start; its end is in the next. Group 0 is the match. */
    int slots;
} epi_re_program;

epi_re_program epi_re_compile(epi_ctx *cx, const char *pattern);

#endif
