/* Splitting an expression's text into lexemes, one at a time. */
#ifndef EPI_KERNEL_LEXER_H
#define EPI_KERNEL_LEXER_H

#include "kernel/expr/expr.h"
#include "kernel/value/layout.h"

typedef enum { EPI_LEX_END, EPI_LEX_SYMBOL, EPI_LEX_NAME, EPI_LEX_LITERAL } epi_lexeme;

/* A copy can look ahead without disturbing the original. */
typedef struct epi_lexer {
    epi_ctx *cx;
    const char *text;
    const char *start, *end; /* of the current lexeme */
    epi_lexeme lexeme;
    epi_value value; /* of a literal */
    epi_dialect dialect;
    const char *behind; /* the end of the previous lexeme */
    /* Set in equations, which have primes, `:=` and `for`, and tell of errors in their own way. */
    void (*complain)(const struct epi_lexer *lexer, const char *problem);
    const void *user;
} epi_lexer;

/* Moves to the lexeme that follows `end`. */
void epi_lex(epi_lexer *lexer);
/* At a minus sign: takes it and an integer after it as one literal, if there is one. */
bool epi_lex_negative(epi_lexer *lexer);
/* The end of the run of letters, digits and `others` at `text`. */
const char *epi_skip_word(const char *text, const char *others);
/* Fails, quoting the text around the current lexeme. */
_Noreturn void epi_syntax_error(const epi_lexer *lexer, const char *problem);

/* For a grammar that holds expressions: each of these takes what starts at the current lexeme. */
const epi_expr *epi_expr_parse_next(epi_lexer *lexer);
/* One or more of `for i = a..b`, outermost first, around a body that may be NULL. */
const epi_expr *epi_expr_parse_for(epi_lexer *lexer, const epi_expr *body);

#endif
