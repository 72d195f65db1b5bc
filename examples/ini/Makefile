PKG_CONFIG ?= pkg-config
KEEPSAKE ?= keepsake
CFLAGS ?= -O2 -Wall
PLUGINDIR = $(shell $(PKG_CONFIG) --variable=plugindir keepsake)

codec-ini.so: codec-ini.c
	$(CC) -std=c11 -shared -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
		$(shell $(PKG_CONFIG) --cflags --libs keepsake inih)

check: codec-ini.so
	$(KEEPSAKE) test-plugin codec ./codec-ini.so
	$(KEEPSAKE) -m keepsake.json -D saves=check set settings /video/mode '"windowed"'
	grep -x 'mode = windowed' check/settings.ini
	$(KEEPSAKE) -m keepsake.json -D saves=check get settings /video/mode | grep windowed
	rm -r check

install: codec-ini.so
	mkdir -p '$(DESTDIR)$(PLUGINDIR)'
	install -m 644 codec-ini.so '$(DESTDIR)$(PLUGINDIR)'

clean:
	rm -rf codec-ini.so check

.PHONY: check install clean
