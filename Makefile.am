include src/sources.am
include tests/sources.am

AM_CPPFLAGS = -include config.h -I$(srcdir)/src
AM_CFLAGS = $(BASE_CFLAGS) $(WARNINGS)
ARFLAGS = cr
EXTRA_DIST = README.md quickstart src/README.md src/base/embed.sh src/cli/completion.bash \
    src/cli/terminals.sh $(man_templates) $(test_scripts) $(test_files)

# The program

noinst_LIBRARIES = libfitscope.a
libfitscope_a_SOURCES = $(library_sources)
nodist_libfitscope_a_SOURCES = samples.c
CLEANFILES = samples.c

samples.c: src/base/embed.sh src/sources.am $(samples)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) src/base/embed.sh bundled_samples $(samples)) >$@.tmp
	$(AM_V_at)mv $@.tmp $@

bin_PROGRAMS = fitscope
fitscope_SOURCES = src/main.c
fitscope_LDADD = libfitscope.a

if HAVE_MPI
bin_PROGRAMS += fitscope-mpi
fitscope_mpi_SOURCES = src/mpi/cluster.h src/mpi/main.c src/mpi/meet.c src/mpi/stream.c
fitscope_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CPPFLAGS)
fitscope_mpi_LDADD = libfitscope.a $(MPI_LIBS)
endif

# One file to copy to a server.
static: fitscope-static
fitscope-static: $(fitscope_OBJECTS) libfitscope.a src/cli/terminals.sh
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/cli/terminals.sh >terminals.c
	$(AM_V_at)$(CC) $(CFLAGS) $(LDFLAGS) -static -s -o $@ terminals.c $(fitscope_OBJECTS) \
	    libfitscope.a $(LIBS) $$($(PKG_CONFIG) --static --libs libarchive) -ltinfo \
	    "$$(gfortran -print-file-name=libgfortran.a)" $(QUADMATH_LIBS) -lstdc++ -lm || \
	    ! echo 'a static link also needs, on Debian or Ubuntu: apt-get install g++ gfortran' >&2
CLEANFILES += fitscope-static terminals.c

# What is installed beside it

dist_pkgdata_DATA = $(samples) samples/README.md

completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = completion/fitscope
completion/fitscope: src/cli/completion.bash
	$(AM_V_GEN)$(MKDIR_P) completion && cp $(srcdir)/src/cli/completion.bash $@

dist_man_MANS = man/fitscope.1 man/fitscope-mpi.1 man/fitscope-files.7 man/fitscope-methods.7 \
    man/fitscope-speed.7
man_templates = man/fitscope-commands.7.in man/fitscope-models.7.in
nodist_man_MANS = man/fitscope-commands.7 man/fitscope-models.7
CLEANFILES += $(nodist_man_MANS) $(nodist_completion_DATA)

noinst_PROGRAMS = man/expand
man_expand_LDADD = libfitscope.a
man/%.7: man/%.7.in man/expand$(EXEEXT)
	$(AM_V_GEN)man/expand <$< >$@.tmp && mv $@.tmp $@

# Tests: each prints TAP

check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = $(support_sources)
check_PROGRAMS = $(unit_tests)
LDADD = libsupport.a libfitscope.a -lcmocka
# This one gets every object of the engine and no other, so it links only while they need no command.
front_ends = src/command/% src/render/% src/tui/% src/cli/%
tests_unit_engine_LDADD = $(filter-out $(front_ends),$(libfitscope_a_OBJECTS)) -lcmocka
tests_unit_engine_DEPENDENCIES = libfitscope.a
tests/%.o: WARNINGS = -Wall -I$(srcdir)/tests -DTOP_SRCDIR='"$(abs_srcdir)"'

TESTS = $(unit_tests) $(test_scripts)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/.aux/tap-driver.sh
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP FITSCOPE='$(abs_builddir)/fitscope' \
    TOP_SRCDIR='$(abs_srcdir)';

bench: fitscope$(EXEEXT)
	$(srcdir)/tests/bench/run '$(abs_builddir)/fitscope' $(JOBS)

arena: fitscope$(EXEEXT)
	$(srcdir)/tests/bench/run '$(abs_builddir)/fitscope' arena $(JOBS)

.PHONY: arena bench static
