noinst_PROGRAMS += examples/releases/lantern
examples_releases_lantern_SOURCES = examples/releases/lantern.c
examples_releases_lantern_LDADD = $(EXAMPLE_LIBS)
EXTRA_DIST += examples/releases/README.md examples/releases/saves examples/releases/release-1.json \
	examples/releases/release-2.json examples/releases/release-3.json
