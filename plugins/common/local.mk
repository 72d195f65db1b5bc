# What more than one plugin needs, as header-only helpers and small convenience libraries.
# A plugin that uses them adds $(COMMON_CPPFLAGS), and writes #include "common/fnv.h".
COMMON_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/plugins
EXTRA_DIST += plugins/common/fnv.h

# Durable files and their locks, for the backends that keep any.
if !PLATFORM_WEB
noinst_LTLIBRARIES += plugins/common/libdisk.la
plugins_common_libdisk_la_CPPFLAGS = $(COMMON_CPPFLAGS)
plugins_common_libdisk_la_SOURCES = \
	plugins/common/files/disk.c plugins/common/files/disk.h \
	plugins/common/files/lock.c plugins/common/files/lock.h \
	plugins/common/files/os.h \
	plugins/common/files/path.c plugins/common/files/path.h \
	plugins/common/files/place.c plugins/common/files/place.h
if PLATFORM_WINDOWS
plugins_common_libdisk_la_SOURCES += plugins/common/files/os-win32.c
plugins_common_libdisk_la_LIBADD = -ladvapi32 -lntdll
else
plugins_common_libdisk_la_SOURCES += plugins/common/files/os-posix.c
endif
endif

# What the two browser backends share. JavaScript cannot be linked twice, so the library holds it.
if PLATFORM_WEB
noinst_LTLIBRARIES += plugins/common/libbrowser.la
library_parts += plugins/common/libbrowser.la
plugins_common_libbrowser_la_CPPFLAGS = $(COMMON_CPPFLAGS)
plugins_common_libbrowser_la_SOURCES = \
	plugins/common/browser/bridge.c plugins/common/browser/bridge.h \
	plugins/common/browser/transaction.c plugins/common/browser/transaction.h
endif

# One file for each save, over that.
files_backend_sources = \
	plugins/common/files/batch.c \
	plugins/common/files/case.c \
	plugins/common/files/commit.c \
	plugins/common/files/copies.c \
	plugins/common/files/digest.c plugins/common/files/digest.h \
	plugins/common/files/erase.c \
	plugins/common/files/files.h \
	plugins/common/files/finish.c \
	plugins/common/files/journal.c plugins/common/files/journal.h \
	plugins/common/files/leftovers.c \
	plugins/common/files/list.c \
	plugins/common/files/pending.c \
	plugins/common/files/read.c \
	plugins/common/files/stage.c \
	plugins/common/files/transaction.c plugins/common/files/transaction.h
EXTRA_DIST += plugins/common/json-file.h plugins/common/mark.h plugins/common/salvage.h
