/* What differs between SUNDIALS 6 and later versions. */
#ifndef EPI_KERNEL_SUNDIALS_H
#define EPI_KERNEL_SUNDIALS_H

#include <sundials/sundials_config.h>
#include <sundials/sundials_context.h>

#include <stddef.h>

/* NULL if memory runs out. From version 7 the context prints nothing; before that, each solver has
 * to be told so itself. */
static inline SUNContext epi_sundials_context(void) {
    SUNContext context = NULL;
#if SUNDIALS_VERSION_MAJOR < 7
    SUNContext_Create(NULL, &context);
#else
    SUNLogger logger;
    if (SUNContext_Create(SUN_COMM_NULL, &context)) return NULL;
    SUNContext_ClearErrHandlers(context);
    if (!SUNContext_GetLogger(context, &logger)) SUNLogger_SetWarningFilename(logger, "/dev/null");
#endif
    return context;
}

#endif
