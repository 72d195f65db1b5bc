if PLUGIN_CARTRIDGE
test_programs += tests/cartridge/test-cartridge
tests_cartridge_test_cartridge_SOURCES = tests/cartridge/test-cartridge.c
tests_cartridge_test_cartridge_CPPFLAGS = $(TEST_CPPFLAGS)
tests_cartridge_test_cartridge_LDADD = $(TEST_LIBS)
endif
