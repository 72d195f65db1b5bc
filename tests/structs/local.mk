game_sources = tests/structs/game.c tests/structs/game.h

test_programs += tests/structs/test-layout
tests_structs_test_layout_SOURCES = tests/structs/test-layout.c $(game_sources)
tests_structs_test_layout_CPPFLAGS = $(TEST_CPPFLAGS)
tests_structs_test_layout_LDADD = $(TEST_LIBS)

test_helpers += tests/structs/play
tests_structs_play_SOURCES = tests/structs/play.c $(game_sources)
tests_structs_play_CPPFLAGS = $(TEST_CPPFLAGS)
tests_structs_play_LDADD = libkeepsake.la

EXTRA_DIST += tests/structs/cxx.cpp tests/structs/old-plugin.c tests/structs/unpack.py

if PLUGIN_FILE
if PLUGIN_JSON
test_programs += tests/structs/test-carry
tests_structs_test_carry_SOURCES = tests/structs/test-carry.c
tests_structs_test_carry_CPPFLAGS = $(TEST_CPPFLAGS)
tests_structs_test_carry_LDADD = $(TEST_LIBS)

if PLUGIN_RULES
test_programs += tests/structs/test-slot
threaded_tests += tests/structs/test-slot
tests_structs_test_slot_SOURCES = tests/structs/test-slot.c $(game_sources)
tests_structs_test_slot_CPPFLAGS = $(TEST_CPPFLAGS)
tests_structs_test_slot_LDADD = $(TEST_LIBS)

test_programs += tests/rules/test-columns
tests_rules_test_columns_SOURCES = tests/rules/columns.c $(game_sources)
tests_rules_test_columns_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rules_test_columns_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
test_scripts += tests/structs/tool.sh tests/structs/cxx.sh
endif
endif
endif
endif
