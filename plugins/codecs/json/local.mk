if PLUGIN_JSON
modules += modules/codec-json.la
modules_codec_json_la_SOURCES = plugins/codecs/json/json.c
modules_codec_json_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_codec_json_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_json_la_LIBADD = $(MODULE_LIBS)
endif
