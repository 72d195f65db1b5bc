if PLUGIN_RAW
modules += modules/codec-raw.la
modules_codec_raw_la_SOURCES = plugins/codecs/raw/raw.c
modules_codec_raw_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_codec_raw_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_raw_la_LIBADD = $(MODULE_LIBS)
endif
