if PLUGIN_FERRAVEX
modules += modules/schema-ferravex.la
modules_schema_ferravex_la_SOURCES = \
	plugins/schemas/ferravex/form.c \
	plugins/schemas/ferravex/form.h \
	plugins/schemas/ferravex/ghost.c \
	plugins/schemas/ferravex/orchard.c \
	plugins/schemas/ferravex/preferences.c \
	plugins/schemas/ferravex/records.c \
	plugins/schemas/ferravex/schema.c \
	plugins/schemas/ferravex/type.h \
	plugins/common/fxsv.h
modules_schema_ferravex_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_schema_ferravex_la_LDFLAGS = $(MODULE_FLAGS)
modules_schema_ferravex_la_LIBADD = $(MODULE_LIBS)
endif

dist_conf_DATA += conf/ferravex.json
