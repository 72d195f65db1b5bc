# The example game, played with no display. The script skips if there is no player.
test_scripts += tests/fireflies/play.sh

if HAVE_SDL2
# That is, GNU ld on POSIX, which has --wrap. The player is built beside the game's manifest.
if HAVE_VERSION_SCRIPT
test_helpers += examples/fireflies/player
examples_fireflies_player_SOURCES = tests/fireflies/disk.c tests/fireflies/disk.h \
	tests/fireflies/player.c
examples_fireflies_player_CFLAGS = $(AM_CFLAGS) $(SDL2_CFLAGS)
examples_fireflies_player_LDADD = $(examples_fireflies_fireflies_LDADD) -ldl
examples_fireflies_player_LDFLAGS = -no-install -export-dynamic \
	-Wl,--wrap=SDL_RenderPresent,--wrap=SDL_GetTicks64,--wrap=SDL_Delay \
	-Wl,--wrap=SDL_GetPerformanceCounter,--wrap=font_draw,--wrap=ks_context_close
endif
endif
