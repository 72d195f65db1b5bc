if PLUGIN_LMDB
modules += modules/backend-lmdb.la
modules_backend_lmdb_la_SOURCES = \
	plugins/backends/lmdb/commit.c \
	plugins/backends/lmdb/database.c plugins/backends/lmdb/database.h \
	plugins/backends/lmdb/head.c \
	plugins/backends/lmdb/internal.h \
	plugins/backends/lmdb/lmdb.c \
	plugins/backends/lmdb/scrub.c \
	plugins/backends/lmdb/survey.c \
	plugins/backends/lmdb/system.h \
	plugins/backends/lmdb/tree.c \
	plugins/backends/lmdb/writer.c
if PLATFORM_WINDOWS
modules_backend_lmdb_la_SOURCES += plugins/backends/lmdb/system-win32.c
else
modules_backend_lmdb_la_SOURCES += plugins/backends/lmdb/system-posix.c
endif
modules_backend_lmdb_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(LMDB_CFLAGS)
modules_backend_lmdb_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_lmdb_la_LIBADD = plugins/common/libdisk.la $(MODULE_LIBS) $(LMDB_LIBS)
endif
