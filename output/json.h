/* Tokens as JSON. */
#ifndef EPI_OUTPUT_JSON_H
#define EPI_OUTPUT_JSON_H

#include "kernel/base/stream.h"
#include "kernel/value/value.h"

/* The bytes of the character that starts `text`, or 0 if it is not well-formed UTF-8. */
int epi_character_length(const char *text);
void epi_json_string(epi_stream *out, const char *text);
/* NaN and the infinities are strings. */
void epi_json_real(epi_stream *out, double number);
/* A token of a kind that JSON lacks is its printed form, as a string. */
void epi_json_value(epi_stream *out, epi_value value);

#endif
