AC_INIT([fitscope], [1.0])
AC_CONFIG_AUX_DIR([.aux])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
AC_PROG_SED

AC_MSG_CHECKING([whether $CC is new enough])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[
#if defined __clang__ ? __clang_major__ < 22 : __GNUC__ < 16
#error too old
#endif]])], [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([fitscope is C23, and needs GCC 16 or Clang 22; name one with CC=])])

# FITSCOPE_NEED(header, function, library, Debian package): link with it, or note it as missing.
missing=
AC_DEFUN([FITSCOPE_NEED],
  [AC_CHECK_HEADER([$1],
     [AC_CHECK_LIB([$3], [$2], [LIBS="-l$3 $LIBS"], [missing="$missing $4"])],
     [missing="$missing $4"])])

LIBS="-lm -pthread $LIBS"
FITSCOPE_NEED([zlib.h], [inflate], [z], [zlib1g-dev])
FITSCOPE_NEED([archive.h], [archive_read_support_filter_zstd], [archive], [libarchive-dev])
FITSCOPE_NEED([expat.h], [XML_ParseBuffer], [expat], [libexpat1-dev])
FITSCOPE_NEED([csv.h], [csv_parse], [csv], [libcsv-dev])
FITSCOPE_NEED([utf8proc.h], [utf8proc_iterate], [utf8proc], [libutf8proc-dev])
FITSCOPE_NEED([jansson.h], [json_dumpf], [jansson], [libjansson-dev])
AC_CHECK_HEADER([svm.h], [svm_header=svm.h], [svm_header=libsvm/svm.h])
FITSCOPE_NEED([$svm_header], [svm_train], [svm], [libsvm-dev])
FITSCOPE_NEED([curses.h], [wadd_wch], [ncursesw], [libncurses-dev])
AC_SEARCH_LIBS([tigetstr], [tinfo])
FITSCOPE_NEED([readline/readline.h], [rl_callback_sigcleanup], [readline], [libreadline-dev])
# OpenBLAS comes after its users, and GSL's own slow CBLAS is never linked.
FITSCOPE_NEED([cblas.h], [openblas_set_num_threads], [openblas], [libopenblas-dev])
FITSCOPE_NEED([lapacke.h], [LAPACKE_dgeqrf], [lapacke], [liblapacke-dev])
FITSCOPE_NEED([gsl/gsl_cdf.h], [gsl_cdf_tdist_Pinv], [gsl], [libgsl-dev])
AS_IF([test -n "$missing"],
  [AC_MSG_ERROR([libraries are missing; on Debian or Ubuntu: apt-get install$missing])])

# Only some CPUs' Fortran runtime needs this in a static link.
AC_CHECK_LIB([quadmath], [quadmath_snprintf], [AC_SUBST([QUADMATH_LIBS], [-lquadmath])])

AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [do not build fitscope-mpi])])
AC_PATH_PROG([PKG_CONFIG], [pkg-config], [false])
AC_MSG_CHECKING([for MPI])
have_mpi=no
AS_IF([test "$with_mpi" != no], [for package in mpi-c ompi-c mpich; do
  AS_IF([$PKG_CONFIG --exists $package],
    [have_mpi=yes
     MPI_CPPFLAGS=$($PKG_CONFIG --cflags $package | sed 's/^-I/-isystem /; s/ -I/ -isystem /g')
     MPI_LIBS=$($PKG_CONFIG --libs $package)
     break])
done])
AC_MSG_RESULT([$have_mpi])
AS_IF([test "$with_mpi-$have_mpi" = yes-no],
  [AC_MSG_ERROR([MPI is missing; on Debian or Ubuntu: apt-get install libopenmpi-dev pkg-config])])
AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_LIBS])
AM_CONDITIONAL([HAVE_MPI], [test $have_mpi = yes])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [:],
  [AC_MSG_WARN([make check needs cmocka; on Debian or Ubuntu: apt-get install libcmocka-dev])])

# Clang would fuse a * b + c where the CPU can, and results would then depend on the CPU.
BASE_CFLAGS='-std=c23 -fopenmp-simd -fno-math-errno -fno-trapping-math -ffp-contract=off'
# FITSCOPE_TRY_FLAGS(flags): add them to BASE_CFLAGS if the compiler takes them.
AC_DEFUN([FITSCOPE_TRY_FLAGS],
  [saved_cflags=$CFLAGS
   CFLAGS="$CFLAGS -Werror $1"
   AC_MSG_CHECKING([whether $CC accepts $1])
   AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [accepted=yes BASE_CFLAGS="$BASE_CFLAGS $1"], [accepted=no])
   AC_MSG_RESULT([$accepted])
   CFLAGS=$saved_cflags])
FITSCOPE_TRY_FLAGS([-fvect-cost-model=dynamic])
AC_SUBST([BASE_CFLAGS])

AC_ARG_ENABLE([cpu-dispatch], [AS_HELP_STRING([--disable-cpu-dispatch],
  [on x86-64, build vector code only for the CPU that CFLAGS name])])
AC_CHECK_DECL([__x86_64__], [], [enable_cpu_dispatch=no])
AS_IF([test "$enable_cpu_dispatch" != no],
  [AC_MSG_CHECKING([whether vector code can be chosen at run time])
   AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <stdlib.h>
#ifndef __GLIBC__
#error the loader has no ifunc
#endif
     __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
     int zero(void) { return 0; }]], [[return zero();]])],
     [AC_MSG_RESULT([yes])
      AC_DEFINE([HAVE_TARGET_CLONES], [1], [Vector code is chosen at run time.])],
     [AC_MSG_RESULT([no])
      AC_MSG_ERROR([vector code cannot be chosen at run time here, and without it some models are
four times slower; build for one kind of CPU with
  --disable-cpu-dispatch CFLAGS='-O2 -march=x86-64-v3'])])])

WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla -Wundef"
# Integer constants are enums here, and Clang warns where one meets a double.
AC_CHECK_DECL([__clang__], [WARNINGS="$WARNINGS -Wno-enum-float-conversion"])
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings in src/ errors])],
  [AS_IF([test "$enableval" = yes], [WARNINGS="$WARNINGS -Werror"])])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
