/* Finding and replacing text. These send at every firing, from the latest of their parameters. */
#include "kernel/base/regex.h"
#include "kernel/support/actor_parts.h"
#include "kernel/support/quirks.h"

enum { OUTPUT };

#define TEXT(name)                                                                                 \
    { name, "", "string", EPI_STRING_MODE }
#define PORT_OF(name)                                                                              \
    { name, EPI_IN | EPI_PARAMETER }

static epi_value folded(epi_actor *a, int param, int ignore_case) {
    const epi_value text = epi_param_value(a, param);
    return epi_param_bool(a, ignore_case) ? epi_call_method(a->cx, "toLowerCase", &text, 1) : text;
}

/* StringCompare */

enum { FIRST, SECOND, FUNCTION, COMPARE_FOLDED };

static const epi_port_def compare_ports[] = {
    {"output", EPI_OUT, "boolean"}, PORT_OF("firstString"), PORT_OF("secondString")};
static const epi_param_def compare_params[] = {
    [FIRST] = TEXT("firstString"),
    [SECOND] = TEXT("secondString"),
    [FUNCTION] = {"function", "equals", NULL, EPI_STRING_MODE,
                  "equals|startsWith|endsWith|contains"},
    [COMPARE_FOLDED] = {"ignoreCase", "false", "boolean"},
};

static void compare(epi_actor *a, void *state) {
    static const char *const methods[] = {"equals", "startsWith", "endsWith", "contains"};
    const epi_value texts[] = {folded(a, FIRST, COMPARE_FOLDED), folded(a, SECOND, COMPARE_FOLDED)};
    epi_send(a, OUTPUT, epi_call_method(a->cx, methods[epi_param_choice(a, FUNCTION)], texts, 2));
}

const epi_class epi_string_compare_class = {
    .name = "ptolemy.actor.lib.string.StringCompare",
    .doc = "Tells whether the first string equals, starts with, ends with or contains the second.",
    EPI_PORTS(compare_ports),
    EPI_PARAMS(compare_params),
    .fire = compare,
};

/* StringIndexOf */

enum { SOUGHT, IN_TEXT, START, FORWARDS, SEARCH_FOLDED };

static const epi_port_def index_ports[] = {
    {"output", EPI_OUT, "int"}, PORT_OF("searchFor"), PORT_OF("inText"), PORT_OF("startIndex")};
static const epi_param_def index_params[] = {
    [SOUGHT] = TEXT("searchFor"),
    [IN_TEXT] = TEXT("inText"),
    [START] = {"startIndex", "0", "int"},
    [FORWARDS] = {"searchForwards", "true", "boolean"},
    [SEARCH_FOLDED] = {"ignoreCase", "false", "boolean"},
};

/* How many UTF-16 units begin at a byte of UTF-8. */
static int units_at(unsigned char byte) { return (byte & 0xC0) == 0x80 ? 0 : 1 + (byte >= 0xF0); }

static void index_of(epi_actor *a, void *state) {
    const char *sought = epi_chars(a->cx, folded(a, SOUGHT, SEARCH_FOLDED));
    const char *p = epi_chars(a->cx, folded(a, IN_TEXT, SEARCH_FOLDED));
    const size_t length = strlen(sought);
    const int start = epi_param_int(a, START);
    const bool forwards = epi_param_bool(a, FORWARDS);
    int found = -1;
    for (int at = 0; !forwards || found < 0; at += units_at((unsigned char)*p++)) {
        const bool in_range = forwards ? at >= start || !*p : at <= start;
        if (in_range && strncmp(p, sought, length) == 0) found = at;
        if (!*p) break;
    }
    epi_send(a, OUTPUT, epi_int(found));
}

const epi_class epi_string_index_of_class = {
    .name = "ptolemy.actor.lib.string.StringIndexOf",
    .doc = "Sends the position of one string in another, searching from startIndex, or -1.",
    EPI_PORTS(index_ports),
    EPI_PARAMS(index_params),
    .fire = index_of,
};

/* StringMatches */

enum { PATTERN, SUBJECT, REPLACEMENT, REPLACE_ALL, IS_REGULAR };

static const epi_port_def match_ports[] = {
    {"output", EPI_OUT, "boolean"}, PORT_OF("pattern"), PORT_OF("matchString")};
static const epi_param_def match_params[] = {
    [PATTERN] = TEXT("pattern"), [SUBJECT] = TEXT("matchString")};

static void match(epi_actor *a, void *state) {
    epi_send(a, OUTPUT,
             epi_bool(epi_regex_matches(a->cx, epi_param_chars(a, PATTERN),
                                        epi_param_chars(a, SUBJECT), EPI_MATCH_ANYWHERE)));
}

const epi_class epi_string_matches_class = {
    .name = "ptolemy.actor.lib.string.StringMatches",
    .doc = "Tells whether a regular expression matches anywhere in a string.",
    EPI_PORTS(match_ports),
    EPI_PARAMS(match_params),
    .fire = match,
};

/* StringSimpleReplace and StringReplace */

static const epi_port_def replace_ports[] = {{"output", EPI_OUT, "string"},
                                             PORT_OF("pattern"),
                                             PORT_OF("replacement"),
                                             PORT_OF("stringToEdit")};
static const epi_param_def replace_params[] = {
    [PATTERN] = TEXT("pattern"),
    [SUBJECT] = TEXT("stringToEdit"),
    [REPLACEMENT] = TEXT("replacement"),
    [REPLACE_ALL] = {"replaceAll", "true", "boolean"},
    [IS_REGULAR] = {"regularExpression", "true", "boolean"},
};

static void replace_text(epi_actor *a, bool all) {
    const char *pattern = epi_param_chars(a, PATTERN), *rest = epi_param_chars(a, SUBJECT);
    epi_text edited = {.cx = a->cx};
    for (const char *at; *pattern && (at = strstr(rest, pattern));) {
        epi_text_printf(&edited, "%.*s%s", (int)(at - rest), rest, epi_param_chars(a, REPLACEMENT));
        rest = at + strlen(pattern);
        if (!all) break;
    }
    epi_text_add(&edited, rest, strlen(rest));
    epi_send(a, OUTPUT, epi_string(a->cx, epi_text_chars(&edited)));
}

static void replace_literally(epi_actor *a, void *state) { replace_text(a, true); }

static void replace(epi_actor *a, void *state) {
    const bool all = epi_param_bool(a, REPLACE_ALL),
               is_muddled = epi_has_quirk(a, EPI_QUIRK_IGNORES_SETTING);
    /* Ptolemy II takes the pattern literally only with both options off, and then replaces all. */
    if (!epi_param_bool(a, IS_REGULAR) && !(all && is_muddled)) {
        replace_text(a, all || is_muddled);
        return;
    }
    const char *edited = epi_regex_replace(
        a->cx, epi_param_chars(a, PATTERN), epi_param_chars(a, SUBJECT),
        epi_param_chars(a, REPLACEMENT), all ? EPI_REPLACE_ALL : EPI_REPLACE_FIRST);
    epi_send(a, OUTPUT, epi_string(a->cx, edited));
}

const epi_class epi_string_simple_replace_class = {
    .name = "ptolemy.actor.lib.string.StringSimpleReplace",
    .doc = "Replaces every occurrence of a text.",
    EPI_PORTS(replace_ports),
    .params = replace_params,
    .param_count = REPLACE_ALL,
    .fire = replace_literally,
};

const epi_class epi_string_replace_class = {
    .name = "ptolemy.actor.lib.string.StringReplace",
    .doc = "Replaces the first match of a regular expression, or all. In the replacement, $$n is "
           "group n.",
    EPI_PORTS(replace_ports),
    EPI_PARAMS(replace_params),
    .fire = replace,
};
