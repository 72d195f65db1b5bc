/* A tree with its pane of detail, and the search above it. */
/* global $, ask, make, button, fill, count, plain, valueSpan, latestOnly, pagedList, utf8Size,
   pointerOf, Tree, Detail */
/* exported Browser, Search */

class Browser {
  /*
   * `onEdit(side, edit)` is told the `path` of each edit, and if it took an item out of an array,
   * the pointer of that `array`. With no `onEdit`, nothing can be changed.
   */
  constructor(treeElement, detailElement, onEdit) {
    const onLeave = () => this.tree.choose(this.tree.chosen);
    /* `node` is what must be drawn again. */
    const edit = async (node, request, { shown = node.path, array } = {}) => {
      const { side } = this.tree.source;
      await ask("edit", { side, ...request });
      await this.tree.renew(node);
      if (shown != node.path) await this.tree.reveal(shown);
      await onEdit(side, { path: request.path, array });
    };
    const editor = {
      replace: (node, change) => edit(node, { path: node.path, ...change }),
      add: (node, key, change) => {
        const path = [...node.path, node.row.count];
        return edit(node, { path, key, ...change }, { shown: path });
      },
      remove: node => {
        let { parent } = node;
        while (!parent.row) ({ parent } = parent);
        /* Its neighbour is chosen next. */
        const shown = [...parent.path, Math.min(node.path.at(-1), parent.row.count - 2)];
        const array = parent.row.kind == "array" ? pointerOf(parent) : undefined;
        return edit(parent, { path: node.path }, { shown, array });
      },
    };
    this.detail = new Detail(detailElement, { editor: onEdit && editor, onLeave });
    this.tree = new Tree(treeElement, {
      onChoose: node => this.detail.show(this.tree.source, node),
      onEnter: () => this.detail.focus(),
    });
  }

  /* Show the value or the meta of `save`, unless that is on show already. */
  show(save, meta) {
    if (this.save != save) {
      this.save = save;
      this.shown = this.tree.show({ side: save.side, meta }, meta ? "meta" : "value");
    }
    return this.shown;
  }

  forget() {
    this.save = null;
  }
}

/* Each character in both cases. One whose cases differ in length must match as it was typed. */
function bothCases(words) {
  const inCase = change => Array.from(words.toWellFormed?.() ?? words, letter => {
    const changed = change(letter);
    const fits = changed.length == letter.length && utf8Size(changed) == utf8Size(letter);
    return fits ? changed : letter;
  }).join("");
  return { lower: inCase(text => text.toLowerCase()), upper: inCase(text => text.toUpperCase()) };
}

class Search {
  /* `goTo(side, pointer)` shows a place in the tree. */
  constructor(goTo) {
    Object.assign(this, { goTo, turn: latestOnly() });
    $("search").oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.run(), 150);
    };
    $("search").onkeydown = async event => {
      if (event.key != "Enter" && event.key != "ArrowDown") return;
      event.preventDefault();
      await this.run();
      const first = $("hits").querySelector("button");
      if (event.key == "Enter") first?.click();
      else first?.focus();
    };
    $("hits").onkeydown = event => { if (event.key == "Escape") $("search").focus(); };
  }

  /* Search again, in a save that is new or has changed. */
  renew(side) {
    this.side = side;
    this.words = null;
    return this.run();
  }

  run() {
    clearTimeout(this.timer);
    if (this.words !== $("search").value) {
      this.words = $("search").value;
      this.running = this.find(this.words);
    }
    return this.running;
  }

  async find(words) {
    const isLatest = this.turn(), { side } = this;
    const pageAt = from => ask("search", { side, from, ...bothCases(words) });
    const located = words.startsWith("/") && await ask("locate", { side, pointer: words });
    let first = { rows: [], total: 0 };
    if (located.found) {
      const { row } = await ask("place", { side, path: located.path });
      first = { rows: [{ ...row, key: words }], total: 1 };
    } else if (words) {
      first = await pageAt(0);
    }
    if (!isLatest()) return;
    fill($("found"),
      words && (first.total ? count(first.total, "match", "matches") : "No matches"));
    $("hits").hidden = !first.total;
    fill($("hits"), pagedList("Matches", first, pageAt, row =>
      button(".hit", () => this.goTo(side, row.key),
        make("span.pointer", {}, plain(row.key)), " ", valueSpan(row))));
  }
}
