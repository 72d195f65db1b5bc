if PLUGIN_DEFLATE
modules += modules/filter-deflate.la
modules_filter_deflate_la_SOURCES = plugins/filters/deflate/deflate.c
modules_filter_deflate_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(ZLIB_CFLAGS)
modules_filter_deflate_la_LDFLAGS = $(MODULE_FLAGS)
modules_filter_deflate_la_LIBADD = $(MODULE_LIBS) $(ZLIB_LIBS)
endif
