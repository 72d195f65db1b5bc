lib_LTLIBRARIES = libkeepsake.la
libkeepsake_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/core -DKS_BUILDING_LIBRARY $(JANSSON_CFLAGS)
libkeepsake_la_LIBADD = $(JANSSON_LIBS)
libkeepsake_la_LDFLAGS = -version-info 1:0:0 -no-undefined
EXTRA_DIST += core/libkeepsake.sym

libkeepsake_la_SOURCES = \
	core/buffer.c \
	core/buffer.h \
	core/error.c \
	core/error.h

include core/value/local.mk
include core/json/local.mk

pkginclude_HEADERS = \
	include/keepsake/action.h \
	include/keepsake/backend.h \
	include/keepsake/background.h \
	include/keepsake/base.h \
	include/keepsake/batch.h \
	include/keepsake/buffer.h \
	include/keepsake/call.h \
	include/keepsake/codec.h \
	include/keepsake/compare.h \
	include/keepsake/context.h \
	include/keepsake/error.h \
	include/keepsake/filter.h \
	include/keepsake/history.h \
	include/keepsake/inspect.h \
	include/keepsake/json.h \
	include/keepsake/keepsake.h \
	include/keepsake/plugin.h \
	include/keepsake/pointer.h \
	include/keepsake/schema.h \
	include/keepsake/slot.h \
	include/keepsake/text.h \
	include/keepsake/transfer.h \
	include/keepsake/value.h
