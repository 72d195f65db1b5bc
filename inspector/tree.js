/*
 * A tree of a value, with the keys of the ARIA tree pattern. Only what is open is in the document,
 * and a long container opens as ranges, so no item ever has more than a page of children.
 */
/* global ask, make, nameOf, valueSpan, latestOnly */
/* exported Tree */

const PAGE = 100; /* As in inspector.c. */

/* A node is the value at `path`, or else a range of its children. It holds those `from` to `to`. */
class Tree {
  constructor(element, { onChoose, onEnter }) {
    Object.assign(this, { element, onChoose, onEnter, nodes: new WeakMap(), turn: latestOnly() });
    /* Each key waits for the rows that the one before it asked for. */
    let keys = Promise.resolve();
    element.onkeydown = event => {
      const action = !(event.altKey || event.ctrlKey || event.metaKey) && this.actionFor(event.key);
      if (!action) return;
      event.preventDefault();
      keys = keys.then(action, action);
    };
    element.onclick = event => {
      const node = this.nodes.get(event.target.closest(".row")?.parentElement);
      if (!node) return;
      this.choose(node);
      this.setOpen(node, !node.isOpen);
    };
  }

  /* `source` says which save, and whether its meta. */
  async show(source, title) {
    const isLatest = this.turn();
    const { row } = await ask("place", { ...source, path: [] });
    if (!isLatest()) return;
    this.source = source;
    this.root = this.valueNode(null, [], title, row);
    this.element.replaceChildren(this.root.item);
    await this.setOpen(this.root, true);
    if (isLatest()) this.choose(this.root, false);
  }

  addNode(node, ...label) {
    node.line = make("div.row", {}, label);
    node.item = make("li", { role: "treeitem", tabindex: -1, "aria-selected": false }, node.line);
    node.item.setAttribute("aria-label", label.map(part => part.textContent).join(": "));
    if (node.to > node.from) node.item.setAttribute("aria-expanded", false);
    this.nodes.set(node.item, node);
    return node;
  }

  valueNode(parent, path, name, row) {
    return this.addNode({ parent, path, name, row, from: 0, to: row.count },
      make("span.name", {}, name), valueSpan(row));
  }

  async childrenOf(node) {
    const { path, from, to } = node;
    if (to - from <= PAGE) {
      const { rows } = await ask("children", { ...this.source, path, from });
      return rows.map((row, i) =>
        this.valueNode(node, [...path, from + i], nameOf(row, from + i), row));
    }
    let step = PAGE;
    while (step * PAGE < to - from) step *= PAGE;
    return Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => {
      const range = { from: from + i * step, to: Math.min(from + (i + 1) * step, to) };
      return this.addNode({ parent: node, path, ...range },
        make("span.range", {}, `${range.from} … ${range.to - 1}`));
    });
  }

  async setOpen(node, isOpen) {
    if (node.to == node.from) return;
    if (isOpen && !node.loading) {
      node.loading = this.childrenOf(node).then(children => {
        node.children = children;
        node.item.append(make("ul", { role: "group" }, children.map(child => child.item)));
      });
    }
    node.isOpen = isOpen;
    await node.loading;
    node.item.setAttribute("aria-expanded", node.isOpen);
  }

  choose(node, takesFocus = true) {
    if (!node) return;
    this.chosen?.item.setAttribute("aria-selected", false);
    this.chosen?.item.setAttribute("tabindex", -1);
    this.chosen = node;
    node.item.setAttribute("aria-selected", true);
    node.item.setAttribute("tabindex", 0);
    if (takesFocus) {
      node.item.focus({ preventScroll: true });
      node.line.scrollIntoView({ block: "nearest" });
    }
    this.onChoose(node);
  }

  /* Open the way to `path`, as far as it leads, and choose what is there. */
  async reveal(path, takesFocus = true) {
    let node = this.root;
    while (node.path.length < path.length) {
      const position = path[node.path.length];
      await this.setOpen(node, true);
      const next = node.children?.find(child =>
        child.row ? child.path.at(-1) == position : position < child.to);
      if (!next) break;
      node = next;
    }
    const { top, height } = this.element.getBoundingClientRect();
    this.element.scrollTop += node.line.getBoundingClientRect().top - top - height / 2;
    this.choose(node, takesFocus);
  }

  /* Show the new value of `node`, leaving the rest of the tree as it is. */
  async renew(node) {
    const { row } = await ask("place", { ...this.source, path: node.path });
    const renewed =
      this.valueNode(node.parent, node.path, node.name, { ...row, key: node.row.key });
    const siblings = node.parent?.children;
    if (siblings) siblings.splice(siblings.indexOf(node), 1, renewed);
    else this.root = renewed;
    node.item.replaceWith(renewed.item);
    await this.setOpen(renewed, Boolean(node.isOpen));
    this.choose(renewed);
  }

  visible(node = this.root, into = []) {
    into.push(node);
    if (node.isOpen) node.children?.forEach(child => this.visible(child, into));
    return into;
  }

  move(by) {
    const nodes = this.visible(), to = nodes.indexOf(this.chosen) + by;
    this.choose(nodes[Math.max(0, Math.min(to, nodes.length - 1))]);
  }

  /* Go to the next name that begins with `letter`. */
  seek(letter) {
    const nodes = this.visible(), after = nodes.indexOf(this.chosen) + 1;
    this.choose([...nodes.slice(after), ...nodes]
      .find(node => node.name?.toLowerCase().startsWith(letter.toLowerCase())));
  }

  actionFor(key) {
    const toggle = () => this.setOpen(this.chosen, !this.chosen.isOpen);
    const actions = {
      ArrowDown: () => this.move(1),
      ArrowUp: () => this.move(-1),
      PageDown: () => this.move(15),
      PageUp: () => this.move(-15),
      Home: () => this.move(-Infinity),
      End: () => this.move(Infinity),
      ArrowRight: () => this.chosen.isOpen ? this.move(1) : toggle(),
      ArrowLeft: () => this.chosen.isOpen ? toggle() : this.choose(this.chosen.parent),
      Enter: () => this.chosen.row ? this.onEnter() : toggle(),
      " ": toggle,
    };
    return actions[key] ?? (/^[\p{L}\p{N}]$/u.test(key) && (() => this.seek(key)));
  }
}
