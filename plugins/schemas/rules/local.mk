if PLUGIN_RULES
modules += modules/schema-rules.la
modules_schema_rules_la_SOURCES = \
	portable/endian.h \
	plugins/common/trail.h \
	plugins/common/walk.c \
	plugins/common/walk.h \
	portable/xxh64.h \
	portable/key-order.h \
	plugins/schemas/rules/check.c \
	plugins/schemas/rules/ids.c \
	plugins/schemas/rules/ids.h \
	plugins/schemas/rules/memo.c \
	plugins/schemas/rules/memo.h \
	plugins/schemas/rules/merge.c \
	plugins/schemas/rules/merge_union.c \
	plugins/schemas/rules/number.c \
	plugins/schemas/rules/number.h \
	plugins/schemas/rules/reader.c \
	plugins/schemas/rules/reader.h \
	plugins/schemas/rules/references.c \
	plugins/schemas/rules/references.h \
	plugins/schemas/rules/references_read.c \
	plugins/schemas/rules/repeats.c \
	plugins/schemas/rules/repeats.h \
	plugins/schemas/rules/rules.c \
	plugins/schemas/rules/ruleset.c \
	plugins/schemas/rules/ruleset.h \
	plugins/schemas/rules/run.c \
	plugins/schemas/rules/run.h \
	plugins/schemas/rules/sections.c \
	plugins/schemas/rules/shape.c \
	plugins/schemas/rules/shape.h \
	plugins/schemas/rules/shape_columns.c \
	plugins/schemas/rules/shape_fill.c \
	plugins/schemas/rules/shape_link.c \
	plugins/schemas/rules/shape_link.h \
	plugins/schemas/rules/shape_pass.h \
	plugins/schemas/rules/shape_read.c \
	plugins/schemas/rules/steps.c \
	plugins/schemas/rules/steps.h \
	plugins/schemas/rules/steps_read.c \
	plugins/schemas/rules/version.c
modules_schema_rules_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_schema_rules_la_LDFLAGS = $(MODULE_FLAGS)
modules_schema_rules_la_LIBADD = $(MODULE_LIBS)
dist_conf_DATA += conf/rules.json
endif
