EXTRA_DIST += bindings/csharp/local.mk
