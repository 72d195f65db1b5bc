noinst_PROGRAMS += examples/demo/demo
examples_demo_demo_SOURCES = examples/demo/demo.c
examples_demo_demo_LDADD = $(EXAMPLE_LIBS)
EXTRA_DIST += examples/demo/demo.sh
