if PLUGIN_LOCALSTORAGE
modules += modules/backend-localstorage.la
modules_backend_localstorage_la_SOURCES = plugins/backends/localstorage/localstorage.c
modules_backend_localstorage_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_backend_localstorage_la_LDFLAGS = $(MODULE_FLAGS)
endif
