# The save menu, on the stores and puppets of tests/slot.
if PLUGIN_CARTRIDGE
if PLUGIN_BASE64
if PLUGIN_JSON
if PLUGIN_FRAME
if PLUGIN_RAW
check_LTLIBRARIES += tests/menu/libmenu.la
tests_menu_libmenu_la_SOURCES = tests/menu/support.c tests/menu/support.h
tests_menu_libmenu_la_CPPFLAGS = $(TEST_CPPFLAGS)
MENU_TEST_LIBS = tests/menu/libmenu.la $(STORES_TEST_LIBS)

test_programs += tests/menu/test-backups
tests_menu_test_backups_SOURCES = tests/menu/test-backups.c
tests_menu_test_backups_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_backups_LDADD = $(MENU_TEST_LIBS)

test_programs += tests/menu/test-erasure
tests_menu_test_erasure_SOURCES = tests/menu/test-erasure.c
tests_menu_test_erasure_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_erasure_LDADD = $(MENU_TEST_LIBS)

test_programs += tests/menu/test-continue
tests_menu_test_continue_SOURCES = tests/menu/test-continue.c
tests_menu_test_continue_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_continue_LDADD = $(MENU_TEST_LIBS)

test_programs += tests/menu/test-losses
tests_menu_test_losses_SOURCES = tests/menu/test-losses.c
tests_menu_test_losses_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_losses_LDADD = $(MENU_TEST_LIBS)

test_programs += tests/menu/test-moving
tests_menu_test_moving_SOURCES = tests/menu/test-moving.c
tests_menu_test_moving_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_moving_LDADD = $(MENU_TEST_LIBS)

test_programs += tests/menu/test-order
tests_menu_test_order_SOURCES = tests/menu/test-order.c
tests_menu_test_order_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_order_LDADD = $(MENU_TEST_LIBS)

if PLATFORM_POSIX
threaded_tests += tests/menu/test-tasks
test_programs += tests/menu/test-tasks
tests_menu_test_tasks_SOURCES = tests/menu/test-tasks.c
tests_menu_test_tasks_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_tasks_LDADD = $(MENU_TEST_LIBS)

threaded_tests += tests/menu/test-screens
test_programs += tests/menu/test-screens
tests_menu_test_screens_SOURCES = tests/menu/test-screens.c
tests_menu_test_screens_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_screens_LDADD = $(MENU_TEST_LIBS)
endif

if CAN_SWEEP_FAULTS
test_programs += tests/menu/test-allocations
tests_menu_test_allocations_SOURCES = tests/menu/test-allocations.c \
	tests/faults/famine.c tests/faults/famine.h
tests_menu_test_allocations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_menu_test_allocations_LDADD = $(MENU_TEST_LIBS)
endif

if PLUGIN_POSIX
test_scripts += tests/menu/tool.sh
endif
endif
endif
endif
endif
endif
