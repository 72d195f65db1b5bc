# The core, through linked-in puppets and the plainest plugins.
if PLUGIN_CARTRIDGE
if PLUGIN_BASE64
check_LTLIBRARIES += tests/slot/libpuppet.la tests/slot/misfits.la
tests_slot_libpuppet_la_SOURCES = tests/slot/puppet.c tests/slot/puppet.h
tests_slot_libpuppet_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_misfits_la_SOURCES = tests/slot/misfits.c
tests_slot_misfits_la_LDFLAGS = $(MODULE_FLAGS) -rpath $(plugindir)

threaded_tests += tests/slot/test-background tests/slot/test-model
threaded_tests += tests/slot/test-meta tests/slot/test-queue tests/slot/test-unsaved

test_programs += tests/slot/test-meta
tests_slot_test_meta_SOURCES = tests/slot/test-meta.c
tests_slot_test_meta_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_meta_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-queue
tests_slot_test_queue_SOURCES = tests/slot/test-queue.c
tests_slot_test_queue_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_queue_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-unsaved
tests_slot_test_unsaved_SOURCES = tests/slot/test-unsaved.c
tests_slot_test_unsaved_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_unsaved_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-background
tests_slot_test_background_SOURCES = tests/slot/test-background.c
tests_slot_test_background_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_background_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-history
tests_slot_test_history_SOURCES = tests/slot/test-history.c
tests_slot_test_history_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_history_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-manifest
tests_slot_test_manifest_SOURCES = tests/slot/test-manifest.c
tests_slot_test_manifest_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_manifest_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-model
tests_slot_test_model_SOURCES = tests/slot/test-model.c
tests_slot_test_model_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_model_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-transfer
tests_slot_test_transfer_SOURCES = tests/slot/test-transfer.c
tests_slot_test_transfer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_transfer_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-write
tests_slot_test_write_SOURCES = tests/slot/test-write.c
tests_slot_test_write_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_write_LDADD = tests/slot/libpuppet.la $(TEST_LIBS)

if PLUGIN_JSON
check_LTLIBRARIES += tests/slot/libstores.la
tests_slot_libstores_la_SOURCES = tests/slot/stores.c tests/slot/stores.h
tests_slot_libstores_la_CPPFLAGS = $(TEST_CPPFLAGS)
STORES_TEST_LIBS = tests/slot/libstores.la tests/slot/libpuppet.la $(TEST_LIBS)

test_programs += tests/slot/test-formers
tests_slot_test_formers_SOURCES = tests/slot/test-formers.c
tests_slot_test_formers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_formers_LDADD = $(STORES_TEST_LIBS)

test_programs += tests/slot/test-locations
tests_slot_test_locations_SOURCES = tests/slot/test-locations.c
tests_slot_test_locations_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_locations_LDADD = $(STORES_TEST_LIBS)

test_programs += tests/slot/test-pins
tests_slot_test_pins_SOURCES = tests/slot/test-pins.c
tests_slot_test_pins_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_pins_LDADD = $(STORES_TEST_LIBS)
endif
endif
endif

if PLUGIN_POSIX
if PLUGIN_JSON
threaded_tests += tests/slot/test-exit
test_programs += tests/slot/test-exit
tests_slot_test_exit_SOURCES = tests/slot/test-exit.c
tests_slot_test_exit_CPPFLAGS = $(TEST_CPPFLAGS)
tests_slot_test_exit_LDADD = $(TEST_LIBS)
endif
endif
