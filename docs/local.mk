# The manual is installed as it is. Its reference pages also become manual pages.

topicsdir = $(docdir)/docs
dist_doc_DATA = NEWS README.md
dist_topics_DATA = docs/architecture.md docs/background.md docs/browser.md docs/building.md \
	docs/cloud.md docs/command-line.md docs/cpp.md docs/csharp.md docs/embedding.md \
	docs/engines.md docs/formats.md docs/godot.md docs/history.md docs/inspector.md docs/lua.md \
	docs/manifest.md docs/menu.md docs/merging.md docs/promises.md docs/sdk.md docs/speed.md \
	docs/structs.md docs/support.md docs/tutorial.md docs/writing-a-plugin.md

imagesdir = $(topicsdir)/images
dist_images_DATA = docs/images/fireflies.png

plugin_topicsdir = $(topicsdir)/plugins
dist_plugin_topics_DATA = docs/plugins/adventure.md docs/plugins/base64.md \
	docs/plugins/cartridge.md docs/plugins/cbor.md docs/plugins/deflate.md \
	docs/plugins/ferravex.md docs/plugins/frame.md \
	docs/plugins/fxsv.md docs/plugins/indexeddb.md docs/plugins/json.md docs/plugins/lmdb.md \
	docs/plugins/localstorage.md docs/plugins/memory.md docs/plugins/posix.md \
	docs/plugins/postgres.md docs/plugins/quiz.md docs/plugins/raw.md docs/plugins/rules.md \
	docs/plugins/seal.md docs/plugins/win32.md docs/plugins/zstd.md

EXTRA_DIST += build-aux/man-page.awk

if HAVE_LOWDOWN
plugin_pages = $(dist_plugin_topics_DATA:docs/plugins/%.md=man/keepsake-%.7)
man1_MANS = man/keepsake.1
man5_MANS = man/keepsake-manifest.5
man7_MANS = $(plugin_pages)
noinst_DATA = $(man1_MANS) $(man5_MANS) $(man7_MANS)
CLEANFILES += $(noinst_DATA)

$(noinst_DATA): build-aux/man-page.awk $(dist_topics_DATA) $(dist_plugin_topics_DATA)
	$(AM_V_GEN)$(MKDIR_P) man && page=$(@F) && name=$${page%.*} section=$${page##*.} && \
	case $$section in \
		1) topic=command-line ;; 5) topic=manifest ;; 7) topic=plugins/$${name#keepsake-} ;; \
	esac && \
	$(AWK) -v name=$$name -v section=$$section -v docdir='$(docdir)' \
		-f $(srcdir)/build-aux/man-page.awk $(srcdir)/docs/$$topic.md >$@.md && \
	$(LOWDOWN) -s -Tman --out-no-smarty -M title=$$name -M section=$$section \
		-M source='$(PACKAGE_STRING)' -o $@ $@.md && rm $@.md
endif
