if PLUGIN_BASE64
modules += modules/filter-base64.la
modules_filter_base64_la_SOURCES = plugins/filters/base64/base64.c plugins/common/fxsv.h
modules_filter_base64_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_filter_base64_la_LDFLAGS = $(MODULE_FLAGS)
modules_filter_base64_la_LIBADD = $(MODULE_LIBS)
endif
