lib_LTLIBRARIES = libkeepsake.la
libkeepsake_la_SOURCES =
libkeepsake_la_LIBADD = $(library_parts) $(JANSSON_LIBS)
libkeepsake_la_DEPENDENCIES = $(library_parts)
libkeepsake_la_LDFLAGS = -version-info 1:0:0 -no-undefined
EXTRA_DIST += core/libkeepsake.sym build-aux/enclose build-aux/enclose-wasm

if STATIC
# The core and each plugin go into the archive as one object each, with its own names made local.
library_parts = core/libcore.lo $(modules:.la=.lo)
libkeepsake_la_LIBADD += $(PLUGIN_LIBS)
CLEANFILES += core/libcore.lo core/libcore.o $(modules:.la=.lo) $(modules:.la=.o)
else
library_parts = core/libcore.la
endif

.la.lo:
	$(AM_V_GEN)CC='$(CC) $(CFLAGS)' AR='$(AR)' OBJCOPY='$(OBJCOPY)' \
		$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile \
		$(SHELL) $(top_srcdir)/build-aux/enclose $(host_os) $< -o $@

noinst_LTLIBRARIES += core/libcore.la
core_libcore_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/core -DKS_BUILDING_LIBRARY $(JANSSON_CFLAGS)
core_libcore_la_SOURCES = \
	core/base/base.h core/base/buffer.c core/base/error.c core/base/trail.c core/base/util.c \
	core/call.c core/call.h \
	core/context.c core/context.h \
	core/guard.c core/guard.h \
	core/platform/platform.h \
	core/registry.c core/registry.h \
	core/store.c core/store.h \
	core/txn.c core/txn.h \
	core/manifest/manifest.c core/manifest/manifest.h \
	core/manifest/merge.c core/manifest/merge.h \
	core/manifest/names.c core/manifest/names.h \
	core/manifest/options.c core/manifest/options.h \
	core/manifest/shape.c core/manifest/shape.h \
	core/manifest/variables.c core/manifest/variables.h \
	core/plugin/builtin.c core/plugin/builtin.h \
	core/plugin/loader.c core/plugin/loader.h \
	core/plugin/module.c core/plugin/module.h \
	core/slot/action.c \
	core/slot/bytes.c \
	core/slot/change.c \
	core/slot/convert.c core/slot/convert.h \
	core/slot/deliver.c core/slot/deliver.h \
	core/slot/draft.c core/slot/draft.h \
	core/slot/execute.c core/slot/execute.h \
	core/slot/former.c core/slot/former.h \
	core/slot/history.c core/slot/history.h \
	core/slot/holdable.c core/slot/holdable.h \
	core/slot/judge.c core/slot/judge.h \
	core/slot/migrate.c \
	core/slot/overlay.c core/slot/overlay.h \
	core/slot/queue.c core/slot/queue.h \
	core/slot/recall.c \
	core/slot/replace.c core/slot/replace.h \
	core/slot/request.c core/slot/request.h \
	core/slot/retention.c \
	core/slot/route.c core/slot/route.h \
	core/slot/slot.c core/slot/slot.h \
	core/slot/snapshot.c core/slot/snapshot.h \
	core/slot/wiring.c core/slot/wiring.h \
	core/slot/write.c core/slot/write.h \
	core/tools/check.c \
	core/tools/copy.c \
	core/tools/list.c \
	core/tools/plugins.c \
	core/tools/recognise.c \
	core/tools/store_copy.c

if STATIC
core_libcore_la_SOURCES += core/platform/no_modules.c
endif

if PLATFORM_POSIX
core_libcore_la_SOURCES += core/platform/posix.c core/platform/posix_threads.c
if !STATIC
core_libcore_la_SOURCES += core/platform/posix_modules.c
endif
endif

if PLATFORM_WEB
core_libcore_la_SOURCES += core/platform/posix.c core/platform/no_threads.c
endif

if PLATFORM_WINDOWS
core_libcore_la_SOURCES += core/platform/win32.c core/platform/win32.h core/platform/win32_threads.c
if !STATIC
core_libcore_la_SOURCES += core/platform/win32_modules.c
endif
# Thread-local variables would otherwise tie a game to a DLL of the compiler.
libkeepsake_la_LDFLAGS += -Wc,-static-libgcc
endif

if HAVE_VERSION_SCRIPT
libkeepsake_la_LDFLAGS += -Wl,--version-script=$(top_srcdir)/core/libkeepsake.sym
libkeepsake_la_DEPENDENCIES += core/libkeepsake.sym
endif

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
