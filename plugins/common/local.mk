# What more than one plugin needs, as header-only helpers and small convenience libraries.
# A plugin that uses them adds $(COMMON_CPPFLAGS), and writes #include "common/fnv.h".
COMMON_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/plugins
EXTRA_DIST += plugins/common/endian.h plugins/common/fnv.h
