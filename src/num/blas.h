/* BLAS and LAPACK, safe from several threads whichever build of OpenBLAS is loaded. */
#pragma once

#include <cblas.h>
#include <lapacke.h>

/* Wraps every call of either library, and gives its value. */
#define BLAS(call)                                                                                 \
    __extension__({                                                                                \
        [[gnu::cleanup(blas_leave), maybe_unused]] const bool blas_locked = blas_enter();          \
        call;                                                                                      \
    })

/* For BLAS() alone. */
bool blas_enter(void);
void blas_leave(const bool *locked);
