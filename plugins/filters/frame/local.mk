if PLUGIN_FRAME
modules += modules/filter-frame.la
modules_filter_frame_la_SOURCES = \
	plugins/filters/frame/frame.c \
	plugins/filters/frame/header.c plugins/filters/frame/header.h \
	plugins/filters/frame/layout.h \
	plugins/filters/frame/salvage.c plugins/filters/frame/salvage.h
modules_filter_frame_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_filter_frame_la_LDFLAGS = $(MODULE_FLAGS)
modules_filter_frame_la_LIBADD = $(MODULE_LIBS)
endif
