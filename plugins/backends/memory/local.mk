if PLUGIN_MEMORY
modules += modules/backend-memory.la
modules_backend_memory_la_SOURCES = plugins/backends/memory/memory.c
modules_backend_memory_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_memory_la_LIBADD = $(MODULE_LIBS)
endif
