# Programs to copy from, each in its own folder.
EXAMPLE_LIBS = libkeepsake.la

if !PLATFORM_WEB
include examples/demo/local.mk
include examples/fireflies/local.mk
include examples/ferravex/local.mk
include examples/adventure/local.mk
include examples/releases/local.mk
endif
include examples/web/local.mk

# A project of its own, which is built against an installed Keepsake.
EXTRA_DIST += examples/ini/Makefile examples/ini/README.md examples/ini/codec-ini.c \
	examples/ini/keepsake.json
