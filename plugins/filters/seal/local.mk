if PLUGIN_SEAL
modules += modules/filter-seal.la
modules_filter_seal_la_SOURCES = \
	plugins/filters/seal/seal.c \
	plugins/filters/seal/trailer.c plugins/filters/seal/trailer.h
modules_filter_seal_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(SODIUM_CFLAGS)
modules_filter_seal_la_LDFLAGS = $(MODULE_FLAGS)
modules_filter_seal_la_LIBADD = $(MODULE_LIBS) $(SODIUM_LIBS)
endif
