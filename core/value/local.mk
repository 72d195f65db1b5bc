core_libcore_la_SOURCES += \
	core/value/array.c \
	core/value/base64.c \
	core/value/compare.c \
	core/value/container.c \
	core/value/container.h \
	core/value/decimal.c \
	core/value/decimal.h \
	core/value/key.c \
	core/value/key.h \
	core/value/lineage.c \
	core/value/lineage.h \
	core/value/nearest.c \
	core/value/object.c \
	core/value/packed.c \
	core/value/packed.h \
	core/value/patch.c \
	core/value/pointer.c \
	core/value/repack.c \
	core/value/scalars.c \
	core/value/utf8.c \
	core/value/value.c \
	core/value/value.h
