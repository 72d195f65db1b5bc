inspector_sources = inspector/make-page inspector/inspector.c inspector/page.html \
	inspector/style.css inspector/card.js inspector/common.js inspector/editor.js \
	inspector/engine.js inspector/lists.js inspector/page.js inspector/tree.js \
	inspector/values.js inspector/worker.js inspector/sizes.js inspector/edits.c \
	inspector/edits.h
EXTRA_DIST += $(inspector_sources)

if PLATFORM_WEB
inspector/inspector.html: $(inspector_sources) libkeepsake.la
	$(AM_V_GEN)$(MKDIR_P) inspector && $(srcdir)/inspector/make-page $@ $(CC) $(AM_CFLAGS) \
		$(CFLAGS) -I$(top_srcdir)/include .libs/libkeepsake.a $(JANSSON_LIBS) $(STATIC_LIBS)
CLEANFILES += inspector/inspector.html
endif
