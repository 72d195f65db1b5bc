lib_LTLIBRARIES = libkeepsake.la
libkeepsake_la_SOURCES =
libkeepsake_la_LIBADD = $(library_parts) $(JANSSON_LIBS)
libkeepsake_la_DEPENDENCIES = $(library_parts)
libkeepsake_la_LDFLAGS = -version-info 2:0:1 -no-undefined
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
	core/base/base.h \
	core/base/buffer.c \
	core/base/error.c \
	core/base/trail.c \
	core/base/util.c \
	core/layout/layout.h \
	core/layout/carry.c \
	core/layout/check.c \
	core/layout/field.c \
	core/layout/load.c \
	core/layout/save.c \
	core/layout/stage.c \
	core/script/defaults.c \
	core/script/map.c \
	core/manifest/manifest.h \
	core/manifest/manifest.c \
	core/manifest/merge.c \
	core/manifest/names.c \
	core/manifest/options.c \
	core/manifest/resolve.c \
	core/manifest/variables.c \
	core/plugin/plugin.h \
	core/plugin/call.c \
	core/plugin/exit.c \
	core/plugin/host.c \
	core/plugin/loader.c \
	core/plugin/module.c \
	core/store/store.h \
	core/store/history.c \
	core/store/retention.c \
	core/store/store.c \
	core/store/txn.c \
	core/store/users.c \
	core/store/zeros.c \
	core/save/save.h \
	core/save/sync.h \
	core/save/backups.c \
	core/save/copies.c \
	core/save/erase.c \
	core/save/export.c \
	core/save/format.c \
	core/save/formers.c \
	core/save/keep.c \
	core/save/load.c \
	core/save/mend.c \
	core/save/meta.c \
	core/save/order.c \
	core/save/repair.h \
	core/save/rollback.c \
	core/save/runs.c \
	core/save/salvage.c \
	core/save/sealing.c \
	core/save/sharing.c \
	core/save/state.c \
	core/save/survey.c \
	core/save/unseen.c \
	core/save/wiring.c \
	core/save/write.c \
	core/slot/slot.h \
	core/slot/action.c \
	core/slot/background.c \
	core/slot/batch.c \
	core/slot/errand.c \
	core/slot/history.c \
	core/slot/label.c \
	core/slot/move.c \
	core/slot/queue.c \
	core/slot/repair.c \
	core/slot/request.c \
	core/slot/saved-game.c \
	core/slot/slot.c \
	core/slot/structs.c \
	core/slot/task.c \
	core/slot/transfer.c \
	core/slot/unsaved.c \
	core/context/context.h \
	core/context/check.c \
	core/context/context.c \
	core/context/functions.c \
	core/context/lifetime.c \
	core/context/list.c \
	core/context/plugins.c \
	core/context/recognise.c \
	core/context/rewrite.c \
	core/context/store-copy.c \
	core/menu/menu.h \
	core/menu/backups.c \
	core/menu/erase.c \
	core/menu/latest.c \
	core/menu/profiles.c \
	core/menu/save.c \
	core/cloud/cloud.h \
	core/cloud/combine.c \
	core/cloud/conflicts.c \
	core/cloud/merge.c \
	core/cloud/records.c \
	core/cloud/resolve.c \
	core/platform/platform.h \
	plugins/starter.c \
	portable/atomic.h \
	portable/endian.h \
	portable/entropy.h \
	portable/try.h \
	portable/xxh64.h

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
	include/keepsake/cloud.h \
	include/keepsake/codec.h \
	include/keepsake/compare.h \
	include/keepsake/context.h \
	include/keepsake/defaults.h \
	include/keepsake/error.h \
	include/keepsake/fields.hpp \
	include/keepsake/filter.h \
	include/keepsake/history.h \
	include/keepsake/inspect.h \
	include/keepsake/json.h \
	include/keepsake/keepsake.h \
	include/keepsake/keepsake.hpp \
	include/keepsake/layout.h \
	include/keepsake/map.h \
	include/keepsake/menu.h \
	include/keepsake/packed.h \
	include/keepsake/plugin.h \
	include/keepsake/pointer.h \
	include/keepsake/profile.h \
	include/keepsake/repair.h \
	include/keepsake/schema.h \
	include/keepsake/slot.h \
	include/keepsake/starter.h \
	include/keepsake/text.h \
	include/keepsake/transfer.h \
	include/keepsake/value.h \
	include/keepsake/value.hpp
