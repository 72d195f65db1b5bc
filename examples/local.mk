# Programs to copy from, each in its own folder.
EXAMPLE_LIBS = libkeepsake.la

include examples/demo/local.mk
include examples/autosave/local.mk
include examples/ferravex/local.mk
include examples/adventure/local.mk
include examples/releases/local.mk
