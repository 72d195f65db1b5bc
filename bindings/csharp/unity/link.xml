<?xml version="1.0" encoding="utf-8"?>
<!-- What Keepsake reaches only by reflection or from C, and code stripping would remove. -->
<linker>
  <assembly fullname="Keepsake" preserve="all" />
  <assembly fullname="mscorlib">
    <type fullname="System.Collections.Generic.Dictionary`2" preserve="all" />
    <type fullname="System.Collections.Generic.List`1" preserve="all" />
    <type fullname="System.Collections.Generic.Queue`1" preserve="all" />
    <type fullname="System.Collections.Generic.Stack`1" preserve="all" />
  </assembly>
  <assembly fullname="System" ignoreIfMissing="1">
    <type fullname="System.Collections.Generic.LinkedList`1" preserve="all" />
    <type fullname="System.Collections.Generic.SortedDictionary`2" preserve="all" />
    <type fullname="System.Collections.Generic.SortedList`2" preserve="all" />
    <type fullname="System.Collections.Generic.SortedSet`1" preserve="all" />
  </assembly>
  <assembly fullname="System.Core" ignoreIfMissing="1">
    <type fullname="System.Collections.Generic.HashSet`1" preserve="all" />
  </assembly>
</linker>
