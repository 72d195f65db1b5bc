if PLUGIN_CBOR
modules += modules/codec-cbor.la
modules_codec_cbor_la_SOURCES = \
	plugins/codecs/cbor/codec.c plugins/codecs/cbor/codec.h \
	plugins/codecs/cbor/outline.c plugins/codecs/cbor/outline.h \
	plugins/codecs/cbor/packed.h \
	plugins/codecs/cbor/read.c plugins/codecs/cbor/write.c \
	plugins/codecs/cbor/skim.c \
	plugins/codecs/cbor/token.c plugins/codecs/cbor/token.h
modules_codec_cbor_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(CBOR_CFLAGS)
modules_codec_cbor_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_cbor_la_LIBADD = $(MODULE_LIBS) $(CBOR_LIBS)
endif
