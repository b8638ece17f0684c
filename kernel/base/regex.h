/* Perl-style regular expressions over UTF-8: the first alternative that matches wins. */
#ifndef EPI_KERNEL_REGEX_H
#define EPI_KERNEL_REGEX_H

#include "kernel/base/context.h"

typedef enum { EPI_MATCH_ANYWHERE, EPI_MATCH_WHOLE } epi_match_extent;
typedef enum { EPI_REPLACE_FIRST, EPI_REPLACE_ALL } epi_replace_extent;

bool epi_regex_matches(epi_ctx *cx, const char *pattern, const char *text, epi_match_extent extent);
/* In `replacement`, $n is group n and a backslash quotes the next character. */
const char *epi_regex_replace(epi_ctx *cx, const char *pattern, const char *text,
                              const char *replacement, epi_replace_extent extent);
/* The pieces of `text` between matches, less any empty ones at the end. Returns how many. */
int epi_regex_split(epi_ctx *cx, const char *pattern, const char *text, const char ***pieces);

#endif
