noinst_PROGRAMS += examples/ferravex/preferences examples/ferravex/records examples/ferravex/orchard

examples_ferravex_preferences_SOURCES = examples/ferravex/preferences.c
examples_ferravex_preferences_LDADD = $(EXAMPLE_LIBS)
examples_ferravex_records_SOURCES = examples/ferravex/records.c
examples_ferravex_records_LDADD = $(EXAMPLE_LIBS)
examples_ferravex_orchard_SOURCES = examples/ferravex/orchard.c
examples_ferravex_orchard_LDADD = $(EXAMPLE_LIBS)
