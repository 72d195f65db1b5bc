core_libcore_la_SOURCES += core/base/abi.c
core_libcore_la_SOURCES += \
	core/json/diagnose.c \
	core/json/diagnose.h \
	core/json/emit.h \
	core/json/notes.c \
	core/json/notes.h \
	core/json/number.c \
	core/json/number.h \
	core/json/order.c \
	core/json/outline.c \
	core/json/outline.h \
	core/json/parser.c \
	core/json/parser.h \
	core/json/quote.c \
	core/json/quote.h \
	core/json/read.c \
	core/json/salvage.c \
	core/json/skeleton.c \
	core/json/skeleton.h \
	core/json/style.c \
	core/json/style.h \
	core/json/write.c \
	core/json/write.h \
	core/json/writer.c
EXTRA_DIST += portable/builder.h
