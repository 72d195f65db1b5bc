EXTRA_DIST += examples/fireflies/CMakeLists.txt examples/fireflies/README.md

if HAVE_SDL2
# The test links these same objects.
noinst_LIBRARIES = examples/fireflies/libfireflies.a
examples_fireflies_libfireflies_a_CFLAGS = $(AM_CFLAGS) $(SDL2_CFLAGS)
examples_fireflies_libfireflies_a_SOURCES = \
	examples/fireflies/canvas.c examples/fireflies/canvas.h \
	examples/fireflies/conflicts.c \
	examples/fireflies/font.c examples/fireflies/font.h \
	examples/fireflies/input.c examples/fireflies/input.h \
	examples/fireflies/jobs.c examples/fireflies/jobs.h \
	examples/fireflies/layouts.c examples/fireflies/layouts.h \
	examples/fireflies/load_menu.c \
	examples/fireflies/main.c \
	examples/fireflies/meadow.c \
	examples/fireflies/notices.c examples/fireflies/notices.h \
	examples/fireflies/pause.c \
	examples/fireflies/play.c \
	examples/fireflies/profiles.c \
	examples/fireflies/rows.h \
	examples/fireflies/save_menu.c \
	examples/fireflies/saves.c examples/fireflies/saves.h \
	examples/fireflies/scene.c examples/fireflies/scene.h \
	examples/fireflies/screens.c examples/fireflies/screens.h \
	examples/fireflies/sprites.c examples/fireflies/sprites.h \
	examples/fireflies/title.c \
	examples/fireflies/widgets.c examples/fireflies/widgets.h \
	examples/fireflies/world.c examples/fireflies/world.h

noinst_PROGRAMS += examples/fireflies/fireflies
examples_fireflies_fireflies_SOURCES =
examples_fireflies_fireflies_LDADD = examples/fireflies/libfireflies.a $(EXAMPLE_LIBS) $(SDL2_LIBS)
# With no wrapper script, the program is beside its manifest.
examples_fireflies_fireflies_LDFLAGS = -no-install
endif
