// A list with a filter, which is one stop for the Tab key. Names only ever become text nodes.
/** A list of fewer rows needs no filter. */
const LONG_LIST = 8;

const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Where the text differs, since writing it anew on each frame would lay the page out again. */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

class List {
  /** `choose` gets the value of the row that the user picks. */
  constructor(id, choose) {
    Object.assign(this, { box: element(id), choose, rows: new Map(), marked: undefined });
    const section = this.box.closest("section");
    [this.filter, this.count, this.empty] = ["input", ".count", ".empty"].map((selector) => section.querySelector(selector));
    this.filter.oninput = () => this.applyFilter();
    this.filter.onkeydown = (event) => {
      if (event.key === "Escape") {
        this.filter.value = "";
        this.applyFilter();
        this.box.focus();
      } else if (["ArrowDown", "Enter"].includes(event.key)) {
        event.preventDefault();
        this.box.focus();
        const [first] = this.visible();
        if (first !== undefined) choose(first);
      }
    };
  }

  /** Each item has a `value`, a `name`, and the `cells` of its row. The filter reads all their text. */
  fill(items) {
    this.rows.clear();
    this.marked = undefined;
    const rows = document.createDocumentFragment();
    for (const { value, name, cells } of items) {
      const row = make("div", { id: `${this.box.id}-${value}`, role: "option", title: name, onclick: () => this.choose(value, true) }, ...cells);
      this.rows.set(value, row);
      rows.append(row);
    }
    this.box.replaceChildren(rows);
    this.applyFilter();
  }

  applyFilter() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const row of this.rows.values()) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
    const shown = this.visible().length;
    this.box.classList.toggle("filtered", words.length > 0);
    this.filter.hidden = this.rows.size < LONG_LIST && !this.filter.value;
    this.count.textContent = words.length ? `${shown} of ${this.rows.size}` : this.rows.size;
    this.empty.textContent = shown ? "" : this.rows.size ? "Nothing matches." : "There are none.";
  }

  visible() {
    return [...this.rows].filter(([, row]) => !row.hidden).map(([value]) => value);
  }

  /** Picks the row before or after the marked one. */
  move(way) {
    const values = this.visible();
    const next = values[clamp(values.indexOf(this.marked) + way, 0, values.length - 1)];
    if (next !== undefined) this.choose(next);
  }

  mark(value) {
    if (value === this.marked) return;
    this.rows.get(this.marked)?.removeAttribute("aria-selected");
    this.marked = value;
    const row = this.rows.get(value);
    row?.setAttribute("aria-selected", true);
    this.box.setAttribute("aria-activedescendant", row?.id ?? "");
    this.reveal();
  }

  /** Scrolls the list, and nothing around it, to the marked row. */
  reveal() {
    const [row, { box }] = [this.rows.get(this.marked), this];
    if (row && !row.hidden) box.scrollTop = clamp(box.scrollTop, row.offsetTop + row.offsetHeight + 8 - box.clientHeight, row.offsetTop - 4);
  }
}
