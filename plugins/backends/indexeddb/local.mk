if PLUGIN_INDEXEDDB
modules += modules/backend-indexeddb.la
modules_backend_indexeddb_la_SOURCES = plugins/backends/indexeddb/indexeddb.c \
	plugins/backends/indexeddb/scripts.c plugins/backends/indexeddb/scripts.h
modules_backend_indexeddb_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_backend_indexeddb_la_LDFLAGS = $(MODULE_FLAGS)
endif
