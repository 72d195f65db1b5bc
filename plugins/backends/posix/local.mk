if PLUGIN_POSIX
modules += modules/backend-posix.la
modules_backend_posix_la_SOURCES = plugins/backends/posix/posix.c $(files_backend_sources)
modules_backend_posix_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_backend_posix_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_posix_la_LIBADD = plugins/common/libdisk.la $(MODULE_LIBS)
endif
