noinst_PROGRAMS += examples/adventure/adventure
examples_adventure_adventure_SOURCES = \
	examples/adventure/main.c examples/adventure/saves.c examples/adventure/saves.h
examples_adventure_adventure_LDADD = $(EXAMPLE_LIBS)
EXTRA_DIST += examples/adventure/walkthrough.txt
