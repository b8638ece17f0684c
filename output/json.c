/* Writing JSON. */
#include "output/json.h"

static void escape(epi_stream *out, unsigned char c) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt", hex[] = "0123456789abcdef";
    const char *found = strchr(special, c);
    if (found)
        epi_stream_add(out, (char[]){'\\', letters[found - special]}, 2);
    else
        epi_stream_add(out, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
}

int epi_character_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (c[0] < 0x80) return 1;
    if (c[0] < 0xc2 || c[0] > 0xf4) return 0;
    const int length = 2 + (c[0] >= 0xe0) + (c[0] >= 0xf0);
    for (int i = 1; i < length; i++)
        if ((c[i] & 0xc0) != 0x80) return 0;
    const bool overlong = (c[0] == 0xe0 && c[1] < 0xa0) || (c[0] == 0xf0 && c[1] < 0x90);
    const bool no_character = (c[0] == 0xed && c[1] >= 0xa0) || (c[0] == 0xf4 && c[1] >= 0x90);
    return overlong || no_character ? 0 : length;
}

void epi_json_string(epi_stream *out, const char *text) {
    epi_stream_char(out, '"');
    while (*text) {
        const unsigned char c = (unsigned char)*text;
        const int length = epi_character_length(text);
        if (c < ' ' || c == '"' || c == '\\')
            escape(out, c);
        else if (length)
            epi_stream_add(out, text, (size_t)length);
        else
            epi_stream_text(out, "\\ufffd");
        text += length ? length : 1;
    }
    epi_stream_char(out, '"');
}

void epi_json_real(epi_stream *out, double number) {
    if (!isfinite(number)) epi_stream_char(out, '"');
    epi_stream_real(out, number);
    if (!isfinite(number)) epi_stream_char(out, '"');
}

static void members(epi_stream *out, epi_value value, const char *brackets) {
    const epi_value *items = epi_items(out->cx, value);
    epi_stream_char(out, brackets[0]);
    for (int i = 0, count = epi_length(out->cx, value); i < count; i++) {
        if (i) epi_stream_char(out, ',');
        if (value.kind == EPI_RECORD) {
            epi_json_string(out, epi_record_label(value, i));
            epi_stream_char(out, ':');
        }
        epi_json_value(out, items[i]);
    }
    epi_stream_char(out, brackets[1]);
}

void epi_json_value(epi_stream *out, epi_value value) {
    switch (value.kind == EPI_ARRAY && epi_is_nil(value) ? EPI_NIL : value.kind) {
    case EPI_ABSENT:
    case EPI_NIL: epi_stream_text(out, "null"); break;
    case EPI_BOOL: epi_stream_text(out, value.integer ? "true" : "false"); break;
    case EPI_INT:
    case EPI_LONG: epi_stream_integer(out, value.integer); break;
    case EPI_DOUBLE:
    case EPI_SMOOTH: epi_json_real(out, epi_real(out->cx, value)); break;
    case EPI_STRING: epi_json_string(out, epi_chars(out->cx, value)); break;
    case EPI_ARRAY: members(out, value, "[]"); break;
    case EPI_RECORD: members(out, value, "{}"); break;
    default: epi_json_string(out, epi_print(out->cx, value));
    }
}
