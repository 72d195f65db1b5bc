PKG_CONFIG ?= pkg-config
KEEPSAKE ?= keepsake
CFLAGS ?= -O2 -Wall
PLUGINDIR = $(shell $(PKG_CONFIG) --variable=plugindir keepsake)

codec-ini.so: codec-ini.c
	$(CC) -std=c11 -shared -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
		$(shell $(PKG_CONFIG) --cflags --libs keepsake inih)

TOOL = $(KEEPSAKE) -m keepsake.json -D saves=check

check: codec-ini.so
	$(KEEPSAKE) test-plugin codec ./codec-ini.so
	$(TOOL) set settings /video/mode '"windowed"'
	grep -x 'mode = windowed' check/settings.ini
	$(TOOL) get settings /video/mode | grep windowed
	for file in '; mine\n[a]\nb=1\n\nc=2\n' '; mine\r\n[a]\r\nb=1\r\n\r\nc=2\r\n' \
		'; mine\r[a]\rb=1\r\rc=2\r' '\357\273\277[a]\r\n  b=1\rc=2'; do \
		printf "$$file" >check/settings.ini && \
		$(TOOL) get settings --json | grep -Fx '{"a":{"b":"1","c":"2"}}' || exit; \
	done
	printf '[a]\r\n\rb\r' >check/settings.ini
	$(TOOL) get settings 2>&1 | grep 'line 3 is neither'
	printf '\377\376[\0a\0]\0' >check/settings.ini
	$(TOOL) get settings 2>&1 | grep 'line 1 .*UTF-16'
	printf '[a]\nb=caf\351\n' >check/settings.ini
	$(TOOL) get settings 2>&1 | grep 'line 2 is not UTF-8'
	printf '[a] b=1\n' >check/settings.ini
	$(TOOL) get settings 2>&1 | grep 'line 1 has text after'
	rm -r check

install: codec-ini.so
	mkdir -p '$(DESTDIR)$(PLUGINDIR)'
	install -m 644 codec-ini.so '$(DESTDIR)$(PLUGINDIR)'

clean:
	rm -rf codec-ini.so check

.PHONY: check install clean
