if PLUGIN_WIN32
modules += modules/backend-win32.la
modules_backend_win32_la_SOURCES = plugins/backends/win32/win32.c $(files_backend_sources)
modules_backend_win32_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_backend_win32_la_LDFLAGS = $(MODULE_FLAGS)
modules_backend_win32_la_LIBADD = plugins/common/libdisk.la $(MODULE_LIBS)
endif
