# `.ci/run web` runs these: they need a browser.
EXTRA_DIST += tests/web/agent.html tests/web/browser.py tests/web/test_backends.py \
	tests/web/test_engines.py tests/web/test_example.py tests/web/test_formats.py \
	tests/inspector/inspector.py tests/inspector/speed.py tests/inspector/test_inspector.py

if PLATFORM_WEB
EXTRA_PROGRAMS += tests/web/agent.js
tests_web_agent_js_SOURCES = tests/web/agent.c
tests_web_agent_js_CPPFLAGS = $(AM_CPPFLAGS) $(CONTRACT_CPPFLAGS)
tests_web_agent_js_LDADD = $(CONTRACT_LIBS) libkeepsake.la
tests_web_agent_js_LDFLAGS = $(STATIC_LIBS) -sALLOW_MEMORY_GROWTH \
	-Wc,--embed-file,$(top_srcdir)/conf@conf
CLEANFILES += tests/web/agent.js tests/web/agent.wasm
endif
