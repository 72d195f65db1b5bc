# The members that structs have gained at their end since this release.
/^    ks_extension_fn \*find_extension;/d
/^    const char \*user_folder;/,/^    ks_destroy_fn \*destroy;/d
