if PLUGIN_FXSV
modules += modules/codec-fxsv.la
modules_codec_fxsv_la_SOURCES = \
	plugins/codecs/fxsv/checksum.c \
	plugins/codecs/fxsv/codec.c \
	plugins/codecs/fxsv/container.h \
	plugins/codecs/fxsv/read.c \
	plugins/codecs/fxsv/write.c \
	plugins/common/fxsv.h
modules_codec_fxsv_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_codec_fxsv_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_fxsv_la_LIBADD = $(MODULE_LIBS)
endif
