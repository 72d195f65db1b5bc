if PLUGIN_CARTRIDGE
modules += modules/codec-cartridge.la
modules_codec_cartridge_la_SOURCES = plugins/codecs/cartridge/cartridge.c
modules_codec_cartridge_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_codec_cartridge_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_cartridge_la_LIBADD = $(MODULE_LIBS)
endif
