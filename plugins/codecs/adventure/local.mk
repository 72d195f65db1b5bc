if PLUGIN_ADVENTURE
modules += modules/codec-adventure.la
modules_codec_adventure_la_SOURCES = \
	plugins/common/trail.h plugins/common/walk.c plugins/common/walk.h portable/key-order.h \
	plugins/codecs/adventure/adventure.c \
	plugins/codecs/adventure/catalogue.c plugins/codecs/adventure/catalogue.h \
	plugins/codecs/adventure/edit.c plugins/codecs/adventure/edit.h \
	plugins/codecs/adventure/envelope.c plugins/codecs/adventure/envelope.h \
	plugins/codecs/adventure/grammar.c plugins/codecs/adventure/grammar.h \
	plugins/codecs/adventure/message.c plugins/codecs/adventure/message.h \
	plugins/codecs/adventure/migrate.c plugins/codecs/adventure/migrate.h \
	plugins/codecs/adventure/prune.c plugins/codecs/adventure/prune.h \
	plugins/codecs/adventure/record.c plugins/codecs/adventure/record.h \
	plugins/codecs/adventure/shape.c plugins/codecs/adventure/shape.h \
	plugins/codecs/adventure/validate.c plugins/codecs/adventure/validate.h \
	plugins/codecs/adventure/world.c plugins/codecs/adventure/world.h
modules_codec_adventure_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(SODIUM_CFLAGS)
modules_codec_adventure_la_LDFLAGS = $(MODULE_FLAGS)
modules_codec_adventure_la_LIBADD = $(MODULE_LIBS) $(SODIUM_LIBS)
endif

dist_conf_DATA += conf/adventure.json conf/adventure-catalogue.json
