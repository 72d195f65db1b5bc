test_programs += tests/json/test-read tests/json/test-write tests/json/test-properties

tests_json_test_read_SOURCES = tests/json/test-read.c
tests_json_test_read_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_read_LDADD = $(TEST_LIBS)

tests_json_test_write_SOURCES = tests/json/test-write.c
tests_json_test_write_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_write_LDADD = $(TEST_LIBS)

tests_json_test_properties_SOURCES = tests/json/test-properties.c
tests_json_test_properties_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_properties_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
test_programs += tests/json/test-short-memory
tests_json_test_short_memory_SOURCES = tests/json/test-short-memory.c
tests_json_test_short_memory_CPPFLAGS = $(TEST_CPPFLAGS) $(JANSSON_CFLAGS)
tests_json_test_short_memory_LDADD = $(TEST_LIBS) $(JANSSON_LIBS)

test_programs += tests/json/test-names
tests_json_test_names_SOURCES = tests/json/test-names.c
tests_json_test_names_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_names_LDADD = $(TEST_LIBS)
endif

# These need every codec and zstd, and Linux's count of the address space in use.
if CAN_SWEEP_FAULTS
test_programs += tests/json/test-address-space
tests_json_test_address_space_SOURCES = tests/json/test-address-space.c
tests_json_test_address_space_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_address_space_LDADD = $(TEST_LIBS)

test_programs += tests/json/test-memory-limit
tests_json_test_memory_limit_SOURCES = tests/json/test-memory-limit.c
tests_json_test_memory_limit_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_memory_limit_LDADD = $(TEST_LIBS)
endif

if PLUGIN_RAW
test_programs += tests/json/test-raw
tests_json_test_raw_SOURCES = tests/json/test-raw.c
tests_json_test_raw_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_raw_LDADD = $(TEST_LIBS)
endif

if PLUGIN_JSON
test_programs += tests/json/test-codec
tests_json_test_codec_SOURCES = tests/json/test-codec.c
tests_json_test_codec_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_codec_LDADD = $(TEST_LIBS)

test_programs += tests/json/test-lenient
tests_json_test_lenient_SOURCES = tests/json/test-lenient.c
tests_json_test_lenient_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_lenient_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
test_programs += tests/json/test-locale
tests_json_test_locale_SOURCES = tests/json/test-locale.c
tests_json_test_locale_CPPFLAGS = $(TEST_CPPFLAGS)
tests_json_test_locale_LDADD = $(TEST_LIBS)
endif
endif
