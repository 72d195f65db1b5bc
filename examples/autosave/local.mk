EXTRA_DIST += examples/autosave/keepsake.json

if PLATFORM_POSIX
noinst_PROGRAMS += examples/autosave/autosave
examples_autosave_autosave_LDADD = $(EXAMPLE_LIBS)
if PLUGIN_JSON
test_scripts += tests/slot/autosave.sh
endif
endif
