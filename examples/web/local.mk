EXTRA_DIST += examples/web/index.html examples/web/page.js examples/web/keepsake.json

if PLUGIN_INDEXEDDB
noinst_PROGRAMS += examples/web/well.js
examples_web_well_js_SOURCES = examples/web/well.c
examples_web_well_js_LDADD = $(EXAMPLE_LIBS)
examples_web_well_js_LDFLAGS = $(STATIC_LIBS) -sALLOW_MEMORY_GROWTH \
	-Wc,--embed-file,$(top_srcdir)/examples/web/keepsake.json@keepsake.json
CLEANFILES += examples/web/well.wasm
endif
