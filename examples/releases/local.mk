noinst_PROGRAMS += examples/releases/lantern
examples_releases_lantern_SOURCES = examples/releases/lantern.c
examples_releases_lantern_LDADD = $(EXAMPLE_LIBS)
EXTRA_DIST += examples/releases/README.md examples/releases/saves examples/releases/release-1.json \
	examples/releases/release-2.json examples/releases/release-3.json

if PLUGIN_RULES
if PLUGIN_JSON
if PLUGIN_CBOR
if PLUGIN_FRAME
test_scripts += tests/rules/releases.sh
endif
endif
endif
endif
