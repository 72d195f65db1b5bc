if PLUGIN_LMDB
modules += modules/backend-lmdb.la
modules_backend_lmdb_la_SOURCES = plugins/backends/lmdb/lmdb.c \
	plugins/backends/lmdb/database.c plugins/backends/lmdb/database.h
modules_backend_lmdb_la_CPPFLAGS = $(COMMON_CPPFLAGS) $(LMDB_CFLAGS)
modules_backend_lmdb_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_lmdb_la_LIBADD = plugins/common/libdisk.la $(MODULE_LIBS) $(LMDB_LIBS)
endif
