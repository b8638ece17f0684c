/* Finding a built-in, and choosing the variant that fits a call. */
#include "kernel/expr/builtin.h"

#include "kernel/expr/names.h"
#include "kernel/value/smooth.h"

static const struct {
    const epi_builtin *entries;
    epi_namespace space;
    epi_dialect dialect;
} tables[] = {
    {epi_maths_functions},
    {epi_array_functions},
    {epi_signal_functions},
    {epi_matrix_functions},
    {epi_token_functions},
    {epi_methods, EPI_METHODS},
    {epi_ptolemy_functions, EPI_FUNCTIONS, EPI_DIALECT_PTOLEMY},
    {epi_ptolemy_methods, EPI_METHODS, EPI_DIALECT_PTOLEMY},
    {epi_table_functions},
};
enum { TABLE_ROOM = 1024 };

const epi_builtin *epi_builtin_at(int id) {
    return &tables[id / TABLE_ROOM].entries[id % TABLE_ROOM];
}

static bool is_method(int id) { return tables[id / TABLE_ROOM].space == EPI_METHODS; }

int epi_builtin_find(epi_namespace space, epi_dialect dialect, const char *name) {
    int found = -1;
    for (int t = 0; t < EPI_COUNT(tables); t++) {
        if (tables[t].space != space ||
            (tables[t].dialect ? tables[t].dialect != dialect : found >= 0))
            continue;
        for (const epi_builtin *v = tables[t].entries; v->signature; v++)
            if (v->name && *v->name == *name && epi_same(v->name, name))
                found = t * TABLE_ROOM + (int)(v - tables[t].entries);
    }
    return found;
}

void epi_builtin_suggest(epi_namespace space, epi_near *near) {
    for (int t = 0; t < EPI_COUNT(tables); t++)
        for (const epi_builtin *v = tables[t].entries; tables[t].space == space && v->signature;
             v++)
            if (v->name) epi_near_offer(near, v->name);
}

static const epi_builtin *first_variant(int id) {
    const epi_builtin *v = epi_builtin_at(id);
    while (!v->name) v--;
    return v;
}

static const epi_builtin *next_variant(const epi_builtin *v) {
    return v[1].signature && !v[1].name ? v + 1 : NULL;
}

static int arity(const epi_builtin *v) { return (int)(strchr(v->signature, '>') - v->signature); }

/* As much of a type as decides whether a variant fits. */
typedef struct {
    epi_kind kind, element;
} outline;

static outline outline_of_letter(char letter) {
    static const outline outlines[128] = {
        ['b'] = {EPI_BOOL},
        ['i'] = {EPI_INT},
        ['l'] = {EPI_LONG},
        ['d'] = {EPI_DOUBLE},
        ['q'] = {EPI_DOUBLE},
        ['c'] = {EPI_COMPLEX},
        ['x'] = {EPI_FIX},
        ['s'] = {EPI_STRING},
        ['n'] = {EPI_SCALAR},
        ['r'] = {EPI_RECORD},
        ['f'] = {EPI_FUNCTION},
        ['*'] = {EPI_GENERAL},
        ['a'] = {EPI_ARRAY, EPI_GENERAL},
        ['B'] = {EPI_ARRAY, EPI_BOOL},
        ['I'] = {EPI_ARRAY, EPI_INT},
        ['D'] = {EPI_ARRAY, EPI_DOUBLE},
        ['C'] = {EPI_ARRAY, EPI_COMPLEX},
        ['S'] = {EPI_ARRAY, EPI_STRING},
        ['m'] = {EPI_MATRIX, EPI_SCALAR},
        ['K'] = {EPI_MATRIX, EPI_INT},
        ['L'] = {EPI_MATRIX, EPI_LONG},
        ['M'] = {EPI_MATRIX, EPI_DOUBLE},
        ['Z'] = {EPI_MATRIX, EPI_COMPLEX},
    };
    return outlines[(unsigned char)letter];
}

static bool is_collection(epi_kind kind) { return kind == EPI_ARRAY || kind == EPI_MATRIX; }

static outline outline_of_value(epi_value v) {
    if (is_collection(v.kind)) return (outline){v.kind, epi_element_kind(v)};
    return (outline){v.kind == EPI_SMOOTH ? EPI_DOUBLE : v.kind};
}

static outline outline_of_type(const epi_type *type) {
    return (outline){type->kind, type->element ? type->element->kind : EPI_SCALAR};
}

static const epi_type *type_of_outline(epi_ctx *cx, outline o) {
    if (!is_collection(o.kind)) return epi_type_basic(o.kind);
    const epi_type *element = epi_type_basic(o.element);
    return o.kind == EPI_ARRAY ? epi_type_array(cx, element, -1) : epi_type_matrix(cx, element);
}

/* The conversions that a search may use, beyond those between numbers. */
typedef enum { NUMBERS_ONLY, WHOLE_DOUBLES, WRAP_AND_PRINT } reach;

static bool kind_fits(epi_kind have, epi_kind want, reach how) {
    return epi_kind_fits(have, want) ||
           (how >= WHOLE_DOUBLES && have == EPI_DOUBLE && epi_is_whole(want));
}

static bool fits(outline have, outline want, reach how) {
    if (is_collection(want.kind)) {
        if (have.kind == want.kind) return kind_fits(have.element, want.element, how);
        return how == WRAP_AND_PRINT && !is_collection(have.kind) &&
               kind_fits(have.kind, want.element, how);
    }
    if (have.kind == want.kind) return true;
    if (want.kind == EPI_STRING && how != WRAP_AND_PRINT) return false;
    if (have.kind == EPI_NIL && (epi_is_whole(want.kind) || want.kind == EPI_STRING)) return false;
    return kind_fits(have.kind, want.kind, how);
}

/* A method's receiver is never wrapped or printed. */
static const epi_builtin *choose(int id, const outline *have, int count) {
    for (reach how = NUMBERS_ONLY; how <= WRAP_AND_PRINT; how++)
        for (const epi_builtin *v = first_variant(id); v; v = next_variant(v)) {
            int k = 0;
            while (k < count && v->signature[k] != '>' &&
                   fits(have[k], outline_of_letter(v->signature[k]),
                        k || !is_method(id) || how != WRAP_AND_PRINT ? how : NUMBERS_ONLY))
                k++;
            if (k == count && v->signature[k] == '>') return v;
        }
    return NULL;
}

int epi_builtin_on_tape(int id, const epi_kind *kinds, int count) {
    outline have[EPI_MOST_ARGUMENTS] = {{0}};
    for (int k = 0; k < count; k++) have[k].kind = kinds[k];
    const epi_builtin *v = choose(id, have, count);
    for (int k = 0; v && k < count; k++)
        if (!fits(have[k], outline_of_letter(v->signature[k]), NUMBERS_ONLY)) return -1;
    return v && (v->op || v->define) ? id + (int)(v - epi_builtin_at(id)) : -1;
}

int epi_builtin_on_reals(int id, int count) {
    return count == 1 || count == 2
               ? epi_builtin_on_tape(id, (const epi_kind[]){EPI_DOUBLE, EPI_DOUBLE}, count)
               : -1;
}

/* The first variant that takes `count` arguments. */
static const epi_builtin *check_count(epi_ctx *cx, int id, int count) {
    const epi_builtin *first = first_variant(id);
    unsigned counts = 0;
    for (const epi_builtin *v = first; v; v = next_variant(v)) {
        if (arity(v) == count) return v;
        counts |= 1U << (arity(v) - is_method(id));
    }
    epi_text text = {.cx = cx};
    for (int n = 0; n <= EPI_MOST_ARGUMENTS; n++)
        if (counts >> n & 1) epi_text_printf(&text, "%s%d", text.length ? " or " : "", n);
    epi_raise(cx, "'%s' takes %s argument%s, not %d", first->name, text.chars,
              counts == 2 ? "" : "s", count - is_method(id));
}

_Noreturn static void nothing_fits(epi_ctx *cx, int id, const epi_value *arguments, int count) {
    epi_text given = {.cx = cx}, wanted = {.cx = cx};
    for (int k = 0; k < count; k++)
        epi_text_printf(&given, "%s%s", k ? " and " : "", epi_describe(cx, arguments[k]));
    for (const epi_builtin *v = first_variant(id); v; v = next_variant(v))
        for (int k = 0; arity(v) == count && k < count; k++) {
            const epi_type *type = type_of_outline(cx, outline_of_letter(v->signature[k]));
            epi_text_printf(&wanted, "%s%s%s",
                            k               ? ", "
                            : wanted.length ? " or ("
                                            : "(",
                            type->kind == EPI_FUNCTION ? "function" : epi_type_print(cx, type),
                            k == count - 1 ? ")" : "");
        }
    epi_raise(cx, "cannot apply '%s' to %s; it takes %s", first_variant(id)->name, given.chars,
              wanted.chars);
}

static epi_value plain_double(epi_ctx *cx, epi_value v, const void *unused) {
    return epi_double(epi_real(cx, v));
}

static epi_value prepare(epi_ctx *cx, epi_value v, char letter) {
    const outline want = outline_of_letter(letter);
    if (v.kind == want.kind && !is_collection(want.kind)) return v;
    if (letter == 'd' || (letter == 'q' && v.kind != EPI_SMOOTH)) return plain_double(cx, v, NULL);
    if (!is_collection(want.kind)) return epi_convert(cx, v, epi_type_basic(want.kind));
    if (v.kind != want.kind)
        v = want.kind == EPI_ARRAY ? epi_repeat(cx, v, 1) : epi_matrix(cx, &v, 1, 1);
    if (letter == 'D') return epi_map_items(cx, v, (int)v.box->count, plain_double, NULL);
    return letter == 'a' || letter == 'm' ? v : epi_convert(cx, v, type_of_outline(cx, want));
}

static epi_value invoke(epi_ctx *cx, const epi_builtin *v, const epi_value *arguments, int count) {
    if (!v->call && !v->of_complex) {
        const epi_value y = epi_calculate(cx, v->op, v->define, arguments, count);
        const char result = v->signature[count + 1];
        return result == 'b'   ? epi_bool(epi_real(cx, y) != 0)
               : result == 'i' ? epi_narrowed(EPI_INT, epi_real(cx, y))
                               : y;
    }
    epi_value a[EPI_MOST_ARGUMENTS] = {{0}};
    for (int k = 0; k < count; k++) a[k] = prepare(cx, arguments[k], v->signature[k]);
    if (v->call) return v->call(cx, a, v->option);
    return epi_complex_token(cx, v->of_complex(epi_complex_number(cx, a[0])));
}

/* The kind of collection that a call with no fitting variant is mapped over, or EPI_ABSENT. */
static epi_kind mapped_kind(const outline *have, int count) {
    epi_kind kind = EPI_ABSENT;
    for (int k = 0; k < count; k++)
        if (is_collection(have[k].kind) && kind != EPI_ARRAY) kind = have[k].kind;
    return kind;
}

static epi_value call_on_each(epi_ctx *cx, int id, const epi_value *arguments, int count,
                              epi_kind kind) {
    epi_value shape = epi_absent(), each[EPI_MOST_ARGUMENTS];
    for (int k = 0; k < count; k++) {
        if (arguments[k].kind != kind) continue;
        if (epi_is_present(shape) &&
            (epi_length(cx, shape) != epi_length(cx, arguments[k]) ||
             (kind == EPI_MATRIX && epi_columns(shape) != epi_columns(arguments[k]))))
            epi_raise(cx, "'%s' cannot pair the elements of %s and %s", first_variant(id)->name,
                      epi_describe(cx, shape), epi_describe(cx, arguments[k]));
        shape = arguments[k];
    }
    epi_box *box = epi_box_new(cx, (size_t)epi_length(cx, shape), shape.box->size);
    for (uint32_t at = 0; at < box->count; at++) {
        for (int k = 0; k < count; k++)
            each[k] = arguments[k].kind == kind ? arguments[k].box->items[at] : arguments[k];
        box->items[at] = is_method(id) ? epi_member(cx, id, first_variant(id)->name, each, count)
                                       : epi_builtin_call(cx, id, each, count);
    }
    return kind == EPI_ARRAY ? epi_array_in(cx, box) : epi_matrix_in(cx, box, epi_columns(shape));
}

epi_value epi_builtin_call(epi_ctx *cx, int id, const epi_value *arguments, int count) {
    outline have[EPI_MOST_ARGUMENTS] = {{0}};
    if (count > EPI_MOST_ARGUMENTS) check_count(cx, id, count);
    for (int k = 0; k < count; k++) have[k] = outline_of_value(arguments[k]);
    const epi_builtin *v = choose(id, have, count);
    if (v) return invoke(cx, v, arguments, count);
    check_count(cx, id, count);
    const epi_kind kind = mapped_kind(have, count);
    if (!kind) nothing_fits(cx, id, arguments, count);
    return call_on_each(cx, id, arguments, count, kind);
}

static const epi_type *result_type(epi_ctx *cx, const epi_builtin *v,
                                   const epi_type *const *arguments, int count) {
    const char letter = v->signature[count + 1];
    switch (letter) {
    case '?': return v->type(cx, arguments, count);
    case '0':
    case '1': return arguments[letter - '0'];
    case 'u': return epi_type_lub(cx, arguments[0], arguments[1]);
    case 'e': return epi_element_type(arguments[0]);
    case 'A': return epi_type_array(cx, epi_element_type(arguments[0]), -1);
    default: return type_of_outline(cx, outline_of_letter(letter));
    }
}

const epi_type *epi_element_type(const epi_type *type) {
    if (!is_collection(type->kind)) return type;
    return type->element ? type->element : epi_type_basic(EPI_SCALAR);
}

const epi_type *epi_builtin_type(epi_ctx *cx, int id, const epi_type *const *arguments, int count) {
    const epi_builtin *likeliest = check_count(cx, id, count);
    outline have[EPI_MOST_ARGUMENTS] = {{0}};
    for (int k = 0; k < count; k++) have[k] = outline_of_type(arguments[k]);
    const epi_builtin *v = choose(id, have, count);
    if (v) return result_type(cx, v, arguments, count);
    const epi_kind kind = mapped_kind(have, count);
    const epi_type *each[EPI_MOST_ARGUMENTS] = {0};
    int length = -1;
    for (int k = 0; k < count; k++) {
        if (have[k].kind == EPI_GENERAL) return arguments[k];
        each[k] = have[k].kind == kind ? epi_element_type(arguments[k]) : arguments[k];
        if (have[k].kind == EPI_ARRAY) length = arguments[k]->count;
    }
    /* Types only rise during inference, so a misfit may yet be mended. If not, the call says why.
     */
    if (!kind) return result_type(cx, likeliest, arguments, count);
    const epi_type *element = epi_builtin_type(cx, id, each, count);
    return kind == EPI_ARRAY ? epi_type_array(cx, element, length) : epi_type_matrix(cx, element);
}

epi_value epi_builtin_argument(epi_ctx *cx, const epi_value *a, int option) { return a[option]; }

epi_value epi_call_function(epi_ctx *cx, const char *name, const epi_value *arguments, int count) {
    const int id = epi_resolve_callee(cx, NULL, &(epi_expr){EPI_EXPR_NAME, .name = name});
    if (id < 0) epi_raise(cx, "'%s' is a constant, not a function", name);
    return epi_builtin_call(cx, id, arguments, count);
}
