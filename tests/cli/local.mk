EXTRA_DIST += tests/cli/common.sh

if PLUGIN_POSIX
if PLUGIN_JSON
if PLUGIN_RAW
test_scripts += tests/cli/test-calling.sh tests/cli/test-releases.sh tests/cli/test-saves.sh
endif
endif
endif
