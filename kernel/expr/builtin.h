/* Built-in functions and methods, as tables of variants. */
#ifndef EPI_KERNEL_BUILTIN_H
#define EPI_KERNEL_BUILTIN_H

#include "kernel/expr/expr.h"
#include "kernel/tape/calculator.h"
#include "kernel/value/layout.h"

enum { EPI_MOST_ARGUMENTS = 5 };

/* One variant. The first that fits a call is used, so those of a name go from low types to high;
 * all but the first have no name. A zeroed entry ends a table. New entries go at
 * the end, since a function token in a checkpoint names a variant by its place.
 *
 * A signature is a letter for each argument (a method's receiver is the first), '>' and a letter
 * for the static type of the result. Arguments arrive converted.
 *
 *   b i l d c x s   boolean, int, long, double, complex, fixedpoint, string
 *   B I D C S       an array of those        K L M Z   a matrix of int, long, double, complex
 *   a m r f *       any array, matrix, record, function, or anything at all
 *   n  any scalar, left as it is             q  a double that keeps its derivatives
 *
 * Only as results:
 *
 *   0 1  the type of that argument           e  the element type of the first
 *   u    the lub of the first two            ?  what `type` gives
 *   A    an array, of any length, of the element type of the first */
typedef struct {
    const char *name, *signature;
    /* Arguments past those of the signature are absent. */
    epi_value (*call)(epi_ctx *cx, const epi_value *a, int option);
    int option;
    const epi_type *(*type)(epi_ctx *cx, const epi_type *const *arguments, int count);
    /* What the function does to real numbers, for tokens, their derivatives and the tape alike.
     * With one of these, `call` is optional. */
    epi_opcode op;
    epi_definition *define;
    bool divides; /* `call` fails where the second argument is zero */
    double complex (*of_complex)(double complex z);
} epi_builtin;

extern const epi_builtin epi_maths_functions[], epi_array_functions[], epi_signal_functions[],
    epi_matrix_functions[], epi_table_functions[], epi_token_functions[], epi_methods[];
/* These take the place of their namesakes in Ptolemy II's dialect. */
extern const epi_builtin epi_ptolemy_functions[], epi_ptolemy_methods[];

typedef enum { EPI_FUNCTIONS, EPI_METHODS } epi_namespace;

/* Code names a variant by a small number, since a token cannot hold a pointer to one. This gives
 * the first variant of a name, or -1. */
int epi_builtin_find(epi_namespace space, epi_dialect dialect, const char *name);
const epi_builtin *epi_builtin_at(int id);
/* The variant that takes numbers of these kinds as they are and is defined for the tape, or -1. */
int epi_builtin_on_tape(int id, const epi_kind *kinds, int count);
/* The same for one or two doubles. */
int epi_builtin_on_reals(int id, int count);
void epi_builtin_suggest(epi_namespace space, epi_near *near);
/* These choose among all the variants of the name that `id` has. */
epi_value epi_builtin_call(epi_ctx *cx, int id, const epi_value *arguments, int count);
const epi_type *epi_builtin_type(epi_ctx *cx, int id, const epi_type *const *arguments, int count);

/* Of an array or a matrix; any other type is its own. */
const epi_type *epi_element_type(const epi_type *type);

/* receiver.name(arguments), where `id` is the method of that name or -1. */
epi_value epi_member(epi_ctx *cx, int id, const char *name, const epi_value *arguments, int count);
/* arguments[0](arguments[1], ...): a call of a function token, or an index. */
epi_value epi_subscript(epi_ctx *cx, const epi_value *arguments, int count);

/* Those that are both functions and methods. */
epi_value epi_builtin_subarray(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_concatenate(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_crop(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_to_array(epi_ctx *cx, const epi_value *a, int option);
/* `option` is the dialect. */
epi_value epi_builtin_close(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_eval(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_absolute(epi_ctx *cx, const epi_value *a, int option);
/* `option` is an operator, to which EPI_AS_PTOLEMY may be added. */
enum { EPI_AS_PTOLEMY = 1 << 8 };
epi_value epi_builtin_operate(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_with_each(epi_ctx *cx, const epi_value *a, int option);
epi_value epi_builtin_by_element(epi_ctx *cx, const epi_value *a, int option);
const epi_type *epi_with_each_type(epi_ctx *cx, const epi_type *const *t, int count);
enum { EPI_REAL_PART, EPI_IMAGINARY_PART, EPI_ANGLE };
epi_value epi_builtin_part(epi_ctx *cx, const epi_value *a, int option);
/* Returns a[option], which its signature has converted. */
epi_value epi_builtin_argument(epi_ctx *cx, const epi_value *a, int option);

#endif
