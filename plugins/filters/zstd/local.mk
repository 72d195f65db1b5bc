if PLUGIN_ZSTD
modules += modules/filter-zstd.la
modules_filter_zstd_la_SOURCES = plugins/filters/zstd/zstd.c
modules_filter_zstd_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(ZSTD_CFLAGS)
modules_filter_zstd_la_LDFLAGS = $(MODULE_FLAGS)
modules_filter_zstd_la_LIBADD = $(MODULE_LIBS) $(ZSTD_LIBS)
endif
