# One Makefile builds everything. Each folder says what it holds in its own local.mk.

ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -include config.h -I$(top_srcdir)/include -I$(top_srcdir)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNING_CFLAGS)

# Named for the plugin ABI. The library looks for it beside itself.
plugindir = $(libdir)/keepsake-1
confdir = $(pkgdatadir)/conf

# A plugin adds itself to $(modules). In a static build, core/local.mk puts them in the library.
modules =
benchmarks =
test_programs =
test_scripts =
test_helpers =
threaded_tests =
bin_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
dist_conf_DATA = conf/manifest.schema.json
CLEANFILES =
EXTRA_DIST = LICENSE quickstart portable/wide.h

if STATIC
noinst_LTLIBRARIES += $(modules)
MODULE_FLAGS = -module
else
plugin_LTLIBRARIES = $(modules)
MODULE_FLAGS = -module -avoid-version -no-undefined
MODULE_LIBS = libkeepsake.la
endif

include bindings/csharp/local.mk
include bindings/godot/local.mk
include bindings/lua/local.mk
include build-aux/local.mk
include core/local.mk
include cli/local.mk
include docs/local.mk
include examples/local.mk
include inspector/local.mk
include tests/local.mk

include plugins/common/local.mk
include plugins/backends/memory/local.mk
include plugins/backends/posix/local.mk
include plugins/backends/win32/local.mk
include plugins/backends/lmdb/local.mk
include plugins/backends/postgres/local.mk
include plugins/backends/localstorage/local.mk
include plugins/backends/indexeddb/local.mk
include plugins/codecs/raw/local.mk
include plugins/codecs/json/local.mk
include plugins/codecs/cartridge/local.mk
include plugins/codecs/fxsv/local.mk
include plugins/codecs/adventure/local.mk
include plugins/codecs/cbor/local.mk
include plugins/filters/base64/local.mk
include plugins/filters/deflate/local.mk
include plugins/filters/frame/local.mk
include plugins/filters/seal/local.mk
include plugins/filters/zstd/local.mk
include plugins/schemas/rules/local.mk
include plugins/schemas/quiz/local.mk
include plugins/schemas/ferravex/local.mk

# The library and its plugins alone.
.PHONY: library
library: config.h
	@$(MAKE) $(AM_MAKEFLAGS) all-local $(modules)

# With this link the uninstalled library finds its plugins as the installed one does.
all-local: libkeepsake.la
	@test -e .libs/keepsake-1 || test -h .libs/keepsake-1 || \
		{ $(MKDIR_P) modules/.libs && $(LN_S) ../modules/.libs .libs/keepsake-1; }
