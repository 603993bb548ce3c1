include src/sources.am
include tests/sources.am

AM_CPPFLAGS = -include config.h -I$(srcdir)/src
AM_CFLAGS = $(BASE_CFLAGS) $(WARNINGS)
ARFLAGS = cr
EXTRA_DIST = README.md src/base/embed.sh $(test_scripts) $(test_files)

# The program

noinst_LIBRARIES = libfitscope.a
libfitscope_a_SOURCES = $(library_sources)
nodist_libfitscope_a_SOURCES = samples.c
CLEANFILES = samples.c

samples.c: src/base/embed.sh $(samples)
	$(AM_V_GEN)cd $(srcdir) && $(SHELL) src/base/embed.sh bundled_samples $(samples) \
	    >$(abs_builddir)/$@.tmp
	$(AM_V_at)mv $@.tmp $@

bin_PROGRAMS = fitscope
fitscope_SOURCES = src/main.c
fitscope_LDADD = libfitscope.a

dist_pkgdata_DATA = $(samples)

# Tests: each prints TAP

check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = $(support_sources)
check_PROGRAMS = $(unit_tests)
LDADD = libsupport.a libfitscope.a -lcmocka
tests/%.o: WARNINGS = -Wall -I$(srcdir)/tests -DTOP_SRCDIR='"$(abs_srcdir)"'

TESTS = $(unit_tests) $(test_scripts)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/.aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP FITSCOPE='$(abs_builddir)/fitscope' \
    TOP_SRCDIR='$(abs_srcdir)';
